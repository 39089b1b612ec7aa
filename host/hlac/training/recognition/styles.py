"""The two ways to read a plane's counts, and what is assumed of each before any picture is seen."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hlac.training.recognition.discriminant import (
    Discriminant,
    Floats,
    Labels,
    analyse,
    class_means,
)
from hlac_spec.masks import SYMMETRY_CLASSES
from hlac_spec.oracle.decision import log2

Counts = NDArray[np.int32]

#: A model with fewer discriminant axes is filled up to this many with axes that tell no two classes
#: apart, but along which something that belongs to no class stands out.
LEAST_AXES = 10
_OCTAVE = 1024
# Turns counts into the area and the number of pixels at which each other mask fails.
_FAILURES = np.vstack([np.ones(25), -np.eye(25)[1:]])
# Averages each count with those of its flips and quarter turns.
_SYMMETRIC = np.array(
    [[(j in m) / len(m) for j in range(25)] for i in range(25) for m in SYMMETRY_CLASSES if i in m]
)


class Style(NamedTuple):
    logarithmic: bool
    #: How much less is expected of what a flip or a quarter turn changes than of what it keeps.
    asymmetry: float
    #: The scatter added along each feature, in units of one picture's variance within its class.
    ridge: float

    def features(self, counts: Counts) -> Floats:
        """Exactly what the kernel multiplies by the weights, for counts shaped (..., 25)."""
        if not self.logarithmic:
            return counts.astype(float)
        values, places = np.unique(1 + counts @ _FAILURES, return_inverse=True)
        return np.array([log2(int(value)) for value in values], float)[places]

    def blocks(self, counts: Counts, labels: Labels) -> Floats:
        """(planes, pictures, 25) counts as features on which the ridge weighs equally."""
        features = counts.astype(float)
        if self.logarithmic:
            features = _OCTAVE * np.log2(1 + features @ _FAILURES)
        features -= features.mean(axis=1, keepdims=True)
        return np.asarray(features @ self._scaling(features, labels))

    def fit(self, features: Floats, labels: Labels, most_axes: int) -> Discriminant:
        """Regularised discriminant analysis of (planes, pictures, 25) features."""
        inverse = np.linalg.inv(self._scaling(features, labels))
        prior = _block_diagonal(self.ridge / len(labels) * inverse.mT @ inverse)
        fit = analyse(np.hstack(list(features)), labels, prior)
        useful, wanted = int(labels.max()), min(LEAST_AXES, most_axes)
        if useful >= wanted:
            return fit.first(min(useful, most_axes))
        # A stranger is taken to vary as the classes do on each plane, but not in step across them.
        centred = features - features.mean(axis=1, keepdims=True)
        spare = fit.axes[:, useful:]
        turn = np.linalg.eigh(spare.T @ _block_diagonal(centred.mT @ centred) @ spare)[1]
        return fit._replace(axes=np.hstack([fit.axes[:, :useful], spare @ turn[:, ::-1]])).first(
            wanted
        )

    def _scaling(self, features: Floats, labels: Labels) -> Floats:
        """A matrix for each plane. Its spread is at least 0.7 % of a count, or one pixel."""
        change = np.eye(25) if self.logarithmic else _FAILURES
        residuals = (features - class_means(features, labels)[:, labels]) @ change
        floor = (_OCTAVE / 100) ** 2 if self.logarithmic else 1
        spread = np.sqrt((residuals**2).mean(axis=(1, 2), keepdims=True) + floor)
        trust = _SYMMETRIC + self.asymmetry * (np.eye(25) - _SYMMETRIC)
        return np.asarray(change @ trust / spread)


def _block_diagonal(blocks: Floats) -> Floats:
    size = 25 * len(blocks)
    return np.asarray(np.einsum("pq,pij->piqj", np.eye(len(blocks)), blocks).reshape(size, size))


LOGARITHMS = Style(True, 0.3, 0.1)
COUNTS = Style(False, 0.05, 0.03)
