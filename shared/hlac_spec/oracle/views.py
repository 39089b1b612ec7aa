"""From pixels to a binary plane and its 25 counts."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hlac_spec.masks import MASKS
from hlac_spec.oracle.levels import plane_level
from hlac_spec.oracle.pixels import Ints, channel_values
from hlac_spec.planes import Channel, Grid, Plane, zone_grid

Bits = NDArray[np.bool_]

_CROSS = [(0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)]
_SQUARE = [(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1)]


def _shifted(bits: Bits, offsets: Sequence[tuple[int, int]], spacing: int = 1) -> list[Bits]:
    """Each pixel's neighbour at each offset. Everything outside the frame is background."""
    padded = np.pad(bits, spacing)
    height, width = bits.shape
    corners = [((dy + 1) * spacing, (dx + 1) * spacing) for dy, dx in offsets]
    return [padded[y : y + height, x : x + width] for y, x in corners]


def halve(values: Ints) -> Ints:
    """Rounded means of 2x2 blocks. An odd last row or column is dropped."""
    height, width = values.shape[0] // 2, values.shape[1] // 2
    blocks = values[: 2 * height, : 2 * width].reshape(height, 2, width, 2)
    means: Ints = (blocks.sum(axis=(1, 3)) + 2) >> 2
    return means


def contrast(values: Ints, radius: int, relative: bool) -> Ints:
    """128 plus the difference from the mean of a square window. Edge pixels repeat outward."""
    side = 2 * radius + 1
    sums: NDArray[Any] = np.pad(values, radius, mode="edge")
    for axis in (0, 1):
        sums = np.lib.stride_tricks.sliding_window_view(sums, side, axis).sum(axis=-1)
    mean = (sums * ((1 << 22) // side**2) + (1 << 21)) >> 22
    difference = values - mean
    if relative:
        difference = difference * (32768 // (mean + 8)) >> 8
    result: Ints = np.clip(128 + difference, 0, 255)
    return result


def reduced(pixels: Ints, fmt: int, channel: Channel, step: int, shrink: int) -> Ints:
    """A channel sampled at `step`, then halved until it is `shrink` times smaller."""
    values = channel_values(pixels[step - 1 :: step, step - 1 :: step], fmt, channel)
    for _ in range((shrink // step).bit_length() - 1):
        values = halve(values)
    return values


def plane_bits(pixels: Ints, fmt: int, plane: Plane, stats: Sequence[int]) -> Bits:
    """The binary picture whose masks `plane` counts."""
    values = reduced(pixels, fmt, plane.channel, plane.step, plane.shrink)
    if plane.radius and values.size:
        values = contrast(values, plane.radius, plane.relative)
    bits: Bits = (values >= plane_level(plane, stats)) ^ bool(plane.dark)
    # Crosses and squares alternate, which grows an octagon.
    for steps, combine in (plane.dilate, np.any), (plane.erode, np.all):
        for index in range(steps):
            bits = combine(_shifted(bits, _SQUARE if index % 2 else _CROSS), axis=0)
    return bits


def mask_matches(bits: Bits, displacement: int = 1) -> Iterator[Bits]:
    """For each mask, the pixels at which it matches."""
    for mask in MASKS:
        yield np.all(_shifted(bits, mask, displacement), axis=0)


def count_masks(bits: Bits, displacement: int = 1) -> list[int]:
    return [int(np.count_nonzero(matches)) for matches in mask_matches(bits, displacement)]


def count_tiles(bits: Bits, grid: Grid, displacement: int = 1) -> Ints:
    """The counts of masks centred in each tile, shaped (rows, columns, 25).

    A mask may reach out of its tile. Any part of the grid beyond the plane is background.
    """
    matches = np.stack(list(mask_matches(bits, displacement)), axis=-1)
    counts = np.zeros((grid.rows, grid.columns, len(MASKS)), np.int64)
    for row, column in np.ndindex(grid.rows, grid.columns):
        top = grid.top + row * grid.tile_height
        left = grid.left + column * grid.tile_width
        tile = matches[top : top + grid.tile_height, left : left + grid.tile_width]
        counts[row, column] = tile.sum(axis=(0, 1))
    return counts


def count_plane(bits: Bits, plane: Plane) -> list[int]:
    """A plane's 25 counts: in its zone, or else everywhere."""
    if grid := zone_grid(plane):
        return [int(count) for count in count_tiles(bits, grid, plane.displacement)[0, 0]]
    return count_masks(bits, plane.displacement)
