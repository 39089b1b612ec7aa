"""The default trainer for measurements: real-valued outputs in the user's own units.

It is the counter's search without the rounding. An output that simply is the area on one side of a
grey level, in any unit, is recognised first and comes out exact.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hlac.engine import cost
from hlac.engine.features import FeatureExtractor
from hlac.frames import Frame, to_frame, to_image
from hlac.progress import Progress, silent
from hlac.training.arrays import Floats, spread_out
from hlac.training.counting.problem import Problem
from hlac.training.counting.search import search
from hlac.training.guards import add_guards
from hlac.training.quantise import quantise
from hlac.training.recognition.budget import default_budget
from hlac.training.verdict import Verdict
from hlac_spec import formats, model
from hlac_spec.design import Design, Output
from hlac_spec.planes import Plane, plain_plane

# Both are shares of an output's standard deviation. Labels rounded to six digits count as exact.
_EXACT, _PRECISION = 1e-5, 1e-3
_SURVEYED = 24
_LEAST_LEFT = 1 / 3  # of the budget, for guards and for the outputs that are not areas
_ENOUGH_PICTURES = 40


class _Areas(NamedTuple):
    """The outputs that are one plane's area, and the size of a pixel in each one's unit."""

    plane: Plane
    factors: dict[int, float]
    areas: Floats
    instructions: float


def _proportions(areas: Floats, truth: Floats) -> tuple[Floats, Floats]:
    """For each column of `areas` and of `truth`: the factor between them, and whether it holds."""
    factors = areas.T @ truth / np.maximum((areas**2).sum(axis=0), 1)[:, None]
    misses = np.abs(areas[..., None] * factors - truth[:, None]).max(axis=0)
    return factors, misses < _EXACT * truth.std(axis=0)


def _exact_areas(frames: Sequence[Frame], truth: Floats) -> _Areas | None:
    surveyed = spread_out(len(frames), _SURVEYED).tolist()
    greys = (to_frame(to_image(frames[index]), formats.GREY).rows for index in surveyed)
    below = np.array([np.bincount(grey.ravel(), minlength=256).cumsum() for grey in greys], float)
    sides = np.hstack([below[:, -1:] - below, below])
    explained = _proportions(sides, truth[surveyed])[1].sum(axis=1)
    if not explained.any():
        return None
    # The middle of the levels that tie is the furthest from the tones on either side.
    tied = np.flatnonzero(explained == explained.max())
    dark, last_below = divmod(int(tied[len(tied) // 2]), 256)
    plane = plain_plane(last_below + 1)._replace(dark=dark)
    counter, first = FeatureExtractor([plane]), frames[0]
    counts = np.array([counter.counts(frame)[0] for frame in frames], float)
    (factors,), (holds,) = _proportions(counts[:, :1], truth)
    size = first.format, first.width, first.height
    instructions = cost.estimate([plane], (), *size, [counts.mean(axis=0)])
    found = {output: float(factors[output]) for output in np.flatnonzero(holds).tolist()}
    return _Areas(plane, found, counts[:, 0], instructions) if found else None


def _area_output(factor: float, planes: int) -> Output:
    """`factor` times the last plane's area. One 16-bit weight holds it to 1 part in 32,000."""
    weights = np.zeros((planes, 25))
    weights[-1, 0] = factor
    return quantise(weights, np.zeros((1, planes, 25)), lowest_shift=-60)


def _advice(errors: Floats, baselines: Floats, names: Sequence[str], pictures: int) -> list[str]:
    advice = []
    for name, error, baseline in zip(names, errors, baselines, strict=True):
        if not baseline:
            advice.append(f"Every picture has the same {name}. Add some with more and with less.")
        elif error > 0.7 * baseline:
            advice.append(
                f"For {name}, this model is little better than guessing. Check the labels. It can "
                "only learn what adds up over the picture, as area, length and mass do."
            )
    if pictures < _ENOUGH_PICTURES and (errors > 0.2 * baselines)[baselines > 0].any():
        advice.append(f"Add pictures: {_ENOUGH_PICTURES} or more, across the whole range.")
    return advice


def train_measurer(
    frames: Sequence[Frame],
    targets: ArrayLike,
    names: Sequence[str],
    *,
    budget: float | None = None,
    progress: Progress = silent,
) -> tuple[Design, Verdict]:
    """A measurer for each column of `targets`, within `budget` Cortex-M4 instructions a pixel."""
    truth = np.asarray(targets, float).reshape(len(frames), -1)
    budget = budget or default_budget(max(frame.width * frame.height for frame in frames))
    varies = np.ptp(truth, axis=0) > 0
    units = np.where(varies, truth.std(axis=0), np.abs(truth[0]) + (truth[0] == 0))
    exact = _exact_areas(frames, truth)
    if exact and exact.instructions > budget * (1 - _LEAST_LEFT):
        exact = None
    planes, instructions = ([exact.plane], exact.instructions) if exact else ([], 0.0)
    others = [k for k in range(len(names)) if not (exact and k in exact.factors)]
    outputs, meters, held_out = {}, [], np.zeros_like(truth)

    if others:
        scaled = truth[:, others] / units[others]
        problem = Problem(frames, scaled, budget - instructions, counts=False, precision=_PRECISION)
        found = search(problem, progress)
        counts = np.pad(found.counts, ((0, 0), (0, len(planes)), (0, 0)))
        for k, weights, area_weight in zip(others, found.weights, found.area_weights, strict=True):
            padded, unit = np.pad(weights, ((0, len(planes)), (0, 0))), units[k]
            fit = unit * padded, counts, unit * area_weight, found.pixels
            outputs[k] = quantise(*fit, tolerance=unit * _PRECISION / 4, lowest_shift=-60)
        held_out[:, others] = found.held_out * units[others]
        planes, meters = found.planes + planes, found.meters
        instructions += found.instructions
    if exact:
        for k, factor in exact.factors.items():
            outputs[k] = output = _area_output(factor, len(planes))
            step = 2.0 ** (output.plane_shifts[-1] - output.shift)
            held_out[:, k] = exact.areas * output.weights[-1][0] * step

    width, fmt = max(frame.width for frame in frames), frames[0].format
    ordered = [outputs[k] for k in range(len(names))]
    design = Design(model.MEASURE, names, planes, ordered, width, 0, fmt, 0, meters)
    errors = np.abs(held_out - truth).mean(axis=0)
    baselines = np.abs(truth - truth.mean(axis=0)).mean(axis=0) * varies
    advice = _advice(errors, baselines, names, len(truth))
    verdict = Verdict(errors.tolist(), baselines.tolist(), None, held_out, instructions, advice)
    return add_guards(design, frames), verdict
