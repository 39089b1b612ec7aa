"""How much each frame's label should weigh in the fit."""

import numpy as np

from hlac.training.arrays import Floats
from hlac.training.counting.features import OUTLINE_BASIS, Pool, with_frame_area
from hlac.training.counting.problem import Problem

_VOTERS, _TRIMMED = 40, 0.85
# In units of the upper quartile of the misses: where trust starts to fade, and where it collapses.
_DOUBTFUL, _MISTAKEN = 2, 6
_LEAST_MISS = 10  # times the problem's precision


def prior_trust(problem: Problem) -> Floats:
    """1 / the error expected of each frame, up to a factor. It grows as the root of a count."""
    totals = problem.truth.sum(axis=1) if problem.counts else np.zeros(len(problem.truth))
    return np.asarray((totals + (0.3 * totals.mean() or 1)) ** -0.5)


def robust_trust(problem: Problem, pool: Pool) -> Floats:
    """`prior_trust`, less for frames that the best simple models agree in missing by far.

    Otherwise one of the many planes will explain a mistyped label, and be chosen for it.
    """
    trust = prior_trust(problem)
    features = pool.features @ with_frame_area(OUTLINE_BASIS) * trust[:, None]
    features /= np.linalg.norm(features, axis=1, keepdims=True) + 1e-9
    solver = features @ np.linalg.inv(features.mT @ features + 1e-6 * np.eye(features.shape[2]))
    unexplained = np.maximum(1 - (solver * features).sum(axis=2), 1e-6)
    worst = np.zeros(len(trust))
    for truth in problem.truth.T * trust:
        misses = (truth - (solver @ (truth @ features)[..., None])[..., 0]) / unexplained
        usual = np.sort(np.abs(misses))[:, : int(_TRIMMED * len(truth))].mean(axis=1)
        agreed = np.abs(np.median(misses[np.argsort(usual, kind="stable")[:_VOTERS]], axis=0))
        scale = np.maximum(np.quantile(agreed, 0.75), _LEAST_MISS * problem.precision * trust)
        worst = np.maximum(worst, agreed / scale)
    return np.asarray(
        trust / np.hypot(1, worst / _DOUBTFUL) / np.maximum(1, worst / _MISTAKEN) ** 2
    )
