"""Folds for cross-validation, and the one summary of how far answers are from their labels."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hlac.task import Task
from hlac.training import tuning
from hlac.training.arrays import Floats, Indices, Mask


class ErrorSummary(NamedTuple):
    #: The mean absolute error of each output, or a classifier's one error rate.
    mean: Floats
    #: The same for always guessing the labels' mean, or their commonest class.
    baseline: Floats
    #: The share of pictures with every count, or the class, exactly right. None for measurements.
    exact_share: float | None


def absolute_errors(task: Task, truth: NDArray[Any], predicted: NDArray[Any]) -> Floats:
    """Shaped (pictures, outputs). A classifier has one column, which is 1 where it is wrong."""
    if task == Task.CLASSIFY:
        return np.asarray(predicted != truth, float)[:, None]
    return np.asarray(np.abs(predicted - truth), float)


def _baseline(task: Task, truth: NDArray[Any]) -> Floats:
    if task == Task.CLASSIFY:
        return np.array([1 - np.bincount(truth).max() / len(truth)])
    errors = np.abs(truth - truth.mean(axis=0)).mean(axis=0)
    # The mean of equal labels may differ from them by rounding.
    return np.where(np.ptp(truth, axis=0) > 0, errors, 0.0)


def summarise(task: Task, truth: NDArray[Any], predicted: NDArray[Any]) -> ErrorSummary:
    """`truth` and `predicted` are shaped (pictures, outputs), or are indices of classes."""
    errors = absolute_errors(task, truth, predicted)
    exact_share = None if task == Task.MEASURE else float((errors == 0).all(axis=1).mean())
    return ErrorSummary(errors.mean(axis=0), _baseline(task, truth), exact_share)


def output_weights(counts: Floats) -> Floats:
    """Shares that make one error of several outputs', so that the commonest kind does not rule."""
    weights = 1 / np.maximum(_baseline(Task.COUNT, counts), tuning.LEAST_BASELINE)
    return np.asarray(weights / weights.sum())


def whole_counts(sums: Floats) -> Floats:
    """Rounded as a board rounds them: halves go up, and no count is negative."""
    return np.asarray(np.floor(sums + 0.5).clip(0))


def interleaved_folds(keys: NDArray[Any], count: int) -> list[Indices]:
    """The pictures that each fold holds out. Each fold spans the whole range of `keys`."""
    order = np.argsort(keys, kind="stable")
    return [order[first::count] for first in range(min(count, len(order)))]


def places_in_class(classes: Indices) -> Indices:
    """For each picture, how many of its class come before it."""
    places = np.zeros_like(classes)
    for label in np.unique(classes):
        members = np.flatnonzero(classes == label)
        places[members] = np.arange(len(members))
    return places


def stratified_folds(classes: Indices, count: int) -> Mask:
    """A row for each fold, true at the pictures that it holds out. Each class is spread evenly.

    A fold takes a run of each class's pictures, since neighbours are often shots of one object.
    """
    class_sizes = np.bincount(classes)[classes]
    runs = places_in_class(classes) * count // class_sizes
    fold_of = (runs + classes) % count  # so that small classes do not all fill the same folds
    return np.asarray(fold_of == np.unique(fold_of)[:, None])
