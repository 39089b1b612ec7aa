"""The head that counts: each output is a weighted sum of mask counts, rounded to a whole number."""

from typing import Any

from hlac_spec.design import Design
from hlac_spec.heads.weights import accumulate, check_outputs, pack_outputs, unpack_outputs
from hlac_spec.model import CONVEYOR, ModelFile, require

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hlac_spec.oracle.frame import Scene


class Records:
    def __init__(self, model: ModelFile) -> None:
        require(model.flags in (0, CONVEYOR), "flags")
        require(not model.class_count, "class count")
        self.shifts = check_outputs(model, 0)
        self.name_count = model.output_count


def pack(design: Design) -> bytes:
    return pack_outputs(design)


def unpack(model: ModelFile) -> dict[str, Any]:
    return {"outputs": unpack_outputs(model)}


def whole_count(raw: int, shift: int) -> int:
    """Round half up, and never below zero."""
    return max(0, (raw + (1 << shift >> 1)) >> shift)


def answer(design: Design, scene: "Scene") -> dict[str, Any]:
    raw = [accumulate(output, scene.counts, scene.area) for output in design.outputs]
    counts = [whole_count(value, output.shift) for value, output in zip(raw, design.outputs)]
    return {"outputs": dict(zip(design.names, counts)), "raw": raw}
