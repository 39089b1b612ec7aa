"""Long-term memory: the text format of vector templates."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hlac_spec.errors import HlacError

Points = NDArray[np.float64]

MAX_SYMBOL_LENGTH = 16
MAX_POINTS = 100  # in one shape
MAX_ASPECT = 1.5
CURVE_STEPS = 4


@dataclass(frozen=True)
class Shape:
    """A symbol's centre lines: `segments` is (n, 2 ends, x and y), 1 high, from the origin."""

    symbol: str
    segments: Points


def _curve(points: Points) -> Points:
    """A Catmull-Rom spline through `points`, closed smoothly if it ends where it starts."""
    closed = len(points) > 2 and (points[0] == points[-1]).all()
    padded = np.vstack([points[-2 if closed else 0], points, points[1 if closed else -1]])
    t = np.arange(CURVE_STEPS)[:, None] / CURVE_STEPS
    basis = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2
    blend = t ** np.arange(4) @ basis
    return np.vstack([*(blend @ padded[i : i + 4] for i in range(len(points) - 1)), points[-1]])


def _points(text: str) -> Points:
    if re.search(r"\d,\d+,\d", text) and re.search(r"\d\s+[-+]?\d", text):
        raise HlacError("a point is x,y, and a decimal takes a full stop, not a comma")
    words = [word for word in re.split(r"[\s,;()]+", text) if word]
    for word in words:
        if not re.fullmatch(r"[-+]?(\d{1,9}(\.\d*)?|\.\d+)", word):
            raise HlacError(f"{word[:20]!r} is not a number, `line` or `curve`")
    if len(words) < 4 or len(words) % 2:
        raise HlacError("a stroke needs two or more x,y points")
    return np.array([float(word) for word in words]).reshape(-1, 2)


def _shape(line: str) -> Shape:
    head, *strokes = re.split(r"[\s,;]\s*(line|curve)\b", line, flags=re.IGNORECASE)
    symbol = head.strip()
    symbol = symbol.rstrip(":,; \t") or symbol[:1]
    if not strokes or len(symbol.split()) != 1 or not symbol.isprintable():
        raise HlacError("expected a symbol and its strokes, such as: L line 0,0 0,100 50,100")
    if len(symbol) > MAX_SYMBOL_LENGTH:
        raise HlacError(f"a symbol's name has at most {MAX_SYMBOL_LENGTH} characters")
    paths = [_points(text) for text in strokes[1::2]]
    if sum(map(len, paths)) > MAX_POINTS:
        raise HlacError(f"a shape has at most {MAX_POINTS} points")
    paths = [
        _curve(p) if kind.lower() == "curve" else p
        for kind, p in zip(strokes[::2], paths, strict=True)
    ]
    segments = np.concatenate([np.stack([path[:-1], path[1:]], axis=1) for path in paths])
    segments -= segments.min(axis=(0, 1))
    width, height = segments.max(axis=(0, 1))
    if not height or width > MAX_ASPECT * height:
        raise HlacError(f"a shape needs a height, and at most {MAX_ASPECT} times that in width")
    return Shape(symbol, segments / height)


def parse_templates(text: str, source: str) -> list[Shape]:
    """The shapes in a template file. `source` names the file in errors."""
    shapes = []
    for number, line in enumerate(text.splitlines(), 1):
        if line := line.partition("#")[0].strip():
            try:
                shapes.append(_shape(line))
            except HlacError as error:
                raise HlacError(f"{source}, line {number}: {error}") from error
    if not shapes:
        raise HlacError(f"{source} holds no templates")
    return shapes
