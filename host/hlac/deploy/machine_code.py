"""A C kernel's machine code as a MicroPython module, for stock firmware."""

from hlac.engine.machine_code import machine_code
from hlac_spec.errors import HlacError

#: The `mpy-cross` architectures whose processors can execute each core's code.
ARCHITECTURES = {
    "cortex-m0": ("armv6m", "armv7m", "armv7em", "armv7emsp", "armv7emdp"),
    "cortex-m4": ("armv7em", "armv7emsp", "armv7emdp"),
    "rv32": ("rv32imc",),
}

# The assembler saves the return address, and passes buffers as pointers. `bl` is the one jump
# that reaches over more than 2 KB on every Thumb core.
_THUMB = """
@micropython.asm_thumb
def run(r0, r1, r2, r3):
    bl(KERNEL)
    bl(END)
    align(4)
    label(KERNEL)
    data(2, {halfwords})
    label(END)
"""
# This assembler adds no prologue, so the kernel returns straight to MicroPython.
_RV32 = """
@micropython.asm_rv32
def run(a0, a1, a2, a3):
    data(2, {halfwords})
"""


def wrapper_source(program: str, parts: int, core: str, arch: str) -> str:
    """A module whose `run(state, operation, data, rows)` is `program` as compiled for `core`."""
    if arch not in ARCHITECTURES.get(core, ()):
        raise HlacError(f"the {core} kernel cannot run on a board of architecture {arch}")
    code = machine_code(core, program, parts)
    halfwords = (int.from_bytes(code[at : at + 2], "little") for at in range(0, len(code), 2))
    return (_RV32 if core == "rv32" else _THUMB).format(halfwords=",".join(map(str, halfwords)))
