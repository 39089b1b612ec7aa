"""The C kernels, compiled for this computer."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from hlac._kernel import ffi, lib

if TYPE_CHECKING:
    from hlac_device.layout import Kernel

# "portable" is the counter as built for processors without AVX2.
_ENTRIES = {"counter": "hlac_run", "portable": "hlac_run_baseline", "plate": "hlac_plate_run"}
_WORDS, _BYTES = ffi.typeof("int32_t[]"), ffi.typeof("uint8_t[]")


def kernel(program: str = "counter") -> Kernel:
    """`run(state, operation, data, rows)`. Other threads run while it works."""
    entry, pointer = getattr(lib, _ENTRIES[program]), ffi.from_buffer

    def run(state: object, operation: int, data: object, rows: int) -> Any:
        return entry(pointer(_WORDS, state), operation, pointer(_BYTES, data), rows)

    return run
