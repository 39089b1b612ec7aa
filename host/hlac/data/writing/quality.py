"""What is wrong with a picture that is about to be kept."""

import numpy as np

from hlac.frames import Image, to_frame
from hlac_spec import formats

# Grey levels that count as clipped. RGB565 has only every fourth or eighth level.
_WHITE = 252
_BLACK = 3
# The shares of a picture that may be clipped without a warning.
_MOST_WHITE = 0.05
_MOST_BLACK = 0.25
_LEAST_CONTRAST = 24
_OUTLIERS = 10  # pixels passed over at each end: fewer than a small object, more than dead ones


def faults(image: Image) -> list[str]:
    """Warnings of clipping and of flatness."""
    grey = np.sort(to_frame(image, formats.GREY).buffer, kind="stable")
    white, black = np.mean(grey >= _WHITE), np.mean(grey <= _BLACK)
    outliers = min(_OUTLIERS, len(grey) // 4)
    found = []
    if white > _MOST_WHITE:
        found.append(f"clipped: {white:.0%} is pure white; unless backlit, use less light")
    if black > _MOST_BLACK:
        found.append(f"clipped: {black:.0%} is pure black; if objects are too, use more light")
    if grey[-1 - outliers] - grey[outliers] < _LEAST_CONTRAST:
        found.append("flat: unless the scene is empty, check the light, focus and lens cap")
    return found


def sharpness(image: Image) -> float:
    """The steepest steps between neighbours, as a percentage of the contrast. Focus raises it."""
    grey = to_frame(image, formats.GREY).rows.astype(np.int16)
    steps = np.concatenate([abs(np.diff(grey, axis=axis)).ravel() for axis in (0, 1)] + [[0]])
    return float(100 * np.quantile(steps, 0.998) / max(_LEAST_CONTRAST, np.ptp(grey)))
