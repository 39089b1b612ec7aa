"""The trainer for recognition: discriminant analysis, then the nearest class mean."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hlac.frames import Frame
from hlac.training.paper import plain_counts
from hlac.training.recognition.discriminant import analyse
from hlac.training.recognition.tables import integer_tables
from hlac.training.verdict import Verdict
from hlac_spec import model
from hlac_spec.design import Design


def train_classifier(
    frames: Sequence[Frame],
    labels: ArrayLike,
    names: Sequence[str],
    *,
    budget: float | None = None,
    paper: bool = False,
    dimensions: int | None = None,
    progress: Callable[..., Iterable[Any]] = lambda items, *_, **__: items,
) -> tuple[Design, Verdict]:
    """`labels` index `names`."""
    truth = np.asarray(labels, np.intp)
    features, _, design, instructions = plain_counts(frames, model.CLASSIFY, names)
    dimensions = min(dimensions or 25, len(names) - 1)
    fit = analyse(features, truth).first(dimensions)
    folds = np.argsort(np.argsort(truth, kind="stable")) % 10
    held_out = truth.copy()
    for out in folds == np.unique(folds)[:, None]:
        held_out[out] = (
            analyse(features[~out], truth[~out]).first(dimensions).classify(features[out])
        )
    reach = np.full(len(names), 4 * fit.distances(features).min(axis=1).max() + 16)
    outputs, classes = integer_tables(fit, features, reach)
    error, guess = float((held_out != truth).mean()), 1 - np.bincount(truth).max() / len(truth)
    verdict = Verdict([error], [float(guess)], 1 - error, held_out, instructions)
    return replace(design, outputs=outputs, classes=classes), verdict
