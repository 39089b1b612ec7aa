"""The peer: connected components, with every setting tuned on the training half."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image as Pillow

from hlac.frames import Image

LEVELS = 8, 12, 16, 24, 32, 48, 64, 80, 96, 112, 128, 144, 160, 184, 208
WINDOWS, OFFSETS = (11, 31, 101), (2, 4, 8, 16, 32)  # of adaptive thresholds
SHAPINGS = (cv2.MORPH_ERODE, 0), (cv2.MORPH_ERODE, 2), (cv2.MORPH_OPEN, 5), (cv2.MORPH_CLOSE, 3)
SMALLEST_AREAS = np.array([1, 4, 10, 25, 60, 150, 400, 1000, 2000, 4000])


def _channels(image: Image) -> Iterator[Image]:
    if image.ndim == 2:
        yield image
        return
    yield np.asarray(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), np.uint8)
    yield np.ascontiguousarray(image[..., 2])
    yield np.ascontiguousarray(cv2.cvtColor(image, cv2.COLOR_RGB2HSV)[..., 1], np.uint8)


def _masks(channel: Image) -> Iterator[NDArray[np.bool_]]:
    """Fixed, Otsu's and adaptive thresholds, in both polarities."""
    smooth = cv2.GaussianBlur(channel, (0, 0), 1)
    for level in (*LEVELS, cv2.threshold(smooth, 0, 255, cv2.THRESH_OTSU)[0]):
        yield from (smooth > level, smooth <= level)
    for window in WINDOWS:
        contrast = smooth.astype(np.int16) - cv2.blur(smooth, (window, window))
        for offset in OFFSETS:
            yield from (contrast > offset, contrast < -offset)


def blob_counts(image: Image) -> NDArray[np.int64]:
    """The count under every channel, threshold, morphology and smallest area."""
    counts = []
    shrink = 2 if image.shape[1] > 400 else 1  # which keeps the search to minutes
    for channel in _channels(np.asarray(Pillow.fromarray(image).reduce(shrink))):
        for mask in _masks(channel):
            for operation, radius in SHAPINGS:
                disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)
                shaped = cv2.morphologyEx(mask.view(np.uint8), operation, disc)
                areas = cv2.connectedComponentsWithStats(shaped)[2][1:, -1] * shrink**2
                counts.append((areas[:, None] >= SMALLEST_AREAS).sum(axis=0))
    return np.concatenate(counts)


def tuned_error(
    table: NDArray[np.int64], truth: NDArray[np.float64], train: list[int], test: list[int]
) -> float:
    """The test error of the setting (a column of `table`) that does best on the training rows.

    A setting may also multiply its count by a factor, to make up for objects that merge.
    """
    factors = truth[train].sum() / np.maximum(table[train].sum(axis=0), 1)
    errors = np.abs(np.hstack([table, np.rint(table * factors)]) - truth[:, None])
    return float(errors[test, errors[train].mean(axis=0).argmin()].mean())
