"""What the pipeline asks of a head, and what it gets back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from numpy.typing import NDArray

from hlac.progress import Progress
from hlac.training.examples import Examples
from hlac_spec.design import Design


@dataclass(frozen=True)
class Fit:
    #: The examples' blank design with all that the head learned, but no guards.
    design: Design
    #: Each frame's answer by a model made without it: (frames, outputs), or a class for each.
    held_out: NDArray[Any]
    #: What the user could do to get a better model.
    advice: list[str]
    #: Fits again, within that share of this fit's cost by the head's own estimate. It is called
    #: when the finished model is measured to be over the budget. None if nothing can go.
    cheaper: Callable[[float], "Fit"] | None = None


class Head(Protocol):
    def __call__(self, examples: Examples, budget: float, progress: Progress) -> Fit:
        """`budget` is in Cortex-M4 instructions a pixel, and has to cover the guards too."""
