"""An emulated core that checks what Unicorn forgives."""

import unicorn

from hlac.engine.cores import CODE, DATA, STACK, STATE, Core

_STACK_TOP = STACK + 0x1000


class WatchedCore(Core):
    """Fails on an access that is unaligned, or outside the state, data, code and stack."""

    def __init__(self, core, program="counter"):
        super().__init__(core, program)
        self.stack_bytes = 0
        self._faults = []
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

    def _access(self, _machine, _kind, address, size, _value, _data):
        if address & min(size, 4) - 1:
            self._faults.append(f"unaligned access to {size} bytes at {address:#x}")
        elif STACK <= address < _STACK_TOP:
            self.stack_bytes = max(self.stack_bytes, _STACK_TOP - address)
        elif address + size > self._ends.get(address >> 28, 0):
            self._faults.append(f"access out of bounds at {address:#x}")
