"""Otsu and Kurita's recipe as written: Otsu's level, the plain 25 counts and least squares."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hlac.engine import cost
from hlac.engine.features import FeatureExtractor
from hlac.frames import Frame, to_image
from hlac.training.arrays import Floats
from hlac.training.guards import add_guards
from hlac.training.quantise import quantise_closely
from hlac.training.verdict import Verdict
from hlac_spec import model
from hlac_spec.design import Design
from hlac_spec.planes import (
    HIGH,
    LOW,
    LUMA,
    MEDIAN,
    OTSU,
    ROUGHNESS,
    SPLIT,
    Level,
    Meter,
    Plane,
    plain_plane,
)

METERS = (Meter(LUMA, 1, 8, SPLIT),)
_FOLDS = 20


class PlainCounts(NamedTuple):
    """The paper's features of some frames, and a design that still needs its outputs."""

    counts: Floats
    pixels: Floats
    design: Design
    instructions_per_pixel: float


def _otsu_plane(frames: Sequence[Frame]) -> Plane:
    """The objects: what lies on the other side of Otsu's level from the frames' rims.

    On an almost empty frame Otsu's method splits the noise. So the level keeps a least distance
    from the ground's tone, a fifth under that of any training frame on which the method works.
    """
    counter, rows, bright_rims = FeatureExtractor([plain_plane()], METERS), [], []
    for frame in frames:
        rows.append(counter.stats(frame) / 16)
        image = to_image(frame)
        rim = np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])
        grey = rim if rim.ndim == 1 else rim @ np.array(LUMA[:3]) / 256
        bright_rims.append((grey >= rows[-1][OTSU]).mean())
    dark, stats = int(np.mean(bright_rims) > 0.5), np.array(rows).T
    ground = HIGH if dark else LOW
    works = np.abs(stats[OTSU] - stats[MEDIAN]) > stats[ROUGHNESS] / 2
    least = int(0.8 * min(np.abs(stats[OTSU] - stats[ground])[works], default=0))
    level = Level(0, ((OTSU, 256),), ground, -least if dark else least)
    return plain_plane()._replace(dark=dark, level=level)


def plain_counts(frames: Sequence[Frame], task: int, names: Sequence[str]) -> PlainCounts:
    planes, fmt = [_otsu_plane(frames)], frames[0].format
    counter, rows, sizes = FeatureExtractor(planes, METERS), [], []
    for frame in frames:
        rows.append(counter.counts(frame)[0])
        sizes.append((frame.width, frame.height))
    features = np.array(rows, float)
    width, height = np.mean(sizes, axis=0).round().astype(int).tolist()
    return PlainCounts(
        features,
        np.prod(sizes, axis=1, dtype=float),
        Design(task, names, planes, (), max(sizes)[0], format=fmt, meters=METERS),
        cost.estimate(planes, METERS, fmt, width, height, [features.mean(axis=0)]),
    )


def _least_squares(features: Floats, targets: Floats) -> Floats:
    """`R_xx^-1 R_xz`; where R_xx is singular, the smallest weights that fit."""
    return np.asarray(np.linalg.lstsq(features, targets, rcond=1e-11)[0], float)


def _held_out(features: Floats, targets: Floats) -> Floats:
    folds = np.arange(len(targets)) % _FOLDS
    predictions = np.zeros_like(targets)
    for out in folds == np.unique(folds)[:, None]:
        predictions[out] = features[out] @ _least_squares(features[~out], targets[~out])
    return predictions


def _fit(counts: Floats, pixels: Floats, target: Floats) -> tuple[Floats, float, Floats]:
    """One output's weights, its weight for the area scanned, and its held-out predictions.

    The paper's model has no constant, though its count of holes needs one. An output gets one,
    in proportion to the area, only if that halves its held-out error.
    """
    extended = np.column_stack([counts, pixels])
    plain, constant = _held_out(counts, target), _held_out(extended, target)
    noise = 1e-7 * np.abs(target).mean()
    if np.abs(constant - target).mean() + noise < np.abs(plain - target).mean() / 2:
        weights = _least_squares(extended, target)
        return weights[:-1], float(weights[-1]), constant
    return _least_squares(counts, target), 0.0, plain


def train_paper_regression(
    frames: Sequence[Frame], targets: ArrayLike, names: Sequence[str], task: int
) -> tuple[Design, Verdict]:
    """Multiple regression (section 4.2), for the `task` COUNT or MEASURE."""
    truth = np.asarray(targets, float).reshape(len(frames), -1)
    counts, pixels, design, instructions = plain_counts(frames, task, names)
    counting = task == model.COUNT
    weights, areas, columns = zip(*(_fit(counts, pixels, y) for y in truth.T), strict=True)
    units = [1.0 if counting else float(np.abs(y).mean() or 1) / 1000 for y in truth.T]
    fits = np.array(weights)[:, None], counts[:, None], areas, pixels
    outputs, copies = quantise_closely(*fits, units, 0 if counting else -60)
    design = replace(design, planes=[*design.planes] * copies)
    size = frames[0].width, frames[0].height
    again = cost.counting_cost(design.planes[0], counts.mean(axis=0), *size) / (size[0] * size[1])
    instructions += (copies - 1) * float(again)
    held_out: NDArray[np.float64] = np.column_stack(columns)
    if counting:
        held_out = np.floor(held_out + 0.5).clip(0)
    return add_guards(replace(design, outputs=outputs), frames), Verdict(
        np.abs(held_out - truth).mean(axis=0).tolist(),
        np.abs(truth - truth.mean(axis=0)).mean(axis=0).tolist(),
        float((held_out == truth).all(axis=1).mean()) if counting else None,
        held_out,
        instructions,
    )
