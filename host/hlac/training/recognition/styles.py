"""The ways to read a plane's counts, and what is assumed of each before any picture is seen."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hlac.training.arrays import Floats
from hlac.training.recognition.discriminant import Discriminant, Labels, analyse, class_means
from hlac_spec.masks import SYMMETRY_CLASSES
from hlac_spec.oracle.logarithm import log2

Counts = NDArray[np.int32]

#: A model with fewer discriminant axes is filled up to this many with axes that tell no two classes
#: apart, but along which something that belongs to no class stands out.
LEAST_AXES = 10
_OCTAVE = 1024
# Turns counts into the area and the number of pixels at which each other mask fails.
_FAILURES = np.vstack([np.ones(25), -np.eye(25)[1:]])
# An orthonormal basis of the 8 features that flips and quarter turns leave alone.
_SYMMETRIC = np.array([[(j in m) / len(m) ** 0.5 for m in SYMMETRY_CLASSES] for j in range(25)])
# All 25, with less expected of the other 17.
_ORIENTED = 0.3 * np.eye(25) + 0.7 * _SYMMETRIC @ _SYMMETRIC.T


def kernel_features(counts: Counts, logarithmic: bool) -> Floats:
    """Exactly what the kernel multiplies by the weights, for counts shaped (..., 25)."""
    if not logarithmic:
        return counts.astype(float)
    values, places = np.unique(1 + counts @ _FAILURES, return_inverse=True)
    return np.array([log2(int(value)) for value in values], float)[places]


class Style(NamedTuple):
    logarithmic: bool
    #: Columns that combine a plane's 25 features into those that the analysis sees.
    basis: Floats
    #: The scatter added along each feature, in units of one picture's variance within its class.
    ridge: float
    #: Its loss is multiplied by this when styles are compared.
    handicap: float

    def blocks(self, counts: Counts, labels: Labels) -> Floats:
        """(planes, pictures, 25) counts as features on which the ridge weighs equally."""
        features = counts.astype(float)
        if self.logarithmic:
            features = _OCTAVE * np.log2(1 + features @ _FAILURES)
        return self._scaled(features, labels)[0]

    def fit(self, features: Floats, labels: Labels, most_axes: int) -> Discriminant:
        """Regularised discriminant analysis of (planes, pictures, 25) kernel features."""
        blocks, scalings = self._scaled(features, labels)
        scaled = np.hstack(list(blocks))
        _, axes, means = analyse(scaled, labels, self.ridge / len(labels) * np.eye(scaled.shape[1]))
        useful = int(labels.max())
        if useful < min(LEAST_AXES, most_axes):
            # A stranger is taken to vary as the classes do on each plane, but not in step.
            spare = axes[:, useful:]
            turn = np.linalg.eigh(spare.T @ _block_diagonal(blocks.mT @ blocks) @ spare)[1]
            axes = np.hstack([axes[:, :useful], spare @ turn[:, ::-1]])
        fit = Discriminant(features.mean(axis=1).ravel(), _block_diagonal(scalings) @ axes, means)
        return fit.first(min(most_axes, max(useful, LEAST_AXES)))

    def _scaled(self, features: Floats, labels: Labels) -> tuple[Floats, Floats]:
        """Each plane's centred features over their spread within classes, and the matrices for it.

        The spread is taken to be at least 0.7 % of a count, or one pixel.
        """
        basis = self.basis if self.logarithmic else _FAILURES @ self.basis
        blocks = (features - features.mean(axis=1, keepdims=True)) @ basis
        residuals = blocks - class_means(blocks, labels)[:, labels]
        variance = np.einsum("pnf,pnf->p", residuals, residuals) / (25 * len(labels))
        spread = np.sqrt(variance + ((_OCTAVE / 100) ** 2 if self.logarithmic else 1))
        return blocks / spread[:, None, None], basis / spread[:, None, None]


def _block_diagonal(blocks: Floats) -> Floats:
    spread = np.einsum("pq,pij->piqj", np.eye(len(blocks)), blocks)
    return np.asarray(spread.reshape(len(blocks) * blocks.shape[1], -1))


#: For parts that keep their orientation.
UPRIGHT = Style(True, _ORIENTED, 0.1, 1)
#: For parts that lie at any angle.
TURNING = Style(True, _SYMMETRIC, 0.03, 1)
#: Plain counts suit classes that differ by an amount, but follow size and exposure more closely.
AMOUNTS = Style(False, _SYMMETRIC, 0.03, 1.1)
STYLES = TURNING, UPRIGHT, AMOUNTS
