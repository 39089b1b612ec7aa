"""From a floating-point discriminant to the model file's integer tables."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hlac.training.quantise import quantise
from hlac.training.recognition.discriminant import Discriminant, Floats
from hlac_spec.design import ClassMean, Design, Output
from hlac_spec.limits import MAX_COORDINATE, MAX_DISTANCE

#: Integer steps to one standard deviation within a class, unless the classes lie too far apart.
STEPS = 64


class Recogniser(NamedTuple):
    """A classifier in floating point."""

    design: Design  # with no outputs or classes yet
    discriminant: Discriminant
    features: Floats  # of the training pictures, as the kernel computes them
    held_out: Floats  # each picture's squared distances to the classes, by a model made without it
    instructions: float  # a pixel


def integer_design(recogniser: Recogniser, reaches: Floats) -> Design:
    """The model that decides as `recogniser` does. `reaches` are squared distances, one a class.

    One scale serves every axis, because distances mix them.
    """
    design, discriminant, features = recogniser[:3]
    points = discriminant.project(features)
    room = 0.75 * MAX_COORDINATE / max(np.abs(points).max(), 1)
    scale = min(STEPS, room, np.sqrt(MAX_DISTANCE / 2 / reaches.max()))
    planes = features.shape[1] // 25
    centred = (features - discriminant.centre).reshape(-1, planes, 25)
    outputs = []
    for axis in scale * discriminant.axes.T:
        output = quantise(axis.reshape(planes, 25), centred, tolerance=0.5)
        weights = np.array(output.weights) * 2.0 ** np.array(output.plane_shifts)[:, None]
        # The kernel's shift rounds down, by half a step on average.
        centre = round(weights.ravel() @ discriminant.centre / 2**output.shift - 0.5)
        outputs.append(Output(output.weights, output.plane_shifts, output.shift, 0, centre))
    means = np.rint(scale * discriminant.means).astype(int).tolist()
    limits = np.ceil(scale**2 * reaches).astype(int).tolist()
    classes = [ClassMean(tuple(m), reach) for m, reach in zip(means, limits, strict=True)]
    return replace(design, outputs=outputs, classes=classes)
