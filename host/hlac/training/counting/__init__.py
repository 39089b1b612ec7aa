"""The default trainer for counting: it finds the planes and fits their weights."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hlac import cost
from hlac.counts import Counter
from hlac.frames import Frame
from hlac.training.quantise import quantise
from hlac.training.ridge import fit_ridge
from hlac.training.verdict import Verdict
from hlac_spec import model
from hlac_spec.design import Design
from hlac_spec.masks import SYMMETRY_CLASSES
from hlac_spec.planes import plain_plane

_CLASSES = np.array([[j in members for members in SYMMETRY_CLASSES] for j in range(25)], float)


def train_counter(
    frames: Sequence[Frame],
    targets: ArrayLike,
    names: Sequence[str],
    *,
    dots: Sequence[NDArray[Any]] | None = None,
    budget: float = 16.0,
    conveyor: bool = False,
    progress: Callable[..., Iterable[Any]] = lambda items, *_, **__: items,
) -> tuple[Design, Verdict]:
    """The one fixed-level plane with the least leave-one-out error."""
    truth = np.asarray(targets, float).reshape(len(frames), -1)
    planes = [
        plain_plane(level)._replace(dark=dark) for level in range(16, 256, 16) for dark in (0, 1)
    ]
    counter = Counter(planes)
    counts = np.array([counter.counts(frame) for frame in progress(frames, "Trying planes")])
    fits = [fit_ridge(counts[:, p] @ _CLASSES, truth) for p in range(len(planes))]
    best = int(np.argmin([np.abs(fit.held_out - truth).mean() for fit in fits]))
    outputs = [quantise([_CLASSES @ w], counts[:, [best]]) for w in fits[best].weights.T]
    first, chosen = frames[0], [planes[best]]
    width = max(frame.width for frame in frames)
    flags = model.CONVEYOR if conveyor else 0
    held_out = np.rint(fits[best].held_out).clip(0)
    typical = [counts[:, best].mean(axis=0)]
    return Design(model.COUNT, names, chosen, outputs, width, 0, first.format, flags), Verdict(
        np.abs(held_out - truth).mean(axis=0).tolist(),
        np.abs(truth - truth.mean(axis=0)).mean(axis=0).tolist(),
        float((held_out == truth).all(axis=1).mean()),
        held_out,
        cost.estimate(chosen, (), first.format, first.width, first.height, typical),
    )
