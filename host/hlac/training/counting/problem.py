"""What the search is asked to fit, and what it finds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hlac.frames import Frame
from hlac.training.arrays import Floats
from hlac.training.counting.features import Indices
from hlac.training.counting.gauge import Gauge
from hlac_spec import formats
from hlac_spec.planes import Meter, Plane

# Instructions kept for guards: for each grey or colour pixel, and for each frame.
_GUARDS_A_PIXEL, _GUARDS_A_FRAME = (0.7, 0.55), 14_000


@dataclass(frozen=True)
class Problem:
    frames: Sequence[Frame]
    truth: Floats  # (frames, outputs)
    #: Cortex-M4 instructions a pixel, for the planes and for guards that are added later.
    budget: float
    #: For each frame, rows of x, y and output.
    dots: Sequence[NDArray[Any]] | None = None
    #: Counts err more when they are large, and are zero on an empty tray. Other targets may be any
    #: real numbers, and should be scaled to a spread of about 1.
    counts: bool = True
    conveyor: bool = False
    #: An error this small is as good as none.
    precision: float = 0.03

    def allowed(self, frame: Frame) -> float:
        """The instructions a pixel that are left for planes, on frames like this."""
        pixels, colour = frame.width * frame.height, formats.has_colour(frame.format)
        guards = 0 if self.conveyor else _GUARDS_A_PIXEL[colour] + _GUARDS_A_FRAME / pixels
        return self.budget - guards

    def sample(self, indices: Indices) -> "Problem":
        """Only these frames, held in memory."""
        frames = [self.frames[index] for index in indices.tolist()]
        dots = self.dots and [self.dots[index] for index in indices.tolist()]
        return replace(self, frames=frames, truth=self.truth[indices], dots=dots)


class Solution(NamedTuple):
    planes: list[Plane]
    meters: list[Meter]
    weights: Floats  # (outputs, planes, 25)
    area_weights: Floats  # (outputs,), for each pixel of the frame
    #: (frames, outputs): predictions by models whose planes and weights were found without them.
    held_out: Floats
    counts: NDArray[np.int32]  # (frames, planes, 25)
    pixels: Indices  # (frames,)
    widest: int
    #: Of the planes alone. `gauge` measures a finished model.
    instructions: float
    gauge: Gauge
