"""From real weights to 16-bit ones, without moving the predictions.

Mask counts are nearly collinear, so rounding each weight by itself moves a prediction by tenths of
a count. The same collinearity is the cure: one step up in one weight and one down in another is a
much finer step than either. Such combinations are rounded one at a time, and those still unrounded
absorb each error.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from hlac.training import tuning
from hlac.training.arrays import Floats, Indices
from hlac.training.lattice import nearest, reduce_basis
from hlac_spec.design import Output
from hlac_spec.errors import HlacError
from hlac_spec.limits import MAX_PLANE_SHIFT

#: A measurement may be huge, so its shift may be negative, down to this. A count's may not.
LOWEST_SHIFT = -60

_LARGEST_SHIFT = 60
_SHIFT_OF_NO_WEIGHTS = 30
_LARGEST_WEIGHT = 2**15 - 1
_LARGEST_AREA_WEIGHT = 2**31 - 1


def quantise(
    weights: ArrayLike,
    features: ArrayLike,
    area_weight: float = 0.0,
    pixels: ArrayLike = 0,
    *,
    tolerance: float = tuning.COUNT_ROUNDING,
    lowest_shift: int = 0,
) -> Output:
    """The output that best keeps `weights . features + area_weight * pixels` on these samples.

    `weights` is (planes, 25) and `features` is (samples, planes, 25). The search ends once no
    prediction moves by more than `tolerance`. An area weight of zero, and the weights of a plane
    that has only zeros, stay exactly zero.
    """
    real = np.asarray(weights, float)
    per_plane = real.shape[1]
    shift, plane_shifts = _shifts(real, area_weight, lowest_shift)

    # From here on the weights are one vector, with the area's last, as if of one more plane.
    plane_of = np.arange(real.size + 1) // per_plane
    steps = 2.0 ** (np.append(plane_shifts, 0)[plane_of] - shift)
    exact = np.append(real, area_weight) / steps
    largest = np.append(np.full(real.size, _LARGEST_WEIGHT), _LARGEST_AREA_WEIGHT)
    free = np.append(real.any(axis=1), area_weight != 0)[plane_of]
    counts = np.asarray(features, float).reshape(-1, real.size)
    effects = np.column_stack([counts, np.broadcast_to(pixels, len(counts))]) * steps

    def worst_error(whole: Floats) -> float:
        return float(np.abs(effects @ (whole - exact)).max())

    best = np.rint(exact)
    for penalty in tuning.ROUNDING_PENALTIES:
        if worst_error(best) <= tolerance:
            break
        whole = np.zeros_like(exact)
        whole[free] = _round_with_feedback(
            exact[free], effects[:, free] / tolerance, plane_of[free], penalty
        )
        if (np.abs(whole) <= largest).all():
            best = min(best, whole, key=worst_error)
    rows = best[:-1].astype(int).reshape(real.shape).tolist()
    return Output([tuple(row) for row in rows], plane_shifts, shift, area_weight=int(best[-1]))


def real_weights(output: Output) -> Floats:
    """What an output's whole weights stand for, shaped (planes, 25)."""
    exponents = np.array(output.plane_shifts)[:, None] - output.shift
    return np.asarray(np.array(output.weights) * 2.0**exponents)


def quantise_closely(
    weights: ArrayLike,
    features: ArrayLike,
    area_weights: Sequence[float],
    pixels: ArrayLike,
    units: Sequence[float],
    lowest_shift: int = 0,
) -> tuple[list[Output], int]:
    """An output for each of `weights`, and how many times the model must list its planes.

    Unregularised weights can be so large that no 16-bit ones come within a twentieth of a unit.
    The planes are then listed twice, and the second weights hold what the first left over.
    """
    real = np.asarray(weights, float)
    counts = np.asarray(features)

    def quantise_all(weights: Floats, counts: Floats) -> list[Output]:
        return [
            quantise(
                weights[output],
                counts,
                area_weights[output],
                pixels,
                tolerance=tuning.PAPER_ROUNDING * unit,
                lowest_shift=lowest_shift,
            )
            for output, unit in enumerate(units)
        ]

    outputs = quantise_all(real, counts)
    rounded = np.array([real_weights(output) for output in outputs])
    close_enough = True
    for index, output in enumerate(outputs):
        area_error = output.area_weight * 2.0**-output.shift - area_weights[index]
        errors = np.tensordot(counts, rounded[index] - real[index]) + area_error * np.array(pixels)
        if np.abs(errors).max() > tuning.PAPER_WORST_ROUNDING * units[index]:
            close_enough = False
    if close_enough:
        return outputs, 1
    with_remainders = np.concatenate([rounded, real - rounded], axis=1)
    return quantise_all(with_remainders, np.tile(counts, (1, 2, 1))), 2


def _finest_shift(largest: float, limit: int) -> int:
    """The greatest shift at which a weight of `largest` stays under `limit`."""
    step = max(largest / (tuning.WEIGHT_HEADROOM * limit), 2.0**-_LARGEST_SHIFT)
    return int(np.floor(-np.log2(step)))


def _shifts(weights: Floats, area_weight: float, lowest: int) -> tuple[int, list[int]]:
    """The output's shift and each plane's: the finest steps in which all the weights still fit."""
    if not (np.isfinite(weights).all() and np.isfinite(area_weight)):
        raise HlacError("the fit failed: its weights are not finite")
    wanted = [_finest_shift(np.abs(row).max(), _LARGEST_WEIGHT) for row in weights]
    used = [shift for shift, row in zip(wanted, weights, strict=True) if row.any()]
    used = used or [_SHIFT_OF_NO_WEIGHTS]
    # The area's weight multiplies a large number, so it takes all the fineness there is.
    shift = min(
        _LARGEST_SHIFT if area_weight else max(used),
        min(used) + MAX_PLANE_SHIFT,
        _finest_shift(abs(area_weight), _LARGEST_AREA_WEIGHT),
    )
    if shift < lowest:
        raise HlacError("the labels are too large for 16-bit weights; use a larger unit")
    return shift, [max(0, shift - own) for own in wanted]


def _round_with_feedback(
    exact: Floats, effects: Floats, plane_of: Indices, penalty: float
) -> Floats:
    """Whole numbers near `exact` that keep `effects @ exact`, with a `penalty` on each step."""
    basis = np.vstack([effects / np.sqrt(len(effects)), penalty * np.eye(len(exact))])
    combinations = np.zeros((len(exact), len(exact)))
    for plane in np.unique(plane_of):
        own = np.flatnonzero(plane_of == plane)
        combinations[np.ix_(own, own)] = reduce_basis(basis[:, own])
    finest_first = np.argsort(np.linalg.norm(basis @ combinations, axis=0), kind="stable")
    combinations = combinations[:, finest_first]
    start = np.rint(exact)
    remainder = np.linalg.solve(combinations, exact - start).astype(float)
    return start + combinations @ nearest(basis @ combinations, remainder)
