"""What pictures held out of training say: the error to expect, and how far each class reaches."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hlac.training.arrays import Floats
from hlac.training.recognition.discriminant import Labels
from hlac.training.verdict import Verdict

_FAMILIAR_SHARE = 0.97
_DEVIATIONS = 2.0  # of the logarithm of the distance, which is about normal
_DOUBT = 2  # pictures' worth of belief that a class is as wide as the others
_FEW_PICTURES = 5


def places_in_class(labels: Labels) -> Labels:
    """For each picture, how many of its class come before it."""
    order = np.argsort(labels, kind="stable")
    return (np.arange(len(labels)) - np.searchsorted(labels[order], labels[order]))[order.argsort()]


def folds(labels: Labels, count: int) -> NDArray[np.bool_]:
    """A row for each fold, true at the pictures that it holds out. Each class is spread evenly.

    A fold takes a run of each class's pictures, since neighbours are often shots of one object.
    """
    sizes = np.bincount(labels)[labels]
    fold = (places_in_class(labels) * count // sizes + labels) % count
    return np.asarray(fold == np.unique(fold)[:, None])


def reaches(distances: Floats, labels: Labels, axes: int) -> Floats:
    """The squared distance past which a picture is not of its nearest class, for each class.

    `distances` run from held-out pictures to every class mean.
    """
    classes = distances.shape[1]
    right = distances.argmin(axis=1) == labels
    logs, labels = np.log(distances.min(axis=1) + 1), distances.argmin(axis=1)
    if right.sum() > 1:
        logs, labels = logs[right], labels[right]
    excess = logs - logs.mean()
    sums, weights = (
        np.bincount(labels, excess, classes),
        np.bincount(labels, None, classes) + _DOUBT,
    )
    unforeseen = excess - (sums[labels] - excess) / (weights[labels] - 1)
    margin = max(_DEVIATIONS * unforeseen.std(), np.quantile(unforeseen, _FAMILIAR_SHARE))
    limits = np.exp(logs.mean() + sums / weights + margin)
    return np.asarray(np.maximum(limits, axes + 3 * np.sqrt(2 * axes)))


def verdict(held_out: Labels, labels: Labels, names: Sequence[str], instructions: float) -> Verdict:
    sizes, wrong = np.bincount(labels), held_out != labels
    error, advice = float(wrong.mean()), []
    if sizes.min() < _FEW_PICTURES:
        advice.append(
            f"The class {names[int(sizes.argmin())]!r} has only {sizes.min()} images. "
            "Ten or more of each class show how it varies."
        )
    pairs = np.sort(np.column_stack([held_out, labels])[wrong], axis=1)
    confused, times = np.unique(pairs, axis=0, return_counts=True)
    if times.max(initial=0) >= 3:
        one, other = confused[times.argmax()]
        advice.append(
            f"{names[one]!r} and {names[other]!r} are confused most often ({times.max()} images). "
            "More images of them, closer up or on a plainer background, would help most."
        )
    return Verdict(
        [error], [float(1 - sizes.max() / len(labels))], 1 - error, held_out, instructions, advice
    )
