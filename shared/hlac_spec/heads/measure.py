"""The head that measures: each output is a weighted sum of mask counts, as a real number."""

from typing import Any

from hlac_spec import limits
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
        self.shifts = check_outputs(model, -limits.MAX_OUTPUT_SHIFT)
        self.name_count = model.output_count


def pack(design: Design) -> bytes:
    return pack_outputs(design)


def unpack(model: ModelFile) -> dict[str, Any]:
    return {"outputs": unpack_outputs(model)}


def answer(design: Design, scene: "Scene") -> dict[str, Any]:
    raw = [accumulate(output, scene.counts, scene.area) for output in design.outputs]
    values = [value * 2.0**-output.shift for value, output in zip(raw, design.outputs)]
    return {"outputs": dict(zip(design.names, values)), "raw": raw}
