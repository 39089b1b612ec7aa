"""Plain advice for a counter that is not good enough."""

import numpy as np

from hlac.training.arrays import Floats
from hlac.training.counting.problem import Problem

_ENOUGH_TO_JUDGE, _ENOUGH_PICTURES = 15, 40
_CROWD = 10  # objects in a picture


def advise(problem: Problem, errors: Floats, baselines: Floats) -> list[str]:
    """`errors` and `baselines` are the mean absolute errors of the model and of guessing."""
    means = problem.truth.mean(axis=0)
    if not baselines.any():
        return ["Every picture has the same count. Add pictures with more and with fewer objects."]
    useless = (baselines > 0) & (errors > 0.7 * baselines)
    rough = errors > np.maximum(0.1 * means, 0.25)
    if not (useless | rough).any():
        few = len(problem.truth) < _ENOUGH_TO_JUDGE
        return ["With so few pictures the expected error is a rough guide. Add more."] * few
    advice = []
    if useless.any():
        advice.append("This model is little better than guessing. Check the labels first.")
    if len(problem.truth) < _ENOUGH_PICTURES:
        advice.append(f"Add pictures: {_ENOUGH_PICTURES} or more, from few objects to many.")
    if problem.dots is None and means.sum() >= _CROWD:
        advice.append("Mark each object's centre in dots.csv: dots teach more than totals.")
    advice.append(
        "Make the objects stand out, with a backlight or a plain, contrasting background."
    )
    advice.append("Keep the camera at a fixed distance, and leave clutter out with --roi.")
    return advice
