"""From a floating-point discriminant to the model file's integer tables."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hlac.training.arrays import Floats
from hlac.training.quantise import quantise
from hlac.training.recognition.discriminant import Discriminant, Labels
from hlac_spec.design import ClassMean, Design, Output
from hlac_spec.limits import MAX_COORDINATE, MAX_DISTANCE

# Integer steps to one standard deviation within a class, unless the classes lie too far apart.
_STEPS = 512
_TOLERATED_STEPS = 4
_MOST_SAMPLES = 1000


class Recogniser(NamedTuple):
    """A classifier in floating point."""

    design: Design  # with no outputs or classes yet
    discriminant: Discriminant
    features: Floats  # of the training pictures, as the kernel computes them
    held_out: Labels  # each picture's class by a model made without it
    reaches: Floats  # for each class, the squared distance past which a frame is unfamiliar
    instructions: float  # a pixel


def _outputs(axes: Floats, centred: Floats) -> tuple[list[Output], Floats]:
    """An output for each column of `axes`, and the columns as rounded."""
    planes = len(axes) // 25
    samples = centred[:: -(-len(centred) // _MOST_SAMPLES)].reshape(-1, planes, 25)
    outputs = [quantise(axis.reshape(planes, 25), samples, tolerance=1) for axis in axes.T]
    steps = [2.0 ** (np.array(out.plane_shifts)[:, None] - out.shift) for out in outputs]
    rounded = [(out.weights * step).ravel() for out, step in zip(outputs, steps, strict=True)]
    return outputs, np.column_stack(rounded)


def _area_on_one_axis(axes: Floats, centred: Floats) -> Floats:
    """A matrix that turns and shrinks the space, so that large objects lose less to rounding.

    Every count is close to the area, so half a step in the sum of a plane's weights costs far more
    than the other weights can make up. After the turn, that sum is zero on all axes but the first
    (for the second plane, all but two). After the shrink, it is a whole number of steps there too.
    """
    sums = axes.reshape(-1, 25, axes.shape[1]).sum(axis=1)
    turn = np.linalg.qr(sums.T, mode="complete")[0]
    (first,), _ = _outputs(axes @ turn[:, :1], centred)
    steps = abs(sums[0] @ turn[:, 0]) * 2.0 ** (first.shift - first.plane_shifts[0])
    return np.asarray(turn * (np.floor(steps) / steps if steps >= 1 else 1))


def integer_design(recogniser: Recogniser) -> Design:
    """The model that decides as `recogniser` does.

    One scale serves every axis, because distances mix them. The notes record it as `deviation`.
    """
    design, (centre, axes, means), features, _, reaches, _ = recogniser
    centred = features - centre
    room = 0.75 * MAX_COORDINATE / max(np.linalg.norm(centred @ axes, axis=1).max(), 1)
    change = min(_STEPS, room, np.sqrt(MAX_DISTANCE / 2 / reaches.max())) * np.eye(axes.shape[1])
    outputs, rounded = _outputs(axes @ change, centred)
    if np.abs(centred @ (rounded - axes @ change)).max() > _TOLERATED_STEPS:
        change = change @ _area_on_one_axis(axes @ change, centred)
        outputs, rounded = _outputs(axes @ change, centred)
    # The kernel's shift rounds down, by half a step on average.
    centres = np.rint(centre @ rounded - 0.5).astype(int).tolist()
    points = np.rint(means @ change).astype(int).tolist()
    scale = float(np.linalg.norm(change[0]))
    limits = np.ceil(reaches * scale**2).astype(int).tolist()
    return replace(
        design,
        notes={"deviation": round(scale, 1)},
        outputs=[replace(out, centre=c) for out, c in zip(outputs, centres, strict=True)],
        classes=[ClassMean(tuple(p), reach) for p, reach in zip(points, limits, strict=True)],
    )
