"""The C kernels' machine code, joined from the core and the parts that a model needs."""

import json
from functools import cache
from importlib.resources import files

from hlac_device.layout import ALL_PARTS, PARTS

# What stands in place of a call to a part that is left out. The runtime refuses any model that
# would reach it, and it is no instruction, so a core would stop there.
_THUMB_UNDEFINED = 0xDE00DE00
_RV32_UNDEFINED = 0


def _bits(value: int, high: int, low: int) -> int:
    return value >> low & (1 << high - low + 1) - 1


def _thumb_distance(distance: int) -> int:
    """The fields of a BL or B.W that goes less than 4 MB, with its first halfword lowest."""
    distance -= 4
    first = _bits(distance, 22, 12)
    second = 0x2800 | _bits(distance, 11, 1)
    return second << 16 | first


def _rv32_distance(distance: int) -> int:
    """The fields of a JAL."""
    return (
        _bits(distance, 20, 20) << 31
        | _bits(distance, 10, 1) << 21
        | _bits(distance, 11, 11) << 20
        | _bits(distance, 19, 12) << 12
    )


@cache
def machine_code(core: str, program: str = "counter", parts: int = ALL_PARTS) -> bytes:
    """Position-independent code with its entry at byte 0, to be placed at a multiple of 4.

    Calls between its blocks are aimed anew, so it runs as if it had been compiled whole.
    """
    built = json.loads((files("hlac") / "machine_code" / f"{program}-{core}.json").read_text())
    code = bytearray()
    starts = {}
    for block in "core", *(name for name, bit in PARTS.items() if parts & bit):
        if block in built["blocks"]:
            code += bytes(-len(code) % 4)
            starts[block] = len(code)
            code += bytes.fromhex(built["blocks"][block])

    def write(at: int, word: int) -> None:
        code[at : at + 4] = word.to_bytes(4, "little")

    is_rv32 = core == "rv32"
    for caller, call_offset, callee, entry_offset in built["calls"]:
        if caller not in starts:
            continue
        at = starts[caller] + call_offset
        if callee in starts:
            distance = starts[callee] + entry_offset - at
            fields = _rv32_distance(distance) if is_rv32 else _thumb_distance(distance)
            write(at, int.from_bytes(code[at : at + 4], "little") | fields)
        else:
            write(at, _RV32_UNDEFINED if is_rv32 else _THUMB_UNDEFINED)
    if built["parts_at"] is not None:
        write(built["parts_at"], parts)
    return bytes(code)
