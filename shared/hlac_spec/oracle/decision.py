"""From counts to an answer, in exact integers."""

from collections.abc import Sequence

from hlac_spec.design import Design, Output
from hlac_spec.limits import MAX_COORDINATE, MAX_DISTANCE
from hlac_spec.planes import Guard, Plane

Counts = Sequence[Sequence[int]]


def log2(value: int) -> int:
    """1024 times the binary logarithm of a positive integer, by squaring a 15-bit mantissa."""
    result = value.bit_length() - 1
    mantissa = value << 14 >> result
    for _ in range(10):
        mantissa = mantissa * mantissa >> 14
        carry = mantissa >> 15
        result, mantissa = 2 * result + carry, mantissa >> carry
    return result


def logarithmic(counts: Sequence[int]) -> list[int]:
    """The logarithm of the area, then of the number of pixels at which each other mask fails."""
    return [log2(1 + counts[0])] + [log2(1 + counts[0] - count) for count in counts[1:]]


def accumulate(output: Output, features: Counts, pixels: int) -> int:
    return output.area_weight * pixels + sum(
        sum(w * x for w, x in zip(weights, plane)) << shift
        for weights, shift, plane in zip(output.weights, output.plane_shifts, features)
    )


def whole_count(raw: int, shift: int) -> int:
    """Round half up, and never below zero."""
    return max(0, (raw + (1 << shift >> 1)) >> shift)


def class_distances(design: Design, raw: Sequence[int]) -> list[int]:
    """The squared distance to each class mean."""

    def clamp(value: int) -> int:
        return min(max(value, -MAX_COORDINATE), MAX_COORDINATE)

    point = [clamp((r >> out.shift) - out.centre) for r, out in zip(raw, design.outputs)]
    return [
        min(MAX_DISTANCE, sum((p - clamp(m)) ** 2 for p, m in zip(point, mean.point)))
        for mean in design.classes
    ]


def signals(
    stats: Sequence[int], planes: Sequence[Plane], counts: Counts, pixels: int
) -> list[int]:
    """What guards look at: the logarithm of each statistic, then three densities of each plane.

    The densities are of foreground, edges and convex corners. The floors under all of them keep
    dark frames and almost empty planes from swinging widely.
    """
    result = [log2(stat + 16) for stat in stats]
    for plane, x in zip(planes, counts):
        area = pixels // plane.shrink**2
        for amount in x[0], 2 * x[0] - x[1] - x[3], x[0] - x[1] - x[3] + x[23]:
            result.append(log2(amount + (area >> 10) + 1) - log2(area + 1))
    return result


def guard_value(terms: Sequence[tuple[int, int]], values: Sequence[int]) -> int:
    return sum(gain * values[signal] for signal, gain in terms) >> 6


def passes(guard: Guard, values: Sequence[int]) -> bool:
    return bool(guard.low <= guard_value(guard.terms, values) <= guard.high)
