"""How well features keep classes apart, by leave-one-out error in closed form.

Take a picture out of the discriminant analysis and project it on the line from its own class's mean
to another's. Its *drift* is how far along that line it lands: 0 at its own mean and 1/2 at the
boundary. Unlike an error rate, drift still ranks features when none of them makes a mistake.
"""

from typing import NamedTuple

import numpy as np

from hlac.training.arrays import Floats
from hlac.training.recognition.discriminant import Labels, class_means


def loss_of(drift: Floats) -> Floats:
    """Near 0 for a picture that lands on its own class's mean; from 1/2 to 1 for a mistake."""
    return drift**2 / (drift**2 + 0.25)


def greatest_drift(distances: Floats, means: Floats, labels: Labels) -> Floats:
    """For pictures at these squared distances from class `means` that were fitted without them."""
    gaps = (means**2).sum(axis=1)[:, None] + (means**2).sum(axis=1) - 2 * means @ means.T
    own = np.arange(len(labels)), labels
    drift = 0.5 + (distances[own][:, None] - distances) / (2 * np.abs(gaps[labels]) + 1e-9)
    drift[own] = 0
    return np.asarray(drift.max(axis=1))


class _Products(NamedTuple):
    """Inner products in the metric of the within-class scatter. They add up block by block."""

    leverage: Floats  # (pictures,): each residual with itself
    toward: Floats  # (pictures, classes): each residual with each class mean
    means: Floats  # (classes, classes)


class Separation:
    """A growing set of feature blocks. The scatter has `ridge` added along every feature."""

    def __init__(self, labels: Labels, ridge: float) -> None:
        self._labels, self._ridge = labels, ridge
        sizes = np.bincount(labels)
        # Each class has an equal say, unless a lone picture leaves nothing to test it against.
        self._say = (sizes[labels] > 1) / sizes[labels] / (sizes > 1).sum()
        self._pull = (1 / np.maximum(sizes[labels] - 1, 1)).astype(np.float32)[:, None]
        self._white = np.empty((len(labels) + len(sizes), 0))
        self._products = _Products(np.zeros(1), np.zeros(1), np.zeros(1))

    def losses(self, blocks: Floats) -> Floats:
        """The loss if each of (blocks, pictures, features) were added."""
        drift = self._drift(self._extended(self._whitened(blocks)))
        return np.asarray(loss_of(drift) @ self._say)

    def add(self, block: Floats) -> None:
        white = self._whitened(block[None])
        self._products = self._extended(white)
        self._white = np.hstack([self._white, white[0]])

    def _whitened(self, blocks: Floats) -> Floats:
        """Residuals, then class means, less what earlier blocks explain: a step of Cholesky."""
        count = len(self._labels)
        means = class_means(blocks, self._labels)
        residuals = blocks - means[:, self._labels]
        shared = self._white[:count].T @ residuals
        scatter = residuals.mT @ residuals - shared.mT @ shared
        root = np.linalg.cholesky(scatter + self._ridge * np.eye(blocks.shape[2]))
        rows = np.concatenate([residuals, means], axis=1) - self._white @ shared
        return np.asarray(rows @ np.linalg.inv(root).mT)

    def _extended(self, white: Floats) -> _Products:
        residuals, means = np.split(white.astype(np.float32), [len(self._labels)], axis=1)
        new = np.vecdot(residuals, residuals), residuals @ means.mT, means @ means.mT
        return _Products(*(a + b.astype(a.dtype) for a, b in zip(new, self._products, strict=True)))

    def _drift(self, products: _Products) -> Floats:
        """Each picture's greatest drift. Sherman and Morrison's formula takes it out of the fit."""
        labels, pull, everyone = self._labels, self._pull, np.arange(len(self._labels))
        lengths = np.diagonal(products.means, axis1=1, axis2=2)
        gaps = lengths[:, None] + lengths[:, :, None] - 2 * products.means
        leverage = products.leverage[..., None]
        along = products.toward - (products.toward[:, everyone, labels, None] - pull * leverage)
        span = gaps[:, labels] + pull * (2 * along - pull * leverage)
        span *= np.maximum(1 / (1 + pull) - leverage, 1e-6)
        # A picture is lost outright if nothing lies between its class and another.
        drift = (along + 1e-9) / (np.abs(span) + along * along + 1e-9)
        drift[:, everyone, labels] = 0
        return np.asarray(drift.max(axis=2))
