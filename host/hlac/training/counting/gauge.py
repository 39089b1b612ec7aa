"""Measuring a model's mean cost on the emulated core, without running every frame there."""

from collections.abc import Sequence

import numpy as np

from hlac.engine import cost
from hlac.engine.features import FeatureExtractor
from hlac.frames import Frame
from hlac.training.arrays import spread_out
from hlac.training.counting.features import Indices
from hlac_spec.design import Design, Output, encode
from hlac_spec.model import COUNT

_ESTIMATED_FRAMES = 200
_EMULATED_PIXELS, _MOST_EMULATED = 1 << 17, 4


class Gauge:
    """A few typical frames are emulated; estimates say how far they are from the mean of all."""

    def __init__(
        self,
        counter: FeatureExtractor,
        frames: Sequence[Frame],
        counts: Indices,
        widths: Indices,
        heights: Indices,
    ) -> None:
        self._counter, views = counter, (counter.planes, counter.meters, frames[0].format)
        some = spread_out(len(frames), _ESTIMATED_FRAMES)
        estimates = np.array(
            [cost.estimate(*views, widths[k], heights[k], counts[k]) for k in some]
        )
        how_many = int(np.clip(_EMULATED_PIXELS // (widths * heights).mean(), 1, _MOST_EMULATED))
        ranks = ((np.arange(how_many) + 0.5) * len(some) / how_many).astype(int)
        typical = np.argsort(estimates, kind="stable")[ranks]
        self._frames = [frames[index] for index in some[typical].tolist()]
        self._to_mean = float(estimates.mean() / (estimates[typical].mean() or 1)) or 1.0

    def of(self, design: Design) -> float:
        """Cortex-M4 instructions a pixel of a model that has these planes."""
        return self._to_mean * cost.measure(encode(design), self._frames)

    def of_planes(self) -> float:
        planes, meters, frames = self._counter.planes, self._counter.meters, self._frames
        blank = Output([[0] * 25] * len(planes), [0] * len(planes), 0)
        width, fmt = max(frame.width for frame in frames), frames[0].format
        return self.of(Design(COUNT, ["blank"], planes, [blank], width, format=fmt, meters=meters))
