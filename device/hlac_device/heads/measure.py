"""Measurements: accumulators as real numbers."""

from hlac_device.heads.weights import NumericHead

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


class Head(NumericHead):
    def outputs(self, raw: "Sequence[int]") -> "dict[str, float]":
        values = {}
        for name, value, shift in zip(self.names, raw, self.shifts):
            values[name] = value * 2.0**-shift
        return values
