"""The tree of stages that computes a set of planes. Planes that start alike share stages."""

from hlac_spec import formats

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from hlac_spec.planes import Channel, Plane

SAMPLE = 0
HALVE = 1
CONTRAST = 2
THRESHOLD = 3
DILATE = 4
ERODE = 5
COUNT = 6


def log2(power: int) -> int:
    return (1, 2, 4, 8, 16, 32, 64).index(power)


def sampler(fmt: int, channel: "Channel") -> "tuple[int, ...]":
    """Weights, bias, and the index of the byte that already is the value, or -1."""
    weights = formats.component_weights(fmt, channel)
    plain = sorted(weights[:3]) == [0, 0, 256] and weights[3] == 128
    if not plain or fmt in (formats.RGB565_LE, formats.RGB565_BE):
        return weights + (-1,)
    return weights + (weights.index(256),)


def path(plane: "Plane", fmt: int, index: int) -> "list[tuple[Any, ...]]":
    """A plane's stages in order, each as `(kind, log2 of its shrink, parameters...)`."""
    source, first, shift = sampler(fmt, plane.channel), log2(plane.step), log2(plane.shrink)
    keys: list[tuple[Any, ...]] = []
    if shift or plane.radius or source[4] or formats.has_colour(fmt):
        keys.append((SAMPLE, first, source))
    keys += [(HALVE, level + 1) for level in range(first, shift)]
    if plane.radius:
        keys.append((CONTRAST, shift, plane.radius, int(plane.relative)))
    keys.append((THRESHOLD, shift, int(plane.dark), plane.level))
    keys += [(DILATE, shift, step & 1) for step in range(plane.dilate)]
    keys += [(ERODE, shift, step & 1) for step in range(plane.erode)]
    return keys + [(COUNT, shift, plane.displacement, index)]


class Stage:
    def __init__(self, key: "tuple[Any, ...]", parent: int) -> None:
        self.key = key
        self.parent = parent  # index in the list of stages, or -1 for the camera
        self.next = 0  # index of the first stage outside this one's subtree
        self.reach = 1  # the greatest displacement at which a child reads its rows
        self.lag = 0  # rows by which its last descendant trails it


def tree(planes: "Sequence[Plane]", fmt: int) -> "list[Stage]":
    """The stages in depth-first order. Sorting brings paths with a common start together."""
    stages: list[Stage] = []
    open_stages: list[int] = []
    for keys in sorted(path(plane, fmt, index) for index, plane in enumerate(planes)):
        shared = 0
        while shared < len(open_stages) and stages[open_stages[shared]].key == keys[shared]:
            shared += 1
        del open_stages[shared:]
        for key in keys[shared:]:
            stages.append(Stage(key, open_stages[-1] if open_stages else -1))
            open_stages.append(len(stages) - 1)
        lag = keys[-1][2]
        counted = stages[open_stages[-2]]
        counted.reach = max(counted.reach, lag)
        for depth, index in enumerate(open_stages):
            stages[index].next = len(stages)
            stages[index].lag = max(stages[index].lag, lag + len(keys) - 2 - depth)
    return stages
