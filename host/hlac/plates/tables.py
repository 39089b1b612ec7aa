"""The reader's file: generalized templates and their matching weights, as integers."""

import struct
from collections.abc import Sequence

import numpy as np

from hlac.plates.generalization import Bitmaps, generalize
from hlac.plates.templates import Shape
from hlac_spec import plate
from hlac_spec.envelope import ENVELOPE, seal
from hlac_spec.errors import HlacError

# With its true G0, a thin template such as a 1 would pay almost nothing for stray dots.
WINDOW = plate.WINDOW_WIDTH * plate.WINDOW_HEIGHT
LARGEST_G0 = WINDOW * 2 // 3
FEWEST_PIXELS = 8  # with fewer, a weight would overflow its 16 bits


def _record(symbol: str, bitmap: Bitmaps) -> bytes:
    ones = int(bitmap.sum())
    totals = ones, min(WINDOW - ones, LARGEST_G0, 2 * ones)
    if ones < FEWEST_PIXELS:
        raise HlacError(f"a shape of {symbol!r} is too slight to match")
    weights = struct.pack(plate.WEIGHTS, *((1 << plate.WEIGHT_BITS) // n for n in totals))
    bits = np.packbits(bitmap, bitorder="little").tobytes()
    return weights + bits.ljust(plate.TEMPLATE_BYTES, b"\0")


def encode(shapes: Sequence[Shape]) -> bytes:
    """The file that `hlac_device.plate.memory.Memory` reads."""
    records: dict[str, list[bytes]] = {}
    for shape in shapes:
        own = records.setdefault(shape.symbol, [])
        own += [_record(shape.symbol, bitmap) for bitmap in generalize(shape)]
        if sum(map(len, records.values())) > plate.MAX_TEMPLATES:
            raise HlacError(f"too many shapes: a reader holds {plate.MAX_TEMPLATES} templates")
    head = struct.pack("<H", len(records))
    for symbol, templates in records.items():
        head += struct.pack("<HB", len(templates), len(symbol.encode())) + symbol.encode()
    head += bytes(-(struct.calcsize(ENVELOPE) + len(head)) % 4)
    body = b"".join(record for templates in records.values() for record in templates)
    return seal(head + body, plate.MAGIC, plate.VERSION)
