"""The trainer for recognition: discriminant analysis, then the nearest class mean."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from hlac.frames import Frame
from hlac.progress import Progress, silent
from hlac.training.guards import add_guards
from hlac.training.recognition import validation
from hlac.training.recognition.discriminant import Labels
from hlac.training.recognition.plain import fit_plain
from hlac.training.recognition.searched import fit_searched
from hlac.training.recognition.tables import integer_design
from hlac.training.verdict import Verdict
from hlac_spec.design import Design
from hlac_spec.errors import HlacError


def _check_classes(labels: Labels, names: Sequence[str]) -> None:
    sizes = np.bincount(labels, minlength=len(names))
    if len(names) < 2:
        raise HlacError(f"there is only one class, {names[0]!r}: a classifier needs at least two")
    if sizes.min() < 2:
        name = names[int(sizes.argmin())]
        has = "only one image" if sizes.min() else "no images"
        raise HlacError(f"the class {name!r} has {has}, and needs at least two")


def train_classifier(
    frames: Sequence[Frame],
    labels: ArrayLike,
    names: Sequence[str],
    *,
    budget: float | None = None,
    paper: bool = False,
    dimensions: int | None = None,
    progress: Progress = silent,
) -> tuple[Design, Verdict]:
    """`labels` index `names`. `dimensions` keeps only that many of the discriminant features.

    `budget` is in Cortex-M4 instructions a pixel. By default it is 16, and a frame smaller than
    160x120 may spend as much as one of that size.
    """
    truth = np.asarray(labels, np.intp)
    _check_classes(truth, names)
    if dimensions is not None and not (dimensions >= 1 and dimensions % 1 == 0):
        raise HlacError(f"the number of dimensions is a whole number from 1 up, not {dimensions}")
    dimensions = dimensions and int(dimensions)
    with threadpool_limits(1):  # sums in one order give the same bytes on any number of cores
        if paper:
            fitted = fit_plain(frames, truth, names, dimensions)
        else:
            fitted = fit_searched(frames, truth, names, budget, dimensions, progress)
        if not (fitted.discriminant.means**2 > 1e-9).any():
            raise HlacError("nothing tells the classes apart: their images look the same")
        design = add_guards(integer_design(fitted), frames)
    return design, validation.verdict(fitted.held_out, truth, names, fitted.instructions)
