"""The C kernels, compiled for this computer."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from hlac._kernel import ffi, lib

if TYPE_CHECKING:
    from hlac_device.layout import Kernel

#: The builds of the counter that this processor can run, fastest last.
BUILDS = ("portable", "avx2", "avx512")[: lib.hlac_best_build() + 1]
_ENTRIES = {name: lib.hlac_build(index) for index, name in enumerate(BUILDS)}
_ENTRIES |= {"counter": _ENTRIES[BUILDS[-1]], "plate": lib.hlac_plate_run}
_WORDS, _BYTES = ffi.typeof("int32_t[]"), ffi.typeof("uint8_t[]")


def kernel(program: str = "counter") -> Kernel:
    """A program, or one of `BUILDS`, as `run(state, operation, data, rows)`. It frees the GIL."""
    entry, pointer = _ENTRIES[program], ffi.from_buffer

    def run(state: object, operation: int, data: object, rows: int) -> Any:
        return entry(pointer(_WORDS, state), operation, pointer(_BYTES, data), rows)

    return run
