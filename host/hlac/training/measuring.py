"""The default trainer for measurements: real-valued outputs in the user's own units."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from numpy.typing import ArrayLike

from hlac.frames import Frame
from hlac.training.paper import train_paper_regression
from hlac.training.verdict import Verdict
from hlac_spec.design import Design
from hlac_spec.model import MEASURE


def train_measurer(
    frames: Sequence[Frame],
    targets: ArrayLike,
    names: Sequence[str],
    *,
    budget: float = 16.0,
    progress: Callable[..., Iterable[Any]] = lambda items, *_, **__: items,
) -> tuple[Design, Verdict]:
    """Least squares on one plane at Otsu's level."""
    return train_paper_regression(frames, targets, names, MEASURE)
