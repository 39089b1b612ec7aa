"""A whole model on a whole frame."""

from typing import Any

from hlac_spec import model
from hlac_spec.design import Design
from hlac_spec.oracle import decision
from hlac_spec.oracle.levels import meter_stats
from hlac_spec.oracle.pixels import Ints
from hlac_spec.oracle.views import Bits, count_masks, plane_bits


def region(design: Design, pixels: Ints) -> Ints:
    """The part of the frame that the model looks at. To the model, it is the whole frame."""
    if design.roi is None:
        return pixels
    left, top, width, height = design.roi
    return pixels[top : top + height, left : left + width]


def look(design: Design, pixels: Ints, fmt: int) -> tuple[list[int], list[Bits]]:
    """The statistics of a region, and the model's planes of it."""
    stats = [stat for meter in design.meters for stat in meter_stats(pixels, fmt, meter)]
    return stats, [plane_bits(pixels, fmt, plane, stats) for plane in design.planes]


def read(design: Design, pixels: Ints, fmt: int) -> dict[str, Any]:
    """The full report that the runtime must give for this frame."""
    pixels = region(design, pixels)
    area = pixels.shape[0] * pixels.shape[1]
    stats, views = look(design, pixels, fmt)
    counts = [count_masks(bits, plane.displacement) for bits, plane in zip(views, design.planes)]
    logarithmic = design.flags & model.LOGARITHMIC
    features = [decision.logarithmic(x) for x in counts] if logarithmic else counts
    raw = [decision.accumulate(output, features, area) for output in design.outputs]
    signals = decision.signals(stats, design.planes, counts, area)
    unfamiliar = not all(decision.passes(guard, signals) for guard in design.guards)

    answer: dict[str, Any]
    if design.task == model.CLASSIFY:
        distances = decision.class_distances(design, raw)
        nearest, second = sorted(distances)[:2]
        winner = distances.index(nearest)
        unfamiliar |= nearest > design.classes[winner].reach
        answer = {"label": design.names[winner], "margin": second - nearest}
    else:
        values = [
            decision.whole_count(r, out.shift)
            if design.task == model.COUNT
            else r * 2.0**-out.shift
            for r, out in zip(raw, design.outputs)
        ]
        answer = {"outputs": dict(zip(design.names, values))}
    return {**answer, "raw": raw, "unfamiliar": unfamiliar, "features": counts}
