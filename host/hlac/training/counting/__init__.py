"""The default trainer for counting. `docs/counting.md` describes the method."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hlac.engine.cost import DEFAULT_BUDGET
from hlac.frames import Frame
from hlac.progress import Progress, silent
from hlac.training.arrays import spread_out
from hlac.training.counting.advice import advise
from hlac.training.counting.problem import Problem
from hlac.training.counting.search import search
from hlac.training.guards import add_guards
from hlac.training.quantise import quantise
from hlac.training.verdict import Verdict
from hlac_spec import model
from hlac_spec.design import Design

# Fixed costs dominate a tiny frame, so by default it may cost as much as one of this many pixels.
_TINY_FRAME = 64 * 64


def train_counter(
    frames: Sequence[Frame],
    targets: ArrayLike,
    names: Sequence[str],
    *,
    dots: Sequence[NDArray[Any]] | None = None,
    budget: float | None = None,
    conveyor: bool = False,
    progress: Progress = silent,
) -> tuple[Design, Verdict]:
    """A counter for each column of `targets`, within `budget` Cortex-M4 instructions a pixel.

    `dots` gives each frame's objects as rows of x, y and output. A `conveyor` model has no meters,
    guards or area term, and its planes are blank on an empty belt.
    """
    truth = np.asarray(targets, float).reshape(len(frames), -1)
    pixels = min(frames[k].width * frames[k].height for k in spread_out(len(frames), 8).tolist())
    budget = budget or DEFAULT_BUDGET * max(1, _TINY_FRAME / pixels)
    problem = Problem(frames, truth, budget, dots, conveyor=conveyor)
    found = search(problem, progress)
    outputs = [
        quantise(weights, found.counts, area_weight, found.pixels)
        for weights, area_weight in zip(found.weights, found.area_weights, strict=True)
    ]
    flags = model.CONVEYOR if conveyor else 0
    width, fmt = found.widest, frames[0].format
    design = Design(model.COUNT, names, found.planes, outputs, width, 0, fmt, flags, found.meters)
    if not conveyor:
        design = add_guards(design, frames)
    instructions = found.instructions if conveyor else found.gauge.of(design)

    held_out = np.floor(found.held_out + 0.5).clip(0)
    errors = np.abs(held_out - truth).mean(axis=0)
    baselines = np.abs(truth - truth.mean(axis=0)).mean(axis=0)
    exact = float((held_out == truth).all(axis=1).mean())
    advice = advise(problem, errors, baselines)
    return design, Verdict(
        errors.tolist(), baselines.tolist(), exact, held_out, instructions, advice
    )
