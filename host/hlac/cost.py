"""What a model costs: memory exactly, instructions by estimate or on an emulated core."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from hlac_device import stages
from hlac_device.plan import Plan
from hlac_spec import formats
from hlac_spec.planes import Meter, Plane

if TYPE_CHECKING:
    from hlac.frames import Frame

# Cortex-M4 instructions for each (row, pixel) that a stage gives out.
_STAGE = {
    stages.HALVE: (130, 6.0),
    stages.CONTRAST: (170, 15.0),
    stages.THRESHOLD: (90, 1.0),
    stages.DILATE: (90, 0.6),
    stages.ERODE: (90, 0.6),
    stages.COUNT: (70, 0.2),
}
_SAMPLE_ROW = 90
_MIXED_SAMPLE = {formats.MONO: 10.0, formats.RGB888: 10.0, formats.GREY: 8.0}
_BOUNDARY_PIXEL, _DENSE_WORD, _FOLD = 24.0, 350.0, 4000


def state_bytes(planes: Sequence[Plane], meters: Sequence[Meter], fmt: int, width: int) -> int:
    """The kernel's state for frames of this width, without the 8 bytes that each output adds."""
    return Plan(planes, meters, fmt, width).size


def _sample(fmt: int, sampler: Sequence[int], step: int) -> float:
    if sampler[4] < 0 or fmt == formats.MONO:
        return _MIXED_SAMPLE.get(fmt, 20.0)
    return 0.0 if fmt == formats.GREY and step == 1 else 2.6


def counting_cost(plane: Plane, counts: Sequence[float], width: int, height: int) -> float:
    """The instructions a frame that depend on a plane's contents, from its 25 counts."""
    words = (width // plane.shrink + 31) // 32 * (height // plane.shrink)
    edges = 2 * counts[0] - counts[1] - counts[3]
    if plane.displacement > 1:
        return _DENSE_WORD * min(words, counts[0] / 32 + edges / (2 * plane.displacement))
    return _FOLD + min(_DENSE_WORD * words, _BOUNDARY_PIXEL * 2 * edges + counts[0] * 1.5)


def estimate(
    planes: Sequence[Plane],
    meters: Sequence[Meter],
    fmt: int,
    width: int,
    height: int,
    counts: Iterable[Sequence[float]],
) -> float:
    """Cortex-M4 instructions an input pixel, given each plane's mean counts on frames this size.

    Shared stages are charged once. `measure` gives the exact figure.
    """
    total = sum(counting_cost(p, x, width, height) for p, x in zip(planes, counts, strict=True))
    for stage in stages.tree(planes, fmt):
        kind, shift = stage.key[:2]
        row, pixel = _STAGE.get(kind) or (_SAMPLE_ROW, _sample(fmt, stage.key[2], 1 << shift))
        total += (height >> shift) * (row + pixel * (width >> shift))
    for meter in meters:
        pixel = _sample(fmt, stages.sampler(fmt, meter.channel), 2) + (8 if meter.depth else 3)
        total += height / meter.step * (140 + pixel * width / meter.step) + 8000 * meter.depth
    return total / (width * height)


def measure(model: bytes, frames: Iterable[Frame], core: str = "cortex-m4") -> float:
    """The kernel's mean instructions an input pixel on an emulated core; a few million a second."""
    from hlac.targets.cores import CoreTarget

    target = CoreTarget(core)
    costs = [target.run(model, f, True)["instructions"] / (f.width * f.height) for f in frames]
    return float(sum(costs) / len(costs))
