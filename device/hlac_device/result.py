"""What a counter, measurer or classifier made of one frame."""

from hlac_device import layout
from hlac_spec.model import CLASSIFY, COUNT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array
    from collections.abc import Sequence
    from typing import Any

    from hlac_spec.model import ModelFile


class Outline:
    """What a reader still needs of a `ModelFile` once its state is planned."""

    def __init__(self, model: "ModelFile") -> None:
        self.data, self.task, self.flags = model.data, model.task, model.flags
        self.names, self.shifts = model.names, model.shifts
        self.plane_count, self.output_count = len(model.planes), model.output_count


def accumulators(words: "Sequence[int]", first: int, count: int) -> "list[int]":
    """Join the low and high words of `count` accumulators that start at word `first`."""
    return [words[i + 1] << 32 | words[i] & 0xFFFFFFFF for i in range(first, first + 2 * count, 2)]


def named_outputs(model: "ModelFile | Outline", raw: "Sequence[int]") -> "dict[str, Any]":
    """Whole counts, rounded half up and never negative, or measurements."""
    outputs: dict[str, Any] = {}
    for name, value, shift in zip(model.names, raw, model.shifts):
        if model.task == COUNT:
            outputs[name] = max(0, (value + (1 << shift >> 1)) >> shift)
        else:
            outputs[name] = value * 2.0**-shift
    return outputs


class Result:
    """`outputs` (name -> number), or `label` and `margin`; and `unfamiliar`, `raw`, `features`."""

    def __init__(self, model: Outline, state: "array[int]") -> None:
        self._model = model
        self._words = state[state[layout.COUNTS] >> 2 : state[layout.STATS] >> 2]
        self.unfamiliar = bool(state[layout.UNFAMILIAR])
        classified = model.task == CLASSIFY
        self.label = model.names[state[layout.WINNER]] if classified else None
        self.margin = state[layout.MARGIN] if classified else None
        self.outputs = {} if classified else named_outputs(model, self.raw)

    @property
    def raw(self) -> "list[int]":
        return accumulators(self._words, 25 * self._model.plane_count, self._model.output_count)

    @property
    def features(self) -> "list[list[int]]":
        return [list(self._words[25 * p : 25 * p + 25]) for p in range(self._model.plane_count)]

    def report(self, full: bool = False) -> "dict[str, Any]":
        """The result as JSON values. A `full` one adds each plane's counts."""
        report: dict[str, Any] = {"outputs": self.outputs}
        if self.label is not None:
            report = {"label": self.label, "margin": self.margin}
        report["raw"] = self.raw
        report["unfamiliar"] = self.unfamiliar
        if full:
            report["features"] = self.features
        return report

    def __repr__(self) -> str:
        return "Result(%r)" % self.report()
