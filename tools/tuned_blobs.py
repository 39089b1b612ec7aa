"""The peer: connected components, with every setting tuned on the training half."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from hlac.frames import Image

LEVELS = 8, 12, 16, 24, 32, 48, 64, 80, 96, 112, 128, 144, 160, 184, 208
EROSIONS = 0, 2, 5
SMALLEST_AREAS = np.array([1, 4, 10, 25, 60, 150, 400, 1000, 2500])


def _channels(image: Image) -> Iterator[Image]:
    if image.ndim == 2:
        yield image
        return
    yield np.asarray(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), np.uint8)
    yield np.ascontiguousarray(image[..., 2])
    yield np.ascontiguousarray(cv2.cvtColor(image, cv2.COLOR_RGB2HSV)[..., 1], np.uint8)


def blob_counts(image: Image) -> NDArray[np.int64]:
    """The count under every channel, level (Otsu's too), polarity, erosion and smallest area."""
    counts = []
    for channel in _channels(image):
        smooth = cv2.GaussianBlur(channel, (0, 0), 1)
        otsu = cv2.threshold(smooth, 0, 255, cv2.THRESH_OTSU)[0]
        for level in (*LEVELS, otsu):
            for polarity in cv2.THRESH_BINARY, cv2.THRESH_BINARY_INV:
                mask = cv2.threshold(smooth, level, 255, polarity)[1]
                for radius in EROSIONS:
                    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)
                    areas = cv2.connectedComponentsWithStats(cv2.erode(mask, disc))[2][1:, -1]
                    counts.append((areas[:, None] >= SMALLEST_AREAS).sum(axis=0))
    return np.concatenate(counts)


def tuned_error(
    table: NDArray[np.int64], truth: NDArray[np.float64], train: list[int], test: list[int]
) -> float:
    """The test error of the setting (a column of `table`) that does best on the training rows."""
    errors = np.abs(table - truth[:, None])
    return float(errors[test, errors[train].mean(axis=0).argmin()].mean())
