"""What a set of planes costs, and what one more would add."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from hlac.engine import cost
from hlac.frames import Frame
from hlac.training.arrays import Floats
from hlac.training.counting.candidates import with_own_meters
from hlac.training.counting.features import FRAME_AREA, Pool
from hlac_spec.planes import NO_STAT, STATS_PER_METER, Level, Plane, plain_plane

#: The columns of a price.
INSTRUCTIONS, STATE_BYTES, METERS, PLANES = range(4)
_STATE_WIDTH = 320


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
        stranger = plain_plane()._replace(displacement=2)
        others = [s if s.channel == chosen.channel else stranger for s in self._sources]
        apart = self._idle(chosen) + [self._idle(other) for other in others]
        return np.asarray(apart - [self._idle(chosen, other) for other in others])
