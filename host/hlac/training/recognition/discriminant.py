"""Discriminant analysis in floating point (Otsu and Kurita, section 4.1)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hlac.training.arrays import Floats

Labels = NDArray[np.intp]

# Along no axis is the spread within classes taken to be under this share of the total variance.
# That leaves every axis's direction as it is, but keeps its scale finite when X_W is singular.
_LEAST_WITHIN = 1e-5


class Discriminant(NamedTuple):
    """Features map to `(x - centre) @ axes`, where a class has unit variance around its mean."""

    centre: Floats
    axes: Floats
    means: Floats

    def project(self, features: Floats) -> Floats:
        return (features - self.centre) @ self.axes

    def distances(self, features: Floats) -> Floats:
        """The squared distance from each row of `features` to each class mean."""
        points = self.project(features)
        lengths = (points**2).sum(axis=1)[:, None] + (self.means**2).sum(axis=1)
        distances: Floats = np.maximum(lengths - 2 * points @ self.means.T, 0)
        return distances

    def classify(self, features: Floats) -> Labels:
        nearest: Labels = self.distances(features).argmin(axis=1)
        return nearest

    def first(self, dimensions: int | None) -> "Discriminant":
        """The same analysis with only its best axes."""
        return Discriminant(self.centre, self.axes[:, :dimensions], self.means[:, :dimensions])


def class_means(features: Floats, labels: Labels) -> Floats:
    """The mean row of each class. `features` may have leading dimensions before its rows."""
    sizes, ordered = np.bincount(labels), features[..., np.argsort(labels, kind="stable"), :]
    means: Floats = np.add.reduceat(ordered, sizes.cumsum() - sizes, axis=-2) / sizes[:, None]
    return means


def analyse(features: Floats, labels: Labels, prior: Floats | None = None) -> Discriminant:
    """Solve `X_B A = X_W A L` with `A' X_W A = I`. The axes come best first.

    Classes weigh as their share of the rows, and each of 0 to `labels.max()` needs a row. `prior`
    is a covariance to add to X_W. Directions in which nothing varies are left out, so features may
    be constant, collinear or more numerous than the rows. Up to K - 1 axes tell the K classes
    apart; along any that follow, all class means are zero.
    """
    centre = features.mean(axis=0)
    centred = features - centre
    means = class_means(centred, labels)
    total = centred.T @ centred / len(labels) + (0 if prior is None else prior)
    spread = np.sqrt(np.diag(total))
    spread[spread == 0] = 1
    variances, directions = np.linalg.eigh(total / np.outer(spread, spread))
    kept = variances > 1e-12 * variances[-1]
    whiten = directions[:, kept] / np.sqrt(variances[kept]) / spread[:, None]

    # With X_W + X_B white, an eigenvalue of X_B is the share of variance that lies between classes.
    between = np.sqrt(np.bincount(labels) / len(labels))[:, None] * means @ whiten
    shares, turn = np.linalg.eigh(between.T @ between)
    axes = (whiten @ turn / np.sqrt(np.maximum(1 - shares, _LEAST_WITHIN)))[:, ::-1]
    return Discriminant(centre, axes, means @ axes)
