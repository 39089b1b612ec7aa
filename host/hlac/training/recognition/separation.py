"""How well features keep classes apart, by leave-one-out error in closed form.

Take a picture out of the discriminant analysis and project it on the line from its own class's mean
to another's. Its *drift* is how far along that line it lands: 0 at its own mean and 1/2 at the
boundary. Unlike an error rate, drift still ranks features when none of them makes a mistake.
"""

from typing import NamedTuple

import numpy as np

from hlac.training.arrays import Floats, Indices
from hlac.training.recognition.discriminant import class_means, squared_distances

_BOUNDARY = 0.5


def loss_of(drift: Floats) -> Floats:
    """Near 0 for a picture that lands on its own class's mean; from 1/2 to 1 for a mistake."""
    return drift**2 / (drift**2 + _BOUNDARY**2)


def greatest_drift(distances: Floats, means: Floats, classes: Indices) -> Floats:
    """For pictures at these squared distances from class `means` that were fitted without them."""
    gaps = np.abs(squared_distances(means, means))[classes]
    own = (np.arange(len(classes)), classes)
    drift = _BOUNDARY + (distances[own][:, None] - distances) / (2 * gaps + 1e-9)
    drift[own] = 0
    return np.asarray(drift.max(axis=1))


class _Products(NamedTuple):
    """Inner products in the metric of the within-class scatter. They add up block by block."""

    leverage: Floats  # (pictures,): each residual with itself
    toward: Floats  # (pictures, classes): each residual with each class mean
    means: Floats  # (classes, classes)


class Separation:
    """A growing set of feature blocks. The scatter has `ridge` added along every feature."""

    def __init__(self, classes: Indices, ridge: float) -> None:
        self._classes = classes
        self._ridge = ridge
        sizes = np.bincount(classes)
        # Classes weigh the same, unless a lone picture leaves nothing to test it against.
        class_weight = np.where(sizes > 1, 1 / sizes / (sizes > 1).sum(), 0)
        self._sample_weight = class_weight[classes]
        # Taking a picture out moves its class's mean away by this share of its residual.
        self._mean_shift = (1 / np.maximum(sizes[classes] - 1, 1)).astype(np.float32)[:, None]
        self._whitened_so_far = np.empty((len(classes) + len(sizes), 0))
        zero = np.zeros(1, np.float32)  # single precision is enough to rank, and faster
        self._products = _Products(zero, zero, zero)  # type: ignore[arg-type]

    def losses(self, blocks: Floats) -> Floats:
        """The loss if each of (blocks, pictures, features) were added."""
        drift = self._drift(self._products_with(self._whitened(blocks)))
        return np.asarray(loss_of(drift) @ self._sample_weight)

    def add(self, block: Floats) -> None:
        whitened = self._whitened(block[None])
        self._products = self._products_with(whitened)
        self._whitened_so_far = np.hstack([self._whitened_so_far, whitened[0]])

    def _whitened(self, blocks: Floats) -> Floats:
        """Residuals, then class means, less what earlier blocks explain: a step of Cholesky."""
        means = class_means(blocks, self._classes)
        residuals = blocks - means[:, self._classes]
        shared = self._whitened_so_far[: len(self._classes)].T @ residuals
        scatter = residuals.mT @ residuals - shared.mT @ shared
        root = np.linalg.cholesky(scatter + self._ridge * np.eye(blocks.shape[2]))
        rows = np.concatenate([residuals, means], axis=1) - self._whitened_so_far @ shared
        return np.asarray(rows @ np.linalg.inv(root).mT)

    def _products_with(self, whitened: Floats) -> _Products:
        residuals, means = np.split(whitened.astype(np.float32), [len(self._classes)], axis=1)
        return _Products(
            leverage=np.vecdot(residuals, residuals) + self._products.leverage,
            toward=residuals @ means.mT + self._products.toward,
            means=means @ means.mT + self._products.means,
        )

    def _drift(self, products: _Products) -> Floats:
        """Each picture's greatest drift. Sherman and Morrison's formula takes it out of the fit."""
        classes, shift = self._classes, self._mean_shift
        pictures = np.arange(len(classes))
        lengths = np.diagonal(products.means, axis1=1, axis2=2)
        gaps = lengths[:, None] + lengths[:, :, None] - 2 * products.means
        leverage = products.leverage[..., None]
        toward_own = products.toward[:, pictures, classes, None] - shift * leverage
        # The line from the shifted mean to each other mean, times the residual and times itself.
        along = products.toward - toward_own
        span = gaps[:, classes] + shift * (2 * along - shift * leverage)
        span *= np.maximum(1 / (1 + shift) - leverage, 1e-6)
        # A picture is lost outright if nothing lies between its class and another.
        drift = (along + 1e-9) / (np.abs(span) + along * along + 1e-9)
        drift[:, pictures, classes] = 0
        return np.asarray(drift.max(axis=2))
