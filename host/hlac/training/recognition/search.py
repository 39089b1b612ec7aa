"""Choosing a classifier's planes, greedily, by what each adds to the separation for its cost."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hlac.training.arrays import Floats
from hlac.training.recognition.budget import Budget
from hlac.training.recognition.candidates import view_of
from hlac.training.recognition.discriminant import Labels
from hlac.training.recognition.separation import Separation
from hlac.training.recognition.styles import STYLES, UPRIGHT, Counts, Style
from hlac_spec.errors import HlacError
from hlac_spec.planes import Plane

MOST_PLANES = 16
_LEAST_GAIN = 0.01  # share of the loss that another plane must remove
_PLACE = 0.2  # what one of the model's places for a plane is worth, as a share of the budget
_FEW_PIXELS = 12
_NEGLIGIBLE_LOSS = 0.001
_RETRIED, _PRICED = 32, 12  # candidates at each step
_BATCH_VALUES = 200_000  # small enough to stay in the processor's cache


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


def _sees_everything(counts: Counts) -> NDArray[np.bool_]:
    """Which planes are hardly ever almost blank, or full. A model starts with one of them.

    A plane on which one class vanishes may tell it from the others, but not from a stranger.
    """
    areas = counts[..., 0]
    blind = (areas < _FEW_PIXELS) | (areas == areas.max(axis=1, keepdims=True))
    return np.asarray(blind.sum(axis=1) <= 1 + areas.shape[1] // 10)


class _Greedy:
    """Gains mostly fall as planes are added, so only those that were greatest are tried again."""

    def __init__(self, pool: Pool, labels: Labels, style: Style, budget: Budget) -> None:
        self._pool, self._labels, self._budget = pool, labels, budget
        self._separation = Separation(labels, style.ridge)
        self.choice = Choice(style, [])
        self.first_losses = self._losses(np.arange(len(pool.planes)))
        self.loss = max(np.median(self.first_losses), 2 * self.first_losses.min())
        self._gains = np.log(self.loss / self.first_losses)
        self._prices = np.array([budget.cost([plane]) for plane in pool.planes])

    def _losses(self, indices: NDArray[np.intp]) -> Floats:
        counts, labels = self._pool.counts, self._labels
        batches = -(-len(indices) * len(labels) * (25 + labels.max()) // _BATCH_VALUES)
        parts = np.array_split(indices, min(batches, len(indices)))
        blocks = (self.choice.style.blocks(counts[part], labels) for part in parts)
        return np.concatenate([*map(self._separation.losses, blocks)]) + _NEGLIGIBLE_LOSS

    def _best_first(self, indices: NDArray[np.intp]) -> NDArray[np.intp]:
        worth = self._gains[indices] / (_PLACE + self._prices[indices] / self._budget.limit)
        return indices[np.argsort(-worth, kind="stable")]

    def _step(self) -> bool:
        """Add a plane, or rule some out. False if there is nothing left worth trying."""
        chosen, budget = self.choice.planes, self._budget
        # What a plane gains alone says little of what it adds, so the second step tries all.
        tried = np.flatnonzero(self._gains > (_LEAST_GAIN if len(chosen) > 1 else -np.inf))
        if not len(tried):
            return False
        if chosen:
            tried = self._best_first(tried)[: _RETRIED if len(chosen) > 1 else None]
            self._gains[tried] = np.log(self.loss / self._losses(tried))
            tried = tried[self._gains[tried] > _LEAST_GAIN]
        elif (seeing := tried[_sees_everything(self._pool.counts)[tried]]).size:
            tried = seeing
        spent, offers = budget.cost(chosen) if chosen else 0, []
        for index in self._best_first(tried).tolist():
            self._prices[index] = budget.cost([*chosen, self._pool.planes[index]]) - spent
            if spent + self._prices[index] > budget.limit:
                self._gains[index] = -np.inf
            else:
                offers.append(index)
            if len(offers) == _PRICED:
                break
        if not offers:
            return len(chosen) > 1
        best = int(self._best_first(np.array(offers))[0])
        self.loss /= np.exp(self._gains[best])
        self._separation.add(self.choice.style.blocks(self._pool.counts[[best]], self._labels)[0])
        self._gains[best] = -np.inf
        chosen.append(self._pool.planes[best])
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
    greedy = _Greedy(probes, labels, UPRIGHT, budget).grow(4)
    alone = [probes.planes[k] for k in np.argsort(greedy.first_losses, kind="stable")]
    best = list(dict.fromkeys(map(view_of, alone)))[:2]
    return list(dict.fromkeys([*best, *map(view_of, greedy.choice.planes)]))


def choose_planes(pool: Pool, labels: Labels, budget: Budget) -> list[Choice]:
    """For each of `STYLES`, the planes that keep the classes furthest apart within the budget."""
    return [_Greedy(pool, labels, style, budget).grow(MOST_PLANES).choice for style in STYLES]
