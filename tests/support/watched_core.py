"""An emulated core that checks what Unicorn forgives."""

import unicorn
from unicorn.arm_const import UC_ARM_REG_CPSR

from hlac.engine.cores import CODE, DATA, STACK, STATE, Core
from hlac_device.layout import ALL_PARTS

_STACK_TOP = STACK + 0x1000
_IT_STATE = 0x0600FC00


class WatchedCore(Core):
    """Fails on an access that is unaligned, or outside the state, data, code and stack."""

    def __init__(self, core, program="counter", parts=ALL_PARTS):
        super().__init__(core, program, parts)
        self.stack_bytes = 0
        self._faults = []
        self._has_it_blocks = core == "cortex-m4"
        self.machine.hook_add(unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE, self._access)
        self.start_counting()

    def __call__(self, state, operation, data, rows):
        sizes = memoryview(state).nbytes, memoryview(data).nbytes, len(self.code)
        self._ends = {
            at >> 28: at + size for at, size in zip((STATE, DATA, CODE), sizes, strict=True)
        }
        result = super().__call__(state, operation, data, rows)
        assert not self._faults, self._faults[0]
        return result

    def _access(self, machine, _kind, address, size, _value, _data):
        # A hook inside an IT block makes Unicorn keep that block's condition for later code.
        if self._has_it_blocks and (status := machine.reg_read(UC_ARM_REG_CPSR)) & _IT_STATE:
            machine.reg_write(UC_ARM_REG_CPSR, status & ~_IT_STATE)
        if address & min(size, 4) - 1:
            self._faults.append(f"unaligned access to {size} bytes at {address:#x}")
        elif STACK <= address < _STACK_TOP:
            self.stack_bytes = max(self.stack_bytes, _STACK_TOP - address)
        elif address + size > self._ends.get(address >> 28, 0):
            self._faults.append(f"access out of bounds at {address:#x}")


def with_code(core, code):
    """A core that runs `code` in place of the kernel."""
    changed = Core(core)
    changed.code = code
    changed.machine.mem_write(CODE, code)
    return changed
