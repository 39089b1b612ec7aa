"""From real weights to 16-bit ones, without moving the predictions.

Mask counts are nearly collinear, so rounding each weight by itself moves a prediction by tenths of
a count. The same collinearity is the cure: one step up in one weight and one down in another is a
much finer step than either. Such combinations are rounded one at a time, and those still unrounded
absorb each error.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hlac.training.arrays import Floats
from hlac.training.lattice import nearest, reduce_basis
from hlac_spec.design import Output
from hlac_spec.errors import HlacError
from hlac_spec.limits import MAX_PLANE_SHIFT

_LARGEST_WEIGHT = 32767
_LARGEST_AREA_WEIGHT = 2**31 - 1
_LARGEST_SHIFT = 60
_HEADROOM = 0.98  # of the range, so that feedback has room to move the largest weight
# What moving a weight by one step costs, as a share of the tolerance. Holding weights near their
# real values keeps the predictions for other pictures, so the first that is good enough is taken.
_HOLDS = (3e-2, 3e-3, 3e-4, 3e-5)


def quantise(
    weights: ArrayLike,
    features: ArrayLike,
    area_weight: float = 0.0,
    pixels: ArrayLike = 0,
    *,
    tolerance: float = 0.02,
    lowest_shift: int = 0,
) -> Output:
    """The output that best keeps `weights . features + area_weight * pixels` on these samples.

    `weights` is (planes, 25) and `features` is (samples, planes, 25). The search ends once no
    prediction moves by more than `tolerance`. A measurement may have a `lowest_shift` of -60.
    An area weight of zero, and the weights of a plane that has only zeros, stay exactly zero.
    """
    real = np.asarray(weights, float)
    counts = np.asarray(features, float).reshape(-1, real.size)
    shift, plane_shifts = _shifts(real, area_weight, lowest_shift)
    steps = 2.0 ** (np.append(np.repeat(plane_shifts, real.shape[1]), 0) - shift)
    exact = np.append(real, area_weight) / steps
    limits = np.append(np.full(real.size, _LARGEST_WEIGHT), _LARGEST_AREA_WEIGHT)
    effects = np.column_stack([counts, np.broadcast_to(pixels, len(counts))]) * steps
    planes = np.arange(len(exact)) // real.shape[1]
    free = np.append(real.any(axis=1), area_weight != 0)[planes]

    def moved(whole: Floats) -> float:
        return float(np.abs(effects @ (whole - exact)).max())

    best = np.rint(exact)
    for hold in _HOLDS:
        if moved(best) <= tolerance:
            break
        whole = np.zeros_like(exact)
        whole[free] = _round_with_feedback(
            exact[free], effects[:, free] / tolerance, planes[free], hold
        )
        if (np.abs(whole) <= limits).all():
            best = min(best, whole, key=moved)
    rows = best[:-1].astype(int).reshape(real.shape).tolist()
    return Output([tuple(row) for row in rows], plane_shifts, shift, int(best[-1]))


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
    outputs, twice, close = [], np.tile(features, (1, 2, 1)), True
    for real, area, unit in zip(np.asarray(weights, float), area_weights, units, strict=True):
        rounded = partial(quantise, tolerance=0.002 * unit, lowest_shift=lowest_shift)
        output = rounded(real, features, area, pixels)
        coarse = np.ldexp(output.weights, np.array(output.plane_shifts)[:, None] - output.shift)
        area_error = (output.area_weight * 2.0**-output.shift - area) * np.asarray(pixels)
        moved = np.tensordot(np.asarray(features), coarse - real) + area_error
        close &= bool(np.abs(moved).max() <= 0.05 * unit)
        outputs.append((output, partial(rounded, [*coarse, *(real - coarse)], twice, area, pixels)))
    return [output if close else again() for output, again in outputs], 2 - close


def _shifts(weights: Floats, area_weight: float, lowest: int) -> tuple[int, list[int]]:
    """The finest steps in which every plane's weights, and the area's, still fit."""

    def finest(largest: float, limit: int) -> int:
        fraction = max(largest / (_HEADROOM * limit), 2.0**-_LARGEST_SHIFT)
        return int(np.floor(-np.log2(fraction)))

    if not (np.isfinite(weights).all() and np.isfinite(area_weight)):
        raise HlacError("the fit failed: its weights are not finite")
    wanted = [finest(np.abs(row).max(), _LARGEST_WEIGHT) for row in weights]
    used = [shift for shift, row in zip(wanted, weights, strict=True) if row.any()] or [30]
    # The area's weight multiplies a large number, so it takes all the fineness there is.
    shift = min(
        _LARGEST_SHIFT if area_weight else max(used),
        min(used) + MAX_PLANE_SHIFT,
        finest(abs(area_weight), _LARGEST_AREA_WEIGHT),
    )
    if shift < lowest:
        raise HlacError("the labels are too large for 16-bit weights; use a larger unit")
    return shift, [max(0, shift - plane) for plane in wanted]


def _round_with_feedback(
    exact: Floats, effects: Floats, planes: NDArray[np.int64], hold: float
) -> Floats:
    """Whole numbers near `exact` that keep `effects @ exact`. `planes` says whose each one is."""
    basis = np.vstack([effects / np.sqrt(len(effects)), hold * np.eye(len(exact))])
    change = np.zeros((len(exact), len(exact)))
    for plane in np.unique(planes):
        own = np.flatnonzero(planes == plane)
        change[np.ix_(own, own)] = reduce_basis(basis[:, own])
    change = change[:, np.argsort(np.linalg.norm(basis @ change, axis=0), kind="stable")]
    start = np.rint(exact)
    rest = np.linalg.solve(change, exact - start).astype(float)
    return start + change @ nearest(basis @ change, rest)
