"""Choosing planes one at a time, within the limits."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hlac.training.arrays import Floats
from hlac.training.counting.allowance import INSTRUCTIONS, STATE_BYTES, Prices
from hlac.training.counting.features import Indices
from hlac.training.counting.joint import Joint
from hlac.training.counting.problem import Problem
from hlac.training.counting.rows import Fold
from hlac_spec.errors import HlacError
from hlac_spec.planes import Plane

_SHORTLIST = 24  # for each basis
# On the scale of scores: what an instruction a pixel costs, and what a plane may gain by luck.
_INSTRUCTION_PRICE, _LUCK = 0.3, 6
_LEAST_RETURN = 0.05  # of its price, for a plane to be added at all
_BYTES_AN_INSTRUCTION = 500  # of state, at the same price
# State bytes at a width of 320, meters and planes. With guards, one output stays within 8 KB of
# state and a file of 1 KB.
_ROOM_FOR_ONE, _ROOM_FOR_SEVERAL = (7900, 2, 8), (7900, 3, 12)
# How much of the limits the first few planes may use, so that one output cannot starve the others.
_THRIFTY_SHARES = (0.65,), (0.45, 0.8), (0.4, 0.65, 0.85)


class Choice(NamedTuple):
    gain: float
    #: Shaped (outputs, the pool's planes, 9); zero but for `planes`.
    weights: Floats
    planes: list[int]


def _kind(plane: Plane) -> int:
    """Planes of one kind share their dearest stages."""
    return int(32 * plane.step + 2 * plane.shrink + bool(plane.radius))


def _oddness(plane: Plane) -> float:
    """Of planes that fit a few pictures equally well, the plainest most often fits the next."""
    shaping = plane.dilate + plane.erode / 2 + plane.displacement - 1
    coarseness = (plane.step > 1) + plane.shrink.bit_length() / 2
    return float(bool(plane.radius) + shaping / 2 + coarseness)


class Selector:
    """Each step takes the plane whose gain in likelihood, less its price, is greatest.

    So of planes that are equally good, the cheapest wins. It ends when nothing else fits the
    limits, or no plane gains more than the luckiest of so many would.
    """

    def __init__(self, problem: Problem, fold: Fold, prices: Prices, instructions: float) -> None:
        self._problem, self._fold, self._prices = problem, fold, prices
        room = _ROOM_FOR_ONE if problem.truth.shape[1] == 1 else _ROOM_FOR_SEVERAL
        self._limits = np.array([instructions, *room])
        self._oddness = np.array([_oddness(plane) for plane in fold.rows.pool.planes])

    def best(self, other_starts: int = 0) -> Choice:
        """The first plane commits most of the budget, so other kinds of it may be tried too."""
        everything = np.arange(len(self._oddness))
        choices = [self._grow(everything)]
        if not choices[0].planes:
            short = self._prices.added_to([])[:, INSTRUCTIONS].min() - self._limits[INSTRUCTIONS]
            least = math.floor(1.1 * (self._problem.budget + max(short, 0))) + 1
            raise HlacError(f"no model of these pictures fits the budget; try {least} or more")
        if (outputs := len(self._fold.squares)) > 1:
            choices += [self._grow(everything, shares) for shares in _THRIFTY_SHARES[:outputs]]
        if other_starts:
            kinds = np.array([_kind(plane) for plane in self._fold.rows.pool.planes])
            gains = sum(output.rough_gains(everything).max(axis=0) for output in self._outputs())
            ranked = dict.fromkeys(kinds[np.argsort(-gains, kind="stable")].tolist())
            others = [kind for kind in ranked if kind != kinds[choices[0].planes[0]]]
            choices += [self._grow(np.flatnonzero(kinds == k)) for k in others[:other_starts]]
        return max((choice for choice in choices if choice.planes), key=lambda choice: choice.gain)

    def _outputs(self) -> list[Joint]:
        problem, fold = self._problem, self._fold
        area_term = not (problem.conveyor or fold.rows.has_windows)
        return [Joint(fold, k, problem.precision, area_term) for k in range(len(fold.squares))]

    def _grow(self, candidates: Indices, shares: Sequence[float] = ()) -> Choice:
        outputs, gained = self._outputs(), 0.0
        chosen: list[int] = []
        while step := self._next(outputs, chosen, candidates, (*shares[len(chosen) :], 1)[0]):
            plane, gains = step
            for output, gain in zip(outputs, gains, strict=True):
                if gain > 0 or not chosen:
                    output.add(plane)
                    gained += gain
            chosen.append(plane)
            candidates = np.delete(np.arange(len(self._oddness)), chosen)
        return Choice(gained, np.array([output.weights() for output in outputs]), chosen)

    def _next(
        self, outputs: Sequence[Joint], chosen: list[int], candidates: Indices, share: float
    ) -> tuple[int, Floats] | None:
        """The plane to add, and what each output gains by it."""
        added = self._prices.added_to(chosen)
        left = self._limits * [share, share, 1, 1] - self._prices.total(chosen)
        planes = candidates[(added[candidates] <= left).all(axis=1)]
        if not len(planes):
            return None
        resources = added[:, INSTRUCTIONS] + added[:, STATE_BYTES] / _BYTES_AN_INSTRUCTION
        price = _INSTRUCTION_PRICE * resources + self._oddness * outputs[0].row_worth

        rough = [output.rough_gains(planes) for output in outputs]
        rankings = np.vstack([*rough, sum(gains.max(axis=0).clip(0) for gains in rough)])
        order = np.argsort(price[planes] - rankings, kind="stable")
        planes = planes[np.unique(order[:, :_SHORTLIST])]

        gains = np.array([output.offers(planes).gain for output in outputs])
        gains -= _LUCK * outputs[0].row_worth * bool(chosen)
        total = gains.clip(0).sum(axis=0)
        for k in np.argsort(price[planes] - total, kind="stable"):
            worthy = not chosen or total[k] > _LEAST_RETURN * abs(price[planes[k]])
            if worthy and (self._prices.total([*chosen, planes[k]]) <= self._limits).all():
                return int(planes[k]), gains[:, k]
        return None
