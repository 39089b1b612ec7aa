"""What a set of planes costs, and what one more would add."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from hlac import cost
from hlac.counts import Counter
from hlac.frames import Frame
from hlac.training.counting.candidates import with_own_meters
from hlac.training.counting.features import FRAME_AREA, Indices, Pool, spread_out
from hlac.training.ridge import Floats
from hlac_spec.design import Design, Output, encode
from hlac_spec.model import COUNT
from hlac_spec.planes import NO_STAT, STATS_PER_METER, Level, Plane

#: The columns of a price.
INSTRUCTIONS, STATE_BYTES, METERS, PLANES = range(4)
_STATE_WIDTH = 320
_ESTIMATED, _EMULATED_PIXELS = 200, 1 << 18


def _plain_level(plane: Plane) -> Plane:
    """A plane of the same price, and with the same meter."""
    terms = tuple((stat - stat % STATS_PER_METER, 1) for stat, _ in plane.level.terms[:1])
    return plane._replace(level=Level(0, terms, NO_STAT, 0))


class Prices:
    """Estimates for a pool's planes, on frames like `frame`."""

    def __init__(self, pool: Pool, frame: Frame) -> None:
        self._pool, self._frame = pool, (frame.format, frame.width, frame.height)
        self._idle = cache(self._idle_price)
        self._savings = cache(self._savings_beside)
        plain = [_plain_level(plane) for plane in pool.planes]
        sources = [plane._replace(dilate=0, erode=0, displacement=2, dark=0) for plane in plain]
        numbers = {source: number for number, source in enumerate(dict.fromkeys(sources))}
        self._sources, self._source_of = list(numbers), np.array([numbers[s] for s in sources])
        density = (pool.features[..., :2] / pool.features[..., FRAME_AREA:]).mean(axis=1)
        self._busy = np.zeros((len(plain), 4))
        self._busy[:, INSTRUCTIONS] = [
            self._counting(plane, *shares)
            for plane, shares in zip(plain, density.tolist(), strict=True)
        ]
        self._alone = self._busy + [self._idle(plane) for plane in plain]

    def total(self, chosen: Sequence[int]) -> Floats:
        if not chosen:
            return np.zeros(4)
        planes = (self._pool.planes[index] for index in chosen)
        return np.asarray(self._idle(*planes) + self._busy[list(chosen)].sum(axis=0))

    def added_to(self, chosen: Sequence[int]) -> Floats:
        """Roughly what each plane would add to `total(chosen)`, shaped (planes, 4)."""
        savings = np.zeros((len(self._sources), 4))
        for plane in chosen:
            savings = np.maximum(savings, self._savings(self._source_of[plane]))
        return np.asarray(self._alone - savings[self._source_of])

    def _counting(self, plane: Plane, foreground: float, edge: float) -> float:
        _, width, height = self._frame
        area, pairs = foreground * width * height, (foreground - edge) * width * height
        busy = cost.counting_cost(plane, [area, pairs, 0, pairs], width, height)
        return (busy - cost.counting_cost(plane, [0] * 4, width, height)) / (width * height)

    def _idle_price(self, *planes: Plane) -> Floats:
        """The price on a frame with nothing to count."""
        own, meters = with_own_meters(planes, self._pool.meters)
        instructions = cost.estimate(own, meters, *self._frame, [[0] * 4] * len(own))
        state = cost.state_bytes(own, meters, self._frame[0], _STATE_WIDTH)
        return np.array([instructions, state, len(meters), len(own)])

    def _savings_beside(self, number: int) -> Floats:
        """What each source shares with this one: its grey stages and its meter."""
        chosen = self._sources[number]._replace(dark=1)
        apart = self._idle(chosen) + [self._idle(source) for source in self._sources]
        return np.asarray(apart - [self._idle(chosen, source) for source in self._sources])


def measured_instructions(
    counter: Counter, frames: Sequence[Frame], counts: Indices, widths: Indices, heights: Indices
) -> float:
    """The mean instructions a pixel: the estimate, corrected on the emulated core by a few frames."""
    planes, meters, fmt = counter.planes, counter.meters, frames[0].format
    some = spread_out(len(frames), _ESTIMATED)
    estimates = np.array(
        [
            cost.estimate(planes, meters, fmt, int(widths[k]), int(heights[k]), counts[k])
            for k in some
        ]
    )
    how_many = int(np.clip(_EMULATED_PIXELS // (widths * heights).mean(), 1, 4))
    middles = ((np.arange(how_many) + 0.5) * len(some) / how_many).astype(int)
    emulated = np.argsort(estimates, kind="stable")[middles]
    blank = Output([[0] * 25] * len(planes), [0] * len(planes), 0)
    design = Design(COUNT, ["blank"], planes, [blank], int(widths.max()), format=fmt, meters=meters)
    measured = cost.measure(encode(design), [frames[k] for k in some[emulated].tolist()])
    return float(estimates.mean() * measured / estimates[emulated].mean())
