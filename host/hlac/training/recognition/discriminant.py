"""Discriminant analysis in floating point (Otsu and Kurita, section 4.1)."""

from typing import NamedTuple

import numpy as np
import scipy

from hlac.training import tuning
from hlac.training.arrays import Floats, Indices


class Discriminant(NamedTuple):
    """Features map to `(x - centre) @ axes`, where a class has unit variance around its mean."""

    centre: Floats
    axes: Floats
    means: Floats

    def project(self, features: Floats) -> Floats:
        return (features - self.centre) @ self.axes

    def distances(self, features: Floats) -> Floats:
        """The squared distance from each row of `features` to each class mean."""
        return np.asarray(np.maximum(squared_distances(self.project(features), self.means), 0))

    def first(self, dimensions: int | None) -> "Discriminant":
        """The same analysis with only its best axes."""
        return Discriminant(self.centre, self.axes[:, :dimensions], self.means[:, :dimensions])


def squared_distances(points: Floats, others: Floats) -> Floats:
    """From each row of `points` to each of `others`. Rounding may leave one just under zero."""
    lengths = (points**2).sum(axis=1)[:, None] + (others**2).sum(axis=1)
    return np.asarray(lengths - 2 * points @ others.T)


def class_means(features: Floats, classes: Indices) -> Floats:
    """The mean row of each class. `features` may have leading dimensions before its rows."""
    sizes = np.bincount(classes)
    starts = sizes.cumsum() - sizes
    by_class = features[..., np.argsort(classes, kind="stable"), :]
    return np.asarray(np.add.reduceat(by_class, starts, axis=-2) / sizes[:, None])


def analyse(features: Floats, classes: Indices, prior: Floats | None = None) -> Discriminant:
    """Solve `X_B A = X_W A L` with `A' X_W A = I`. The axes come best first.

    Classes weigh as their share of the rows, and each of 0 to `classes.max()` needs a row. `prior`
    is a covariance to add to X_W. Directions in which nothing varies are left out, so features may
    be constant, collinear or more numerous than the rows. Up to K - 1 axes tell the K classes
    apart; along any that follow, all class means are zero.
    """
    centre = features.mean(axis=0)
    centred = features - centre
    means = class_means(centred, classes)
    total = centred.T @ centred / len(classes)
    if prior is not None:
        total += prior
    spread = np.sqrt(np.diag(total))
    spread[spread == 0] = 1
    variances, directions = np.linalg.eigh(total / np.outer(spread, spread))
    kept = variances > 1e-12 * variances[-1]
    whiten = directions[:, kept] / np.sqrt(variances[kept]) / spread[:, None]

    # With X_W + X_B white, an eigenvalue of X_B is the share of variance that lies between classes.
    between = np.sqrt(np.bincount(classes) / len(classes))[:, None] * means @ whiten
    between_shares, rotation = np.linalg.eigh(between.T @ between)
    within_shares = np.maximum(1 - between_shares, tuning.LEAST_WITHIN_SHARE)
    axes = (whiten @ rotation / np.sqrt(within_shares))[:, ::-1]
    return Discriminant(centre, axes, means @ axes)


def analyse_with_ridge(
    features: Floats, classes: Indices, ridge: float, stranger: Floats
) -> Discriminant:
    """The same with `ridge` added along the diagonal of X_W, quickly for thousands of features.

    It gives only the axes that tell the classes apart, and last one along which the row `stranger`
    differs from them all.
    """
    centre = features.mean(axis=0)
    means = class_means(features, classes) - centre
    residuals = (features - (centre + means)[classes]).astype(np.float32)  # twice as fast
    within = (residuals.T @ residuals).astype(float) / len(classes)
    root = scipy.linalg.cholesky(within + ridge * np.eye(len(within)), lower=True)
    white = scipy.linalg.solve_triangular(root, np.vstack([means, stranger - centre]).T, lower=True)
    between = white[:, :-1] * np.sqrt(np.bincount(classes))
    separating = np.linalg.svd(between, full_matrices=False).U[:, : classes.max()]
    directions = np.linalg.qr(np.column_stack([separating, white[:, -1]])).Q
    axes = scipy.linalg.solve_triangular(root, directions, lower=True, trans="T")
    return Discriminant(centre, axes, means @ axes)


def class_reaches(distances: Floats, classes: Indices, axes: int) -> Floats:
    """For each class, the squared distance past which a picture nearest to it is not of it.

    `distances` run from held-out pictures to every class mean. Their logarithms are about normal.
    """
    class_count = distances.shape[1]
    nearest = distances.argmin(axis=1)
    logs = np.log(distances.min(axis=1) + 1)
    right = nearest == classes
    if right.sum() > 1:
        logs, nearest = logs[right], nearest[right]

    # Each class's mean is shrunk toward that of all classes.
    excess = logs - logs.mean()
    sums = np.bincount(nearest, weights=excess, minlength=class_count)
    sizes = np.bincount(nearest, minlength=class_count) + tuning.REACH_PRIOR_PICTURES
    left_out_residuals = excess - (sums[nearest] - excess) / (sizes[nearest] - 1)
    margin = max(
        tuning.REACH_DEVIATIONS * left_out_residuals.std(),
        np.quantile(left_out_residuals, tuning.FAMILIAR_SHARE),
    )
    reaches = np.exp(logs.mean() + sums / sizes + margin)
    # A class of unit variance has chi-squared distances: this is 3 deviations past their mean.
    return np.asarray(np.maximum(reaches, axes + 3 * np.sqrt(2 * axes)))
