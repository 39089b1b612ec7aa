"""What the linear heads share: outputs that are weighted sums of each plane's 25 features."""

from collections.abc import Sequence
from struct import calcsize, pack, unpack_from

from hlac_spec import limits
from hlac_spec.design import Design, Output
from hlac_spec.model import CONVEYOR, ModelFile, require

# Kernels read these records in place, so their sizes and offsets are given too, in bytes.
OUTPUT = "<hii"  # shift, area weight, centre; a WEIGHTS record for each plane follows
OUTPUT_SHIFT = 0
OUTPUT_AREA_WEIGHT = calcsize("<h")
OUTPUT_CENTRE = calcsize("<hi")
OUTPUT_BYTES = calcsize(OUTPUT)

WEIGHTS = "<B25h"  # the plane's shift, then a weight for each mask
WEIGHTS_SHIFT = 0
WEIGHTS_VALUES = calcsize("<B")
WEIGHTS_BYTES = calcsize(WEIGHTS)


def check_outputs(model: ModelFile, least_shift: int) -> "tuple[int, ...]":
    """Pass over the outputs' records, and return their shifts."""
    require(0 < model.output_count <= limits.MAX_OUTPUTS, "output count")
    shifts = []
    for _ in range(model.output_count):
        shift, area_weight, _ = model.take(OUTPUT)
        require(least_shift <= shift <= limits.MAX_OUTPUT_SHIFT, "output shift")
        require(not (area_weight and model.flags & CONVEYOR), "conveyor model")
        for _ in model.planes:
            require(model.data[model.skip(WEIGHTS_BYTES)] <= limits.MAX_PLANE_SHIFT, "shift")
        shifts.append(shift)
    return tuple(shifts)


def pack_outputs(design: Design) -> bytes:
    records = []
    for output in design.outputs:
        records.append(pack(OUTPUT, output.shift, output.area_weight, output.centre))
        for shift, weights in zip(output.plane_shifts, output.weights, strict=True):
            records.append(pack(WEIGHTS, shift, *weights))
    return b"".join(records)


def unpack_outputs(model: ModelFile) -> list[Output]:
    outputs = []
    at = model.head_at
    for _ in range(model.output_count):
        shift, area_weight, centre = unpack_from(OUTPUT, model.data, at)
        at += OUTPUT_BYTES
        weights, plane_shifts = [], []
        for _ in model.planes:
            record = unpack_from(WEIGHTS, model.data, at)
            at += WEIGHTS_BYTES
            plane_shifts.append(record[0])
            weights.append(record[1:])
        outputs.append(Output(weights, plane_shifts, shift, area_weight, centre))
    return outputs


def accumulate(output: Output, features: Sequence[Sequence[int]], pixels: int) -> int:
    return output.area_weight * pixels + sum(
        sum(w * x for w, x in zip(weights, plane)) << shift
        for weights, shift, plane in zip(output.weights, output.plane_shifts, features)
    )
