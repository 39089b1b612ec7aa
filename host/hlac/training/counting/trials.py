"""Training on a pool, from totals and from dots, with the error to expect of the result."""

import numpy as np
from numpy.typing import ArrayLike

from hlac.engine.parallel import map_ahead
from hlac.frames import Frame
from hlac.progress import Progress
from hlac.training.counting.allowance import Prices
from hlac.training.counting.features import Pool
from hlac.training.counting.problem import Problem
from hlac.training.counting.rows import Fold, Rows
from hlac.training.counting.selection import Choice, Selector
from hlac.training.counting.shortlist import first_gains
from hlac.training.counting.trust import prior_trust, robust_trust
from hlac.training.counting.windows import build_windows

_FOLDS = 5
_WINDOWED_PLANES, _LIKELIEST = 1400, 400
_OTHER_STARTS = 3  # with dots only: totals are too few to choose among more models
_CROWD = 10  # objects in a frame
# Dots are used if their error is within this factor of that from totals. Cross-validation is noisy,
# so it leans to dots for crowds, where they add most.
_CROWDED_ODDS, _SPARSE_ODDS = 1.1, 0.8


class Trial:
    """One way of training. The whole choice of planes is made again for each fold."""

    def __init__(self, problem: Problem, rows: Rows, typical: Frame, progress: Progress) -> None:
        self.problem, self.rows, self.prices = problem, rows, Prices(rows.pool, typical)
        self.allowed = problem.allowed(typical)
        truth, features = problem.truth, rows.pool.features
        order = np.argsort(truth.sum(axis=1), kind="stable")
        folds = [order[k::_FOLDS] for k in range(min(_FOLDS, len(order)))]
        runs = map_ahead(lambda fold: self.choose(self.allowed, fold), [order[:0], *folds])
        self.choice, *others = progress(runs, "Choosing planes", 1 + len(folds))
        self.held_out = np.zeros_like(truth)
        for fold, choice in zip(folds, others, strict=True):
            self.held_out[fold] = np.einsum("pnf,opf->no", features[:, fold], choice.weights)
        self.ever_chosen = np.unique(
            [p for choice in (self.choice, *others) for p in choice.planes]
        )

    def choose(self, instructions: float, left_out: ArrayLike = ()) -> Choice:
        selector = Selector(self.problem, Fold(self.rows, left_out), self.prices, instructions)
        return selector.best(_OTHER_STARTS * (self.rows.has_windows and not np.size(left_out)))


def _for_windows(problem: Problem, pool: Pool) -> Pool:
    """Windows take time and memory, so they get the likeliest planes, and plain ones like them.

    The plain ones are poor alone, but correct the others.
    """
    ranked = np.argsort(-first_gains(problem, pool, rough=True), kind="stable").T
    channels = {pool.planes[best].channel for best in ranked[0]}
    plain = [
        k for k, p in enumerate(pool.planes) if p.channel in channels and not p.erode + p.dilate
    ]
    order = *ranked.ravel()[:_LIKELIEST], *np.random.default_rng(0).permutation(plain), *ranked.flat
    return pool.only(np.sort(list(dict.fromkeys(order))[:_WINDOWED_PLANES]))


def best_trial(problem: Problem, pool: Pool, typical: Frame, progress: Progress) -> Trial:
    """Training from totals, or from dots if they do better. Prices are for a `typical` frame."""
    truth = problem.truth
    plain = Trial(problem, Rows(pool, truth, robust_trust(problem, pool), None), typical, progress)
    if not problem.dots:
        return plain
    pool = _for_windows(problem, pool)
    windows = build_windows(pool, problem.frames, problem.dots, truth.shape[1], progress)
    dotted = Trial(problem, Rows(pool, truth, prior_trust(problem), windows), typical, progress)
    odds = _CROWDED_ODDS if np.median(truth.sum(axis=1)) >= _CROWD else _SPARSE_ODDS
    plain_error, dotted_error = (np.abs(t.held_out - truth).mean() for t in (plain, dotted))
    return dotted if dotted_error <= odds * plain_error else plain
