"""What a model may cost, and what it does cost, in Cortex-M4 instructions a pixel."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hlac.engine import cost
from hlac.engine.features import FeatureExtractor
from hlac.frames import Frame
from hlac.training import tuning
from hlac.training.arrays import Indices, spread_out
from hlac.training.examples import Examples
from hlac_spec import formats
from hlac_spec.design import Design, Output, encode
from hlac_spec.model import COUNT


def default_budget(examples: Examples) -> float:
    """Fixed costs dominate a small frame, so it may cost as much as a larger one."""
    a_frame = tuning.DEFAULT_INSTRUCTIONS_A_FRAME / float(examples.pixels.mean())
    return max(tuning.DEFAULT_INSTRUCTIONS_A_PIXEL, a_frame)


def guards_cost(pixel_format: int, pixels: float) -> float:
    """What a search leaves for the guards and their meters, which are added after it."""
    if formats.has_colour(pixel_format):
        return tuning.GUARDS_COST_A_COLOUR_PIXEL + tuning.GUARDS_COST_A_FRAME / pixels
    return tuning.GUARDS_COST_A_GREY_PIXEL + tuning.GUARDS_COST_A_FRAME / pixels


class Gauge:
    """A few typical frames are emulated; estimates say how far they are from the mean of all."""

    def __init__(
        self, extractor: FeatureExtractor, frames: Sequence[Frame], counts: Indices, sizes: Indices
    ) -> None:
        self._extractor = extractor
        views = extractor.planes, extractor.meters, frames[0].format
        some = spread_out(len(frames), tuning.ESTIMATED_FRAMES)
        estimates = np.array(
            [cost.estimate(*views, sizes[k, 0], sizes[k, 1], counts[k]) for k in some]
        )
        fitting = tuning.EMULATED_PIXELS // sizes.prod(axis=1).mean()
        how_many = int(np.clip(fitting, 1, tuning.MOST_EMULATED_FRAMES))
        ranks = ((np.arange(how_many) + 0.5) * len(some) / how_many).astype(int)
        typical = np.argsort(estimates, kind="stable")[ranks]
        self._frames = [frames[index] for index in some[typical].tolist()]
        self._to_mean = float(estimates.mean() / (estimates[typical].mean() or 1)) or 1.0

    def of(self, design: Design) -> float:
        """Cortex-M4 instructions a pixel of a model that has these planes."""
        return self._to_mean * cost.measure(encode(replace(design, roi=None)), self._frames)

    def of_planes(self) -> float:
        planes, meters, frames = self._extractor.planes, self._extractor.meters, self._frames
        blank = Output([[0] * 25] * len(planes), [0] * len(planes), 0)
        width, fmt = max(frame.width for frame in frames), frames[0].format
        return self.of(Design(COUNT, ["blank"], planes, [blank], width, format=fmt, meters=meters))
