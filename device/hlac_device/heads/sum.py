"""Counts: accumulators rounded half up, and never negative."""

from hlac_device.heads.weights import NumericHead

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


class Head(NumericHead):
    def outputs(self, raw: "Sequence[int]") -> "dict[str, int]":
        counts = {}
        for name, value, shift in zip(self.names, raw, self.shifts):
            counts[name] = max(0, (value + (1 << shift >> 1)) >> shift)
        return counts
