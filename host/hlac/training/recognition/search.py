"""Choosing a classifier's planes, greedily, by what each adds to the separation for its cost."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hlac.training.recognition.budget import Budget
from hlac.training.recognition.candidates import view_of
from hlac.training.recognition.discriminant import Floats, Labels
from hlac.training.recognition.separation import Separation
from hlac.training.recognition.styles import COUNTS, LOGARITHMS, Counts, Style
from hlac_spec.errors import HlacError
from hlac_spec.planes import Plane

MOST_PLANES = 16
_LEAST_GAIN = 0.01  # share of the loss that another plane must remove
_NEGLIGIBLE_LOSS = 0.001
_RETRIED, _PRICED = 32, 12  # candidates at each step
_BATCH_VALUES = 200_000  # small enough to stay in the processor's cache
_TRIAL_PLANES = 2  # with which the styles are compared
_CLEARLY = 0.85  # plain counts follow the size of an object, so they must beat logarithms by this


class Choice(NamedTuple):
    style: Style
    planes: list[Plane]


class Pool(NamedTuple):
    """Planes, and their (planes, pictures, 25) counts."""

    planes: Sequence[Plane]
    counts: Counts

    def of(self, planes: Sequence[Plane]) -> Counts:
        places = {plane: place for place, plane in enumerate(self.planes)}
        return self.counts[[places[plane] for plane in planes]]


class _Greedy:
    """Gains mostly fall as planes are added, so only those that were greatest are tried again."""

    def __init__(self, pool: Pool, labels: Labels, style: Style, budget: Budget) -> None:
        self._pool, self._labels, self._budget = pool, labels, budget
        self._separation = Separation(labels, style.ridge)
        self.choice = Choice(style, [])
        self.first_losses = self._losses(np.arange(len(pool.planes)))
        self.loss = max(np.median(self.first_losses), 2 * self.first_losses.min())
        self._worth = np.log(self.loss / self.first_losses)

    def _losses(self, indices: NDArray[np.intp]) -> Floats:
        counts, labels = self._pool.counts, self._labels
        batches = -(-len(indices) * len(labels) * (25 + labels.max()) // _BATCH_VALUES)
        parts = np.array_split(indices, min(batches, len(indices)))
        blocks = (self.choice.style.blocks(counts[part], labels) for part in parts)
        return np.concatenate([*map(self._separation.losses, blocks)]) + _NEGLIGIBLE_LOSS

    def _step(self) -> bool:
        chosen, budget = self.choice.planes, self._budget
        spent = budget.cost(chosen) if chosen else 0
        order = np.argsort(-self._worth, kind="stable")[: np.isfinite(self._worth).sum()]
        # What a plane is worth alone says little of what it adds, so the second step tries all.
        tried = order if len(chosen) < 2 else order[:_RETRIED]
        if not len(tried):
            return False
        losses = self._losses(tried) if chosen else self.first_losses[tried]
        gains = np.log(self.loss / losses)
        self._worth[tried] = gains
        offers: list[tuple[float, int]] = []
        for k in np.argsort(-gains, kind="stable").tolist():
            if len(offers) == _PRICED or (chosen and gains[k] < _LEAST_GAIN):
                break
            cost = budget.cost([*chosen, self._pool.planes[tried[k]]])
            if cost > budget.limit:
                self._worth[tried[k]] = -np.inf
            else:
                offers.append((gains[k] / (0.25 + (cost - spent) / budget.limit), k))
        if not offers:
            return bool(self._worth.max() >= _LEAST_GAIN)
        best = max(offers, key=lambda offer: offer[0])[1]
        index, self.loss = tried[best], losses[best]
        self._separation.add(self.choice.style.blocks(self._pool.counts[[index]], self._labels)[0])
        self._worth[index] = -np.inf
        chosen.append(self._pool.planes[index])
        return True

    def grow(self, planes: int) -> "_Greedy":
        while len(self.choice.planes) < planes and self._step():
            pass
        return self


def affordable(planes: Sequence[Plane], budget: Budget) -> list[Plane]:
    """The planes that would each fit the budget alone."""
    costs = {plane: budget.cost([plane]) for plane in planes}
    if min(costs.values()) > budget.limit:
        raise HlacError(
            f"no classifier fits a budget of {budget.limit:g} instructions a pixel on frames of "
            f"this size: the cheapest needs {np.ceil(10 * min(costs.values())) / 10:g}"
        )
    return [plane for plane, cost in costs.items() if cost <= budget.limit]


def choose_views(probes: Pool, labels: Labels, budget: Budget) -> list[Plane]:
    """The views that do best alone, and those that best make up for each other."""
    greedy = _Greedy(probes, labels, LOGARITHMS, budget).grow(4)
    alone = [probes.planes[k] for k in np.argsort(greedy.first_losses, kind="stable")]
    best = list(dict.fromkeys(map(view_of, alone)))[:2]
    return list(dict.fromkeys([*best, *map(view_of, greedy.choice.planes)]))


def choose_planes(pool: Pool, labels: Labels, budget: Budget) -> Choice:
    logarithms, counts = (
        _Greedy(pool, labels, style, budget).grow(_TRIAL_PLANES) for style in (LOGARITHMS, COUNTS)
    )
    winner = counts if counts.loss < _CLEARLY * logarithms.loss else logarithms
    return winner.grow(MOST_PLANES).choice
