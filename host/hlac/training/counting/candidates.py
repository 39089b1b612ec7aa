"""The planes worth trying for one channel and polarity."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hlac.engine import cost
from hlac.engine.features import FeatureExtractor
from hlac.frames import Frame
from hlac.training.counting.channels import candidate_channels
from hlac_spec import formats
from hlac_spec.planes import (
    HIGH,
    LOW,
    MEDIAN,
    NO_STAT,
    OTSU,
    RANKS,
    SPLIT,
    STATS_PER_METER,
    Channel,
    Level,
    Meter,
    Plane,
    fixed_level,
    follows_frame,
    plain_plane,
)

_SHRINKS = 1, 2, 4, 8
# Levels, as shares of the way from the background to the objects.
_SHARES = 0.12, 0.2, 0.3, 0.42, 0.55, 0.7, 0.85, 1.0
_LOCAL_SHARES = 0.03, 0.06, 0.1, 0.16, 0.25, 0.4
_RADII = 1, 2, 4, 7
# (dilate, erode, displacement)
_SHAPINGS = (0, 0, 1), (0, 1, 1), (0, 2, 1), (0, 4, 1), (1, 0, 1), (1, 2, 1), (2, 4, 1), (0, 0, 2)
_LOCAL_SHAPINGS = (0, 0, 1), (0, 1, 1), (1, 0, 1), (1, 2, 1), (0, 0, 2)
_FINE_SHAPINGS = (0, 3, 1), (0, 6, 1)
_CLEAR_OF_NOISE = 10  # grey levels, for one pixel of one colour
_SAMPLING_SHARE = 0.35  # of the budget


class View(NamedTuple):
    """A channel and polarity, and how far objects stand out in it, in grey levels."""

    channel: Channel
    dark: int
    step: int
    first_stat: int
    background: float
    contrast: float
    faint_contrast: float
    span: float
    noise_gain: float

    @property
    def sign(self) -> int:
        return -1 if self.dark else 1


def survey(frames: Sequence[Frame], budget: float) -> tuple[list[View], list[Meter]]:
    """Every view of these frames, and the meters that their levels refer to."""
    pixels = min(frame.width * frame.height for frame in frames)
    step = 1 if pixels < 1 << 12 else 2 if pixels < 1 << 15 else 4 if budget >= 4 else 8
    meters = [Meter(channel, step, 9, SPLIT) for channel in candidate_channels(frames)]
    counter = FeatureExtractor([plain_plane()], meters)
    stats = np.array([counter.stats(frame) / 16 for frame in frames]).T
    views = []
    for index, (channel, *_) in enumerate(meters):
        first = index * STATS_PER_METER
        low, median, high = stats[[first + LOW, first + MEDIAN, first + HIGH]]
        step = _finest_step(channel, frames[0].format, budget)
        gain = math.hypot(*channel[:3]) / 256 if formats.has_colour(frames[0].format) else 1
        for dark, contrast in enumerate((high - median, median - low)):
            # Empty trays among the frames must not set the typical contrast.
            shown = contrast[contrast >= contrast.max() / 8]
            levels = np.median(median), np.median(shown), np.quantile(shown, 0.1)
            span = np.quantile(high - low, 0.25)
            views.append(View(channel, dark, step, first, *levels, span, gain))
    return views, meters


def _finest_step(channel: Channel, fmt: int, budget: float) -> int:
    """Mixing colours costs more than picking a byte, so such a channel reads fewer pixels."""
    for step in _SHRINKS:
        plane = plain_plane()._replace(channel=channel, step=step, shrink=step)
        price = cost.estimate([plane], (), fmt, 320, 240, [[0] * 25])
        if price <= _SAMPLING_SHARE * budget:
            break
    return step


def _noise_floor(view: View, shrink: int) -> float:
    return max(2, _CLEAR_OF_NOISE * view.noise_gain * view.step / shrink)


def _between(view: View, start: int, end: int, share: float, floor: float) -> Level:
    """`share` of the way from one statistic to another, and at least `floor` from the first."""
    start, end, gain = view.first_stat + start, view.first_stat + end, round(256 * share)
    terms = tuple(term for term in ((start, 256 - gain), (end, gain)) if term[1])
    return Level(0, terms, start, view.sign * round(floor))


def _levels(view: View, shrink: int, shares: Sequence[float]) -> Iterator[Level]:
    near, far = (HIGH, LOW) if view.dark else (LOW, HIGH)
    noise, median = _noise_floor(view, shrink), view.first_stat + MEDIAN
    for share in shares:
        floor = max(noise, share * view.faint_contrast / 2)
        yield _between(view, MEDIAN, far, share, floor)
        offset = view.sign * max(noise, share * view.contrast)
        yield fixed_level(round(view.background + offset))
        if view.channel.offset or view.background < view.contrast / 8:
            yield Level(round(offset), ((median, 256),), NO_STAT, 256 * view.dark)
        else:
            gain = round(256 + 256 * offset / max(view.background, 1))
            yield Level(0, ((median, gain),), median, view.sign * round(floor))
    if shares is _SHARES:
        for share in 0.6, 0.8, 1, 1.25:
            yield _between(view, MEDIAN, OTSU, share, max(noise, share * view.faint_contrast / 5))
    # Objects that fill half the frame take the median with them.
    yield _between(view, near, far, 0.5, max(2 * noise, view.span / 3))


def _local_levels(view: View, shrink: int, shares: Sequence[float]) -> Iterator[tuple[int, Level]]:
    """Whether the contrast is relative, and its level."""
    noise = _noise_floor(view, shrink)
    median, far = view.first_stat + MEDIAN, view.first_stat + (LOW if view.dark else HIGH)
    for share in shares:
        floor = 128 + view.sign * round(max(noise, share * view.faint_contrast / 2))
        gain = round(256 * share)
        yield 0, Level(128, ((median, -gain), (far, gain)), NO_STAT, floor)
        offset = max(noise, share * view.contrast)
        yield 0, fixed_level(128 + view.sign * round(offset))
        if not view.channel.offset:
            nearby = max(view.background + view.sign * 0.3 * view.contrast, 0) + 8
            yield 1, fixed_level(128 + view.sign * round(min(120, 128 * offset / nearby)))


def candidate_planes(view: View, *, conveyor: bool, coarse: bool = False) -> list[Plane]:
    """About 2,000 planes, or a `coarse` few that show whether the view is of use."""
    planes = []
    for shrink in _SHRINKS:
        if shrink < view.step:
            continue
        shapings = (
            _SHAPINGS[: 1 + (shrink > 1)] if coarse else _SHAPINGS + _FINE_SHAPINGS * (shrink <= 2)
        )
        sources = [
            (0, 0, level, shapings)
            for level in _levels(view, shrink, _SHARES[1:-1:2] if coarse else _SHARES)
        ]
        sources += [
            (radius, relative, level, _LOCAL_SHAPINGS[: 2 if coarse else None])
            for radius in ((3,) if coarse else _RADII) * (shrink > 1)
            for relative, level in _local_levels(view, shrink, _LOCAL_SHARES[coarse :: 1 + coarse])
        ]
        planes += [
            Plane(view.channel, view.step, shrink, radius, relative, view.dark, *shaping, level)
            for radius, relative, level, shapings in sources
            for shaping in shapings
            if not (conveyor and follows_frame(level))
        ]
    return list(dict.fromkeys(planes))


def with_own_meters(
    planes: Sequence[Plane], meters: Sequence[Meter]
) -> tuple[list[Plane], list[Meter]]:
    """The planes renumbered to refer only to the meters they use, each no deeper than needed."""
    used = {stat for plane in planes for stat, _ in plane.level.terms}
    used |= {plane.level.floor_stat for plane in planes} - {NO_STAT}
    kept = sorted({stat // STATS_PER_METER for stat in used})
    renumber = {
        stat: kept.index(stat // STATS_PER_METER) * STATS_PER_METER + stat % STATS_PER_METER
        for stat in used
    }

    def moved(level: Level) -> Level:
        terms = tuple((renumber[stat], gain) for stat, gain in level.terms)
        return level._replace(terms=terms, floor_stat=renumber.get(level.floor_stat, NO_STAT))

    depths = [SPLIT if index * STATS_PER_METER + OTSU in used else RANKS for index in kept]
    return (
        [plane._replace(level=moved(plane.level)) for plane in planes],
        [meters[index]._replace(depth=depth) for index, depth in zip(kept, depths, strict=True)],
    )
