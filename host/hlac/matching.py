"""Pairing the objects that a model located with the dots that mark the real ones."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hlac.prediction import Located

#: How far an object may be from its dot. Objects are about four cells across.
DISTANCE_IN_CELLS = 2.5


class Dot(NamedTuple):
    name: str
    x: float
    y: float


class Match(NamedTuple):
    """One picture's objects that have a dot, its dots that have no object, and the reverse."""

    found: list[Located]
    missed: list[Dot]
    false: list[Located]

    def mistakes(self, name: str) -> int:
        """The missed and the false objects of one kind."""
        missed = sum(dot.name == name for dot in self.missed)
        return missed + sum(each["name"] == name for each in self.false)


def _pairs(
    places: NDArray[np.float64], dots: NDArray[np.float64], distance: float
) -> dict[int, int]:
    """The index of the dot that each paired place has."""
    # These are slow to import, and most commands never match.
    from scipy.optimize import linear_sum_assignment
    from scipy.spatial.distance import cdist

    gaps = cdist(places, dots)
    is_near = gaps <= distance
    # One pair fewer must cost more than all the distances that it could save.
    unpaired = 1 + gaps[is_near].sum()
    rows, columns = linear_sum_assignment(np.where(is_near, gaps, unpaired))
    kept = is_near[rows, columns]
    return dict(zip(rows[kept].tolist(), columns[kept].tolist(), strict=True))


def match_objects(
    objects: Sequence[Located], dots: ArrayLike, names: Sequence[str], distance: float
) -> Match:
    """Pair objects with dots of their own kind, one to one, at most `distance` apart.

    `dots` are rows of x, y and an index into `names`, in the same pixels as the objects. As many
    pairs are made as can be, and of those pairings the closest. Other kinds than `names` are left
    out.
    """
    rows = np.asarray(dots, np.float64).reshape(len(dots), 3)  # type: ignore[arg-type]
    match = Match(found=[], missed=[], false=[])
    for kind, name in enumerate(names):
        own = [each for each in objects if each["name"] == name]
        places = np.array([(each["x"], each["y"]) for each in own], np.float64).reshape(-1, 2)
        marks = rows[rows[:, 2] == kind, :2]
        pairs = _pairs(places, marks, distance)
        for index, each in enumerate(own):
            (match.found if index in pairs else match.false).append(each)
        for x, y in np.delete(marks, list(pairs.values()), axis=0).tolist():
            match.missed.append(Dot(name, x, y))
    return match


def match_summary(matches: Iterable[Match]) -> dict[str, Any]:
    """The totals of several pictures, and their F1: None if there was nothing to pair."""
    listed = list(matches)
    found = sum(len(match.found) for match in listed)
    missed = sum(len(match.missed) for match in listed)
    false = sum(len(match.false) for match in listed)
    objects_and_dots = 2 * found + missed + false
    return {
        "images": len(listed),
        "found": found,
        "missed": missed,
        "false": false,
        "f1": 2 * found / objects_and_dots if objects_and_dots else None,
    }
