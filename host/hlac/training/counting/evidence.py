"""Bayesian linear regression on every candidate plane at once.

With thousands of candidates and a few dozen pictures, the best leave-one-out error is mostly luck.
The marginal likelihood also charges each fit for the freedom that it used, and is far steadier.
Scores are -2 log likelihood: lower is better, and a difference of a few is noise.
"""

from typing import NamedTuple

import numpy as np

from hlac.training.arrays import Floats


class Equations(NamedTuple):
    """The normal equations of each plane."""

    gram: Floats  # (planes, features, features)
    moment: Floats  # (planes, features)
    #: The Gram matrix of the features as they were observed. It scales the prior.
    spread: Floats

    def scaled(self, basis: Floats) -> tuple[Floats, Floats, Floats]:
        """The Gram matrix, moment and scale of `basis`'s columns, with planes on the last axis."""
        size, planes = basis.shape[1], len(self.gram)
        pairs = np.kron(basis, basis).T
        scale = (pairs[:: size + 1] @ self.spread.reshape(planes, -1).T) ** -0.5
        gram = (pairs @ self.gram.reshape(planes, -1).T).reshape(size, size, planes)
        return gram * scale * scale[:, None], basis.T @ self.moment.T * scale, scale


def evidence(equations: Equations, basis: Floats, penalties: Floats) -> tuple[Floats, Floats]:
    """The sum of squares that each fit explains, and the score for its freedom.

    Both are shaped (penalties, planes). Gaussian elimination runs across all the planes together,
    which is several times as fast as a LAPACK call for each.
    """
    gram, moment, _ = equations.scaled(basis)
    size, penalty = len(gram), penalties[:, None]
    gram = gram[:, :, None] + np.eye(size)[..., None, None] * penalty
    moment = moment[:, None].repeat(len(penalties), axis=1)
    explained, volume = np.zeros_like(moment[0]), np.ones_like(moment[0])
    for i in range(size):
        pivot = np.maximum(gram[i, i], penalty)
        explained += moment[i] ** 2 / pivot
        volume *= pivot / penalty
        for j in range(i + 1, size):
            factor = gram[i, j] / pivot
            gram[j, j:] -= factor * gram[i, j:]
            moment[j] -= factor * moment[i]
    return explained, np.log(volume)


def covariance_root(equations: Equations, basis: Floats, penalty: Floats) -> Floats:
    """For each plane and its penalty, `root` such that the weights are `root @ root.T @ moment`."""
    gram, _, scale = equations.scaled(basis)
    powers, axes = np.linalg.eigh(np.moveaxis(gram, 2, 0))
    root = np.zeros_like(equations.gram)
    deviations = (powers.clip(0) + penalty[:, None]) ** -0.5
    root[..., : len(gram)] = basis @ (scale.T[..., None] * axes * deviations[:, None])
    return root
