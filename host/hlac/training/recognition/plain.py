"""The paper's recogniser: discriminant analysis of the plain 25 counts at Otsu's level."""

from collections.abc import Sequence

import numpy as np

from hlac.frames import Frame
from hlac.training.paper import plain_counts
from hlac.training.recognition import validation
from hlac.training.recognition.budget import decision_cost
from hlac.training.recognition.discriminant import Labels, analyse
from hlac.training.recognition.tables import Recogniser
from hlac_spec.model import CLASSIFY

_FOLDS = 10


def fit_plain(
    frames: Sequence[Frame], labels: Labels, names: Sequence[str], dimensions: int | None
) -> Recogniser:
    """The first `dimensions` discriminant features, or all `min(K - 1, 25)`."""
    features, pixels, design, scan = plain_counts(frames, CLASSIFY, names)
    axes = min(dimensions or 25, len(names) - 1)
    held_out = np.zeros((len(labels), len(names)))
    for out in validation.folds(labels, _FOLDS):
        held_out[out] = analyse(features[~out], labels[~out]).first(axes).distances(features[out])
    fit = analyse(features, labels).first(axes)
    decision = decision_cost(1, fit.axes.shape[1], len(names), pixels.mean())
    reaches = validation.reaches(held_out, labels, axes)
    return Recogniser(design, fit, features, held_out.argmin(axis=1), reaches, scan + decision)
