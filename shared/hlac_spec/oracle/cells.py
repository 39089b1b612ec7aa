"""From a locator's planes and tones to the features of each cell."""

from collections.abc import Sequence

import numpy as np

from hlac_spec.design import Locator
from hlac_spec.oracle.pixels import Ints
from hlac_spec.oracle.views import Bits, mask_matches, reduced
from hlac_spec.planes import Plane


def cell_amounts(bits: Bits, side: int) -> Ints:
    """The area, outline and diagonals in each whole cell, shaped (rows, columns, 3).

    A cell is `side` of the plane's pixels each way. A mask may reach out of its cell.
    """
    rows, columns = bits.shape[0] // side, bits.shape[1] // side
    x = [
        matches[: rows * side, : columns * side].reshape(rows, side, columns, side).sum(axis=(1, 3))
        for matches in mask_matches(bits)
    ]
    return np.stack([x[0], 2 * x[0] - x[5] - x[7], 2 * x[0] - x[6] - x[8]], axis=-1)


def cell_features(
    pixels: Ints, fmt: int, planes: Sequence[Plane], views: Sequence[Bits], locator: Locator
) -> Ints:
    """Three bytes for each plane, then one for each tone, shaped (rows, columns, features)."""
    features = []
    for plane, bits in zip(planes, views):
        side = locator.cell // plane.shrink
        features.append(cell_amounts(bits, side) * [128, 64, 64] // side**2)
    for channel, step in locator.tones:
        features.append(reduced(pixels, fmt, channel, step, locator.cell)[..., np.newaxis])
    return np.concatenate(features, axis=-1)
