"""Ridge regression in closed form, with the penalty chosen by leave-one-out error."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

#: Relative to the mean eigenvalue of the features' Gram matrix.
PENALTIES = np.logspace(-8, 1, 19)


class Fit(NamedTuple):
    weights: Floats  # (features, outputs)
    held_out: Floats  # (samples, outputs): each sample's prediction by the fit to the others


def fit_ridge(features: Floats, targets: Floats, penalties: Floats = PENALTIES) -> Fit:
    """Fit (samples, outputs) targets, with no constant term and a penalty for each output.

    The penalty is on the weights as they are, so scale the features to say which are trusted.
    """
    left, singular, right = np.linalg.svd(np.asarray(features, float), full_matrices=False)
    power = singular**2
    gains = singular / (power + penalties[:, None] * (power.mean() or 1))
    kept = gains * singular
    projected = left.T @ targets
    leverage = kept @ (left**2).T
    misses = targets - left @ (kept[..., None] * projected)
    misses /= np.maximum(1 - leverage, 1e-12)[..., None]
    best = np.abs(misses).mean(axis=1).argmin(axis=0)
    return Fit(
        right.T @ (gains[best].T * projected), targets - misses[best, :, np.arange(len(best))].T
    )
