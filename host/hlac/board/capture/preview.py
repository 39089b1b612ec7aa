"""Showing a picture in a terminal, and saying what is wrong with it."""

import numpy as np
from PIL import Image as Pillow
from PIL import ImageOps

from hlac.frames import Image, to_frame
from hlac_spec import formats

_WHITE, _BLACK = 252, 3  # RGB565 has only every fourth or eighth level
_MOST_WHITE, _MOST_BLACK = 0.05, 0.25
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


def half_blocks(image: Image, columns: int, lines: int) -> list[str]:
    """The picture as coloured text that fits: each character is two pixels, one above the other."""
    fitted = ImageOps.contain(Pillow.fromarray(image), (columns, 2 * lines), Pillow.Resampling.BOX)
    rows = np.asarray(fitted.convert("RGB")).tolist()
    cell = "\x1b[38;2;{};{};{};48;2;{};{};{}m\u2580"
    return [
        "".join(cell.format(*top, *bottom) for top, bottom in zip(upper, lower, strict=True))
        + "\x1b[0m"
        for upper, lower in zip(rows[::2], rows[1::2], strict=False)
    ]
