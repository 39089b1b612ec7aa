"""A dataset's one scale factor, and where its marks fall in the reduced frames."""

from collections.abc import Iterable, Mapping
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from hlac.data.decoding import Size
from hlac.data.images import scaled_size
from hlac.data.labels import RELATIVE, Entry
from hlac.data.problems import quoted
from hlac.data.source import Source

# Formats round coordinates differently. On this grid the same object gets the same dot.
_STEPS_A_PIXEL = 8
_OVERHANG = 0.02  # of a side: a click just off the edge still means an object on it


def choose_scale(sizes: Iterable[Size], max_width: int) -> tuple[int, int]:
    """(frame pixels, file pixels) that bring the widest image down to `max_width`."""
    widest = max((width for width, _ in sizes), default=1)
    return Fraction(min(widest, max_width), widest).as_integer_ratio()


def _has_shape_of(canvas: tuple[float, float], size: Size) -> bool:
    """Whether one is the other resized, as when images are reduced after labelling."""
    return abs(canvas[0] * size[1] - canvas[1] * size[0]) <= max(*canvas, *size)


def place_dots(
    source: Source, entry: Entry, size: Size, scale: tuple[int, int], outputs: Mapping[str, int]
) -> NDArray[np.float64]:
    """The entry's marks as sorted rows of x, y and output index, all inside the frame."""
    marks, canvas = entry.marks or [], entry.canvas or size
    image = f"{quoted(source.name(entry.path))}, which is {size[0]}x{size[1]}"
    if marks and canvas != RELATIVE and not _has_shape_of(canvas, size):
        message = (
            f"the labels were drawn on a {canvas[0]:g}x{canvas[1]:g} picture, not on {image}: "
            "was it turned or cropped?"
        )
        source.problems.add("labels for another size", entry.where, message)
        marks = []
    shares = np.array([mark[:2] for mark in marks], np.float64).reshape(-1, 2) / canvas
    reach = 0.5 + np.maximum(_OVERHANG, 1 / np.array(size))
    for index in np.flatnonzero((np.abs(shares - 0.5) > reach).any(axis=1)):
        x, y, _, where = marks[index]
        source.problems.add(
            "dots outside their images", where, f"({x:g}, {y:g}) is outside {image}"
        )
    steps = np.array(scaled_size(size, scale)) * _STEPS_A_PIXEL
    # The nudge sends a dot that is exactly between two steps the same way in every format.
    points = np.floor(shares.clip(0, 1) * steps + 0.51).clip(0, steps - 1) / _STEPS_A_PIXEL
    dots = np.column_stack([points, [outputs[mark.name] for mark in marks]])
    return dots[np.lexsort((dots[:, 2], dots[:, 0], dots[:, 1]))]
