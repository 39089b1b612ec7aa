"""One output's regression on several planes, grown a plane at a time."""

from typing import NamedTuple

import numpy as np

from hlac.training.arrays import Floats
from hlac.training.counting.evidence import Equations, covariance_root, evidence
from hlac.training.counting.features import (
    EULER_BASIS,
    FRAME_AREA,
    FULL_BASIS,
    OUTLINE_BASIS,
    Indices,
    with_frame_area,
)
from hlac.training.counting.rows import Fold

_BASES = FULL_BASIS, OUTLINE_BASIS, EULER_BASIS
_WITH_AREA = tuple(map(with_frame_area, _BASES))
_ROUGH_PENALTIES = np.logspace(-6, -2, 3)
_PENALTIES = np.logspace(-8, 1, 10)
_EMPTY_READING, _EMPTY_WORTH = 0.2, 4
_AREA_TERM_COST = 2


def _empty_penalty(readings: Floats) -> Floats:
    """The score for what empty trays, on the last axis, are counted as."""
    excess = np.maximum(readings / _EMPTY_READING - 1, 0)
    return np.asarray(_EMPTY_WORTH * np.log1p(excess**2).sum(axis=-1))


class Offers(NamedTuple):
    """For each of some planes, what adding it would gain, and how it would be fitted."""

    gain: Floats
    weights: Floats
    root: Floats
    empty: Floats


class _Step(NamedTuple):
    plane: int
    weights: Floats
    root: Floats
    overlap: Floats  # of every plane's features with this plane's, times `root`
    empty: Floats  # its features on empty trays, times `root`


class Joint:
    """Keeps every plane's normal equations conditional on the planes already added.

    An error of `precision` is as good as none. Only the first plane may bring an area term.
    """

    def __init__(self, fold: Fold, output: int, precision: float, area_term: bool) -> None:
        self._fold, self._area_term = fold, area_term
        self._equations = Equations(fold.gram, fold.moments[..., output], fold.spread)
        self._squares = float(fold.squares[output])
        # Windows overlap and share their picture's faults, so a picture counts once in all.
        self.row_worth = len(fold.trust) / fold.observed
        self._floor = precision**2 * np.mean(fold.trust**2) * self.row_worth
        self._readings = np.zeros(fold.rows.pool.empty.shape[1])
        self.steps: list[_Step] = []

    def rough_gains(self, planes: Indices) -> Floats:
        """Quick estimates that ignore empty trays, with a row for each basis."""
        equations = self._some(planes)
        return np.array([self._gains(equations, b, _ROUGH_PENALTIES).max(0) for b in self._bases()])

    def offers(self, planes: Indices) -> Offers:
        equations, empty = self._some(planes), self._fold.rows.pool.empty[planes]
        for step in self.steps:
            empty -= step.empty @ step.overlap[planes].mT
        options = []
        for basis in self._bases():
            gains = self._gains(equations, basis, _PENALTIES)
            root = covariance_root(equations, basis, _PENALTIES[gains.argmax(axis=0)])
            weights = root @ (root.mT @ equations.moment[..., None])
            readings = self._readings + (empty @ weights)[..., 0]
            gain = gains.max(axis=0) + _empty_penalty(self._readings) - _empty_penalty(readings)
            options.append(Offers(gain, weights[..., 0], root, empty))
        best = np.argmax([option.gain for option in options], axis=0), np.arange(len(planes))
        return Offers(*(np.array(field)[best] for field in zip(*options, strict=True)))

    def add(self, plane: int) -> None:
        _, weights, root, empty = (field[0] for field in self.offers(np.array([plane])))
        gram, moment, spread = self._equations
        shared = self._fold.shared_with(plane).reshape(-1, len(weights))
        for step in self.steps:
            shared = shared - step.overlap.reshape(shared.shape) @ step.overlap[plane].T
        overlap = (shared @ root).reshape(gram.shape)
        self._squares -= moment[plane] @ weights
        self._readings += empty @ weights
        moment = moment - (shared @ weights).reshape(moment.shape)
        self._equations = Equations(gram - overlap @ overlap.mT.copy(), moment, spread)
        self.steps.append(_Step(plane, weights, root, overlap, empty @ root))

    def weights(self) -> Floats:
        """Shaped (planes, 9)."""
        result = np.zeros_like(self._equations.moment)
        for step in reversed(self.steps):
            result[step.plane] = step.weights - step.root @ np.tensordot(result, step.overlap, 2)
        return result

    def _bases(self) -> tuple[Floats, ...]:
        return _BASES + _WITH_AREA if self._area_term and not self.steps else _BASES

    def _some(self, planes: Indices) -> Equations:
        return Equations(*(table[planes] for table in self._equations))

    def _gains(self, equations: Equations, basis: Floats, penalties: Floats) -> Floats:
        explained, freedom = evidence(equations, basis, penalties)
        floor = self._floor * self._fold.observed
        left = (np.maximum(self._squares - explained, 0) + floor) / (max(self._squares, 0) + floor)
        gains = -len(self._fold.trust) * np.log(left) - freedom * self.row_worth
        return np.asarray(gains - _AREA_TERM_COST * basis[FRAME_AREA].any())
