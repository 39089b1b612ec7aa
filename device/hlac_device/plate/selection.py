"""Selective filter: locate and size a cluster's one or two symbols, at each turn and slant."""

from hlac_device.plate.clusters import PATTERN
from hlac_device.plate.maps import UNIT, B, C, Maps
from hlac_spec.plate import NARROWEST

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    # A turn and a slant, as tangents in 1/256; then left, top, right and bottom, in 1/256 of a
    # cell from the plate's centre along the axes v = y - turn x and u = x + turn y + slant v.
    Pose = list[int]

TURNS = (0, -32, 32, -64, 64)
SLANTS = (0, 32, 64)
SHORTEST = 14  # cells
# Widths in 1/16 of the height.
WIDEST_SYMBOL = 24
NARROWEST_PAIR = 10


def layouts(maps: Maps, cuts: int) -> "Iterator[list[Pose]]":
    """Ways to box the cluster in map A as one symbol, or as two. Overwrites B and C."""
    for turn in TURNS:
        _ramp(maps, B, -turn * 64, 4 * UNIT)
        for slant in SLANTS:
            _ramp(maps, C, UNIT - slant * turn // 16, (turn + slant) * 16)
            counts = maps.histogram(PATTERN, C, B)
            ranges = maps.ranges()
            columns = [u for u in range(80, 176) if counts[u]]
            whole = [turn, slant] + _box(columns, *ranges)
            width, height = whole[4] - whole[2], whole[5] - whole[3]
            if height < SHORTEST * 256:
                continue
            if 16 * width <= WIDEST_SYMBOL * height:
                yield [whole]
            if 16 * width < NARROWEST_PAIR * height:
                continue
            for cut in _thinnest(counts, columns[0], columns[-1])[:cuts]:
                parts = [u for u in columns if u < cut], [u for u in columns if u > cut]
                pair = [[turn, slant] + _box(part, *ranges) for part in parts]
                if all(_is_half(pose, height) for pose in pair):
                    yield pair


def _ramp(maps: Maps, out: int, x: int, y: int) -> None:
    maps.mix(out, (), (), 128 * UNIT - 63 * (x + y) // 2, x, y)


def _box(columns: "list[int]", tops: bytearray, bottoms: bytearray) -> "list[int]":
    """Columns are a cell wide; tops and bottoms are in quarters of a cell. 128 is the centre."""
    left, right = (columns[0] - 128) * 256, (columns[-1] - 127) * 256
    top = (min(tops[u] for u in columns) - 128) * 64 - 96
    bottom = (max(bottoms[u] for u in columns) - 127) * 64 + 96
    spare = max(0, (bottom - top) * NARROWEST // 16 - (right - left)) // 2
    return [left - spare, top, right + spare, bottom]


def _is_half(pose: "Pose", height: int) -> bool:
    """Whether a box can hold one of two symbols that together have that height."""
    return 3 * (pose[5] - pose[3]) >= 2 * height and 8 * (pose[4] - pose[2]) <= 9 * height


def _thinnest(counts: "Sequence[int]", first: int, last: int) -> "list[int]":
    """Well separated columns near the middle at which to cut, emptiest first."""
    side = max(1, (last - first) * 5 // 16 - 2)
    middle = range(first + side, last - side + 1)
    cuts: list[int] = []
    for _, cut in sorted((counts[u - 1] + 2 * counts[u] + counts[u + 1], u) for u in middle):
        if all(abs(cut - other) > 2 for other in cuts):
            cuts.append(cut)
    return cuts
