"""What a classifier may spend, and what a set of planes would cost it."""

from collections.abc import Mapping, Sequence

import numpy as np

from hlac.engine import cost
from hlac.training.arrays import Floats
from hlac.training.counting.candidates import with_own_meters
from hlac.training.recognition.candidates import meters_for
from hlac.training.recognition.styles import LEAST_AXES
from hlac_spec import limits
from hlac_spec.planes import Plane

#: On smaller frames the fixed costs of rows and of the decision outweigh those of the pixels, and
#: any model is quick. By default they may spend what a frame of this many pixels may.
SMALL_FRAME = 160 * 120
#: Weights and class means beyond this many bytes are cut, least useful axes first.
TABLE_BYTES = 32_000
# A meter takes the finest step that keeps to these samples and this share of the budget.
_METER_STEPS, _METER_SAMPLES, _METER_SHARE = (1, 2, 4, 8, 16), 10_000, 0.1
_FEWEST_AXES = 12  # are kept whatever the size, which only hundreds of classes can reach
# Cortex-M4 instructions for a plane's logarithms, for a weight, and for a class mean's coordinate.
_LOGARITHMS, _WEIGHT, _COORDINATE = 3500, 12, 9
_SCAN_MARGIN = 1.08  # the estimate runs low at long displacements, which classifiers favour
_GUARDS, _GUARDS_PIXEL = 11_000, 0.7  # allowed for the guards and their meters, which come later


def default_budget(pixels: float) -> float:
    return cost.DEFAULT_BUDGET * max(1, SMALL_FRAME / pixels)


def decision_cost(planes: int, axes: int, classes: int, pixels: float) -> float:
    """The instructions a pixel for everything but the planes."""
    tables = axes * (25 * planes * _WEIGHT + classes * _COORDINATE)
    return (planes * _LOGARITHMS + tables + _GUARDS) / pixels + _GUARDS_PIXEL


class Budget:
    """In Cortex-M4 instructions a pixel, on a frame of the training frames' mean area."""

    def __init__(
        self,
        limit: float | None,
        sizes: Floats,
        fmt: int,
        classes: int,
        dimensions: int | None,
    ) -> None:
        self.pixels = float(sizes.prod(axis=1).mean())
        self.limit = limit or default_budget(self.pixels)
        height = round(sizes[:, 1].mean())
        self._frame = fmt, round(self.pixels / height), height
        self.meters = meters_for(
            fmt, next(filter(self._meter_fits, _METER_STEPS), _METER_STEPS[-1])
        )
        self._classes, self._dimensions = classes, dimensions
        self._typical: dict[Plane, Floats] = {}
        self._known: dict[frozenset[Plane], float] = {}

    def _meter_fits(self, step: int) -> bool:
        price = cost.estimate([], meters_for(self._frame[0], step)[:1], *self._frame, [])
        return self.pixels / step**2 <= _METER_SAMPLES and price <= _METER_SHARE * self.limit

    def learn(self, typical: Mapping[Plane, Floats]) -> None:
        """Note some planes' mean counts, on which the cost of counting them depends."""
        self._typical |= typical
        self._known.clear()

    def axes(self, planes: int) -> int:
        """The most axes that a model with this many planes may have."""
        fitting = max(_FEWEST_AXES, TABLE_BYTES // (10 + 51 * planes + 2 * self._classes))
        wanted = min(fitting, max(self._classes - 1, LEAST_AXES))
        return min(self._dimensions or wanted, 25 * planes, limits.MAX_OUTPUTS)

    def cost(self, planes: Sequence[Plane]) -> float:
        """Planes not yet measured are taken to be empty, which is their least cost."""
        key = frozenset(planes)
        if key not in self._known:
            counts = [self._typical.get(plane, np.zeros(25)).tolist() for plane in planes]
            scan = cost.estimate(*with_own_meters(planes, self.meters), *self._frame, counts)
            decision = decision_cost(
                len(planes), self.axes(len(planes)), self._classes, self.pixels
            )
            self._known[key] = _SCAN_MARGIN * scan + decision
        return self._known[key]
