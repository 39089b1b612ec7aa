"""Generalization: thicken each vector template for as long as it keeps its skeleton."""

import numpy as np
from numpy.typing import NDArray

from hlac.plates.templates import Points, Shape
from hlac_spec.plate import NARROWEST, TEMPLATE_HEIGHT, TEMPLATE_WIDTH

Bitmaps = NDArray[np.bool_]

# Half-widths of the pen across and down, as shares of the centre lines' height. Type is nearly
# always drawn with its upright strokes the thicker. The last pen caps the growth.
PENS = ((0.045, 0.045), (0.1, 0.05), (0.08, 0.075), (0.14, 0.095), (0.21, 0.135))
ALWAYS_KEPT = 2
MAX_DRIFT = 0.05  # mean distance between a skeleton and its centre lines


def _distances(points: Points, segments: Points) -> Points:
    """From each point to the nearest segment."""
    start, along = segments[:, 0], segments[:, 1] - segments[:, 0]
    x, y = (points[..., k, None] - start[:, k] for k in (0, 1))
    length = np.maximum((along**2).sum(axis=1), 1e-12)
    share = np.clip((x * along[:, 0] + y * along[:, 1]) / length, 0, 1)
    squares = (x - share * along[:, 0]) ** 2 + (y - share * along[:, 1]) ** 2
    nearest: Points = np.sqrt(squares.min(axis=-1))
    return nearest


def _pixel_centres(middle: float, length: float, pixels: int) -> Points:
    return np.asarray(middle + (np.arange(pixels) - (pixels - 1) / 2) * length / pixels, float)


def _grid(shape: Shape, pen: tuple[float, float]) -> Points:
    """Where a template's pixels lie on the shape: the box the selective filter would find."""
    extent = shape.segments.max(axis=(0, 1))
    width, height = extent + 2 * np.array(pen)
    across = _pixel_centres(extent[0] / 2, max(width, height * NARROWEST / 16), TEMPLATE_WIDTH)
    down = _pixel_centres(extent[1] / 2, height, TEMPLATE_HEIGHT)
    return np.stack(np.meshgrid(across, down), axis=-1)


def thin(bitmaps: Bitmaps) -> Bitmaps:
    """Zhang and Suen's skeleton of each bitmap in a stack; outside a bitmap is blank."""
    padded = np.pad(bitmaps, ((0, 0), (1, 1), (1, 1)))
    _, height, width = bitmaps.shape
    clockwise = (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0), (0, 0)
    ring = [padded[:, y : y + height, x : x + width] for y, x in clockwise]
    north, east, south, west = ring[::2]
    skeleton = padded[:, 1:-1, 1:-1]
    while True:
        before = skeleton.sum()
        for a, b, c, d in ((east, south, north, west), (north, west, east, south)):
            neighbours = sum(side.view(np.uint8) for side in ring)
            runs = sum((ring[i] & ~ring[i - 1]).view(np.uint8) for i in range(8))
            skeleton &= (neighbours < 2) | (neighbours > 6) | (runs != 1) | (a & b & (c | d))
        if skeleton.sum() == before:
            return skeleton


def generalize(shape: Shape) -> Bitmaps:
    """The shape's templates, thinnest first.

    Each pen dilates the centre lines. Growth stops once thinning no longer gives those lines
    back, as when a loop fills in.
    """
    grids = [_grid(shape, pen) for pen in PENS]
    bitmaps = np.array(
        [
            _distances(grid / pen, shape.segments / pen) <= 1
            for grid, pen in zip(grids, PENS, strict=True)
        ]
    )
    drifts = [
        _distances(grid[skeleton], shape.segments).mean() if skeleton.any() else np.inf
        for grid, skeleton in zip(grids, thin(bitmaps), strict=True)
    ]
    kept = ALWAYS_KEPT
    while kept < len(PENS) and drifts[kept] <= MAX_DRIFT:
        kept += 1
    return bitmaps[:kept]
