"""What the user could do to get a better counter, by either method."""

import numpy as np

from hlac.task import Task
from hlac.training import tuning, validation
from hlac.training.arrays import Floats
from hlac.training.examples import Examples


def counting_advice(examples: Examples, held_out: Floats) -> list[str]:
    """Given each picture's counts by a model made without it."""
    errors = validation.summarise(Task.COUNT, examples.values, held_out)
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
