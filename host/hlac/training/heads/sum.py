"""The count as a weighted sum of the planes' mask counts. `docs/counting.md` has the method."""

from dataclasses import replace

import numpy as np

from hlac.progress import Progress
from hlac.training import tuning, validation
from hlac.training.arrays import Floats
from hlac.training.examples import Examples
from hlac.training.heads.interface import Fit
from hlac.training.quantise import quantise
from hlac.training.regression.problem import Problem
from hlac.training.regression.search import Solution, search


def fit(examples: Examples, budget: float, progress: Progress) -> Fit:
    """A conveyor's model has no meters or area term, and its planes are blank on an empty belt."""
    problem = Problem(
        frames=examples.frames,
        truth=examples.values,
        budget=budget,
        precision=tuning.COUNT_PRECISION,
        dots=examples.dots,
        conveyor=examples.conveyor,
    )
    return _as_fit(examples, search(problem, progress))


def _as_fit(examples: Examples, solution: Solution) -> Fit:
    outputs = [
        quantise(weights, solution.counts, area_weight, examples.pixels)
        for weights, area_weight in zip(solution.weights, solution.area_weights, strict=True)
    ]
    design = replace(
        examples.blank_design, planes=solution.planes, meters=solution.meters, outputs=outputs
    )
    held_out = validation.whole_counts(solution.held_out)

    def cheaper(share: float) -> Fit:
        return _as_fit(examples, solution.cheaper(share))

    return Fit(design, held_out, _advice(examples, held_out), cheaper)


def _advice(examples: Examples, held_out: Floats) -> list[str]:
    errors = validation.summarise("count", examples.values, held_out)
    if not errors.baseline.any():
        return ["Every picture has the same count. Add pictures with more and with fewer objects."]
    pictures = len(examples.frames)
    mean_counts = examples.values.mean(axis=0)
    useless = (errors.baseline > 0) & (errors.mean > tuning.USELESS_ERROR * errors.baseline)
    tolerated = np.maximum(tuning.ROUGH_RELATIVE_ERROR * mean_counts, tuning.ROUGH_ERROR)
    if not useless.any() and (errors.mean <= tolerated).all():
        if pictures < tuning.PICTURES_TO_JUDGE:
            return ["With so few pictures the expected error is a rough guide. Add more."]
        return []

    advice = []
    if useless.any():
        advice.append("This model is little better than guessing. Check the labels first.")
    if pictures < tuning.ENOUGH_PICTURES:
        advice.append(f"Add pictures: {tuning.ENOUGH_PICTURES} or more, from few objects to many.")
    if examples.dots is None and mean_counts.sum() >= tuning.CROWD:
        advice.append("Mark each object's centre in dots.csv: dots teach more than totals.")
    advice.append(
        "Make the objects stand out, with a backlight or a plain, contrasting background."
    )
    advice.append("Keep the camera at a fixed distance, and leave clutter out with --roi.")
    return advice
