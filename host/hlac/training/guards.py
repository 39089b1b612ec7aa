"""Choosing the guards that flag a frame as unfamiliar.

Every candidate guard is given bounds wide enough for the training frames, for those frames at other
exposures, and for the empty tray. Of the candidates, those that reject most made-up foreign signals
are kept.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations
from struct import calcsize

import numpy as np

from hlac.engine.features import FeatureExtractor
from hlac.frames import Frame, to_frame
from hlac.training.arrays import Floats, spread_out
from hlac.training.empty_scenes import empty_scene, exposed, flat_scene
from hlac_spec import formats, limits
from hlac_spec.design import Design, encode
from hlac_spec.model import CLASSIFY
from hlac_spec.oracle.guards import signals
from hlac_spec.planes import (
    LUMA,
    ROUGHNESS,
    SIGNALS_PER_PLANE,
    STATS_PER_METER,
    SUMS,
    Channel,
    Guard,
    Meter,
)
from hlac_spec.records import GUARD

# As many guards as cost little beside the scan, and keep a small model within its size.
_FEWEST_GUARDS, _USUAL_GUARDS, _MOST_GUARDS, _PIXELS_A_GUARD = 8, 18, 36, 1700
_SMALL_MODEL_BYTES = 1000
_OCTAVE, _UNIT_GAIN = 1024, 64
_MOST_FRAMES, _MOST_ALTERED, _MOST_EMPTIED = 300, 48, 32
_GAINS = 0.8, 1.22
# Octaves by which a familiar frame's signal may stray past all that training saw: the six
# statistics, then any density. Extremes and densities have long tails.
_STAT_SLACK, _DENSITY_SLACK = (0.05, 0.28, 3.0, 0.05, 0.65, 0.65), 0.4
_CLASSIFIER_SLACK = 2  # one object's size and pose vary the statistics more than many objects'
_FOREIGN_SAMPLES, _FOREIGN_OCTAVES, _BLATANT_WORTH = 1500, 1.0, 200


def _some(frames: Sequence[Frame], most: int) -> Iterable[Frame]:
    return (frames[index] for index in spread_out(len(frames), most).tolist())


def _with_meters(design: Design, pixels: int) -> Design:
    """Fill the free slots with cheap meters of colour, brightness and texture."""
    coarse = 16 if pixels >= 1 << 16 else 8 if pixels >= 1 << 12 else 4
    wanted = [Meter(LUMA, coarse, 1, SUMS)]
    if formats.has_colour(design.format):
        wanted += [Meter(Channel(*rgb, 0), coarse, 1, SUMS) for rgb in ((256, 0, 0), (0, 0, 256))]
        measured = {meter.channel for meter in design.meters}
        wanted.sort(key=lambda meter: (meter.channel in measured, meter.channel == LUMA))
    elif all(meter.step > 4 for meter in design.meters):
        wanted.append(Meter(LUMA, 4, 1, SUMS))
    return replace(design, meters=[*design.meters, *wanted][: limits.MAX_METERS])


def _signals(design: Design, frames: Iterable[Frame]) -> Floats:
    counter, rows = FeatureExtractor(design.planes, design.meters), []
    for frame in frames:
        counts, stats = counter.counts_and_stats(frame)
        pixels = frame.width * frame.height
        rows.append(signals(design, stats.tolist(), counts.tolist(), pixels))
    return np.array(rows, np.float64)


def _candidates(familiar: Floats, live: Sequence[int]) -> Floats:
    """Gains, a row a guard: each signal, each ratio of two, and each less what others predict."""
    unit = np.eye(familiar.shape[1])
    rows = [unit[i] for i in live] + [unit[i] - unit[j] for i, j in combinations(live, 2)]
    covariance = np.cov(familiar.T, bias=True) + unit * (0.03 * _OCTAVE) ** 2
    for signal in live:
        residual, given = covariance, []
        for _ in range(min(2, len(live) - 1)):
            others = [other for other in live if other != signal and other not in given]
            best = others[np.argmax(residual[signal, others] ** 2 / residual[others, others])]
            residual = residual - np.outer(residual[best], residual[best]) / residual[best, best]
            given.append(best)
            slopes = np.linalg.solve(covariance[np.ix_(given, given)], covariance[given, signal])
            row = unit[signal] - slopes @ unit[given]
            rows.append(row / np.abs(row).max())
    return np.asarray(np.rint(np.array(rows) * _UNIT_GAIN))


def _blatant_frames(fmt: int, rng: np.random.Generator) -> Iterable[Frame]:
    """Blinded, lights off, lens covered, and a camera that gives only noise."""
    for low, high in (255, 255), (245, 255), (0, 0), (0, 6), (0, 255):
        yield to_frame(rng.integers(low, high, (192, 192), np.uint8, endpoint=True), fmt)
    yield to_frame(rng.integers(0, 256, (192, 192, 3), np.uint8), fmt)


def _foreign_signals(design: Design, seen: Floats, rng: np.random.Generator) -> Floats:
    """Familiar signals, with a few groups that move together in another scene moved at random."""
    signal, stats = np.arange(seen.shape[1]), STATS_PER_METER * len(design.meters)
    is_stat = signal < stats
    owner = np.where(is_stat, -1 - signal // STATS_PER_METER, (signal - stats) // SIGNALS_PER_PLANE)
    groups = [(is_stat, 0.2), (~is_stat, 0.16)]  # brightness, and how busy the scene is
    groups.append((is_stat & (signal % STATS_PER_METER == ROUGHNESS), 0.16))
    groups += [(owner == each, 0.09) for each in np.unique(owner)]
    groups += [(signal == each, 0.005) for each in signal]
    members, chances = map(np.array, zip(*groups, strict=True))
    shape = _FOREIGN_SAMPLES, len(groups)
    moves = rng.normal(0, _FOREIGN_OCTAVES * _OCTAVE, shape) * (rng.random(shape) < chances)
    return np.asarray(rng.choice(seen, _FOREIGN_SAMPLES) + np.rint(moves) @ members)


def _bounds(design: Design, gains: Floats, seen: Floats, familiar: Floats) -> tuple[Floats, Floats]:
    """Few frames show less of the true range, so they get wider bounds."""
    slack = [*_STAT_SLACK] * len(design.meters)
    slack += [_DENSITY_SLACK] * SIGNALS_PER_PLANE * len(design.planes)
    margin = _OCTAVE * np.linalg.norm(gains * slack, axis=1)
    margin += (seen @ gains.T).std(axis=0) * min(1.5, (20 / len(seen)) ** 3)
    margin *= _CLASSIFIER_SLACK if design.task == CLASSIFY else 1
    values = familiar @ gains.T
    low, high = np.floor(values.min(axis=0) - margin), np.ceil(values.max(axis=0) + margin)
    return low.clip(-32768, 32767), high.clip(-32768, 32767)


def _imagined_frames(
    design: Design, frames: Sequence[Frame], rng: np.random.Generator
) -> Iterable[Frame]:
    """To a classifier, an empty tray is foreign."""
    for frame in _some(frames, _MOST_ALTERED):
        yield from (exposed(frame, gain) for gain in _GAINS)
    if design.task != CLASSIFY:
        yield from (flat_scene(frame, rng) for frame in _some(frames, _MOST_FRAMES))
        yield from (empty_scene(frame, rng) for frame in _some(frames, _MOST_EMPTIED))


def without_spare_guards(design: Design) -> Design:
    """Drop the least useful guards of a finished design, if that makes it a small model."""
    room = (_SMALL_MODEL_BYTES - len(encode(replace(design, guards=())))) // calcsize(GUARD)
    return replace(
        design, guards=design.guards[: room if room >= _FEWEST_GUARDS else _USUAL_GUARDS]
    )


def add_guards(design: Design, frames: Sequence[Frame]) -> Design:
    """`design` with guards, most useful first, and any meters they need."""
    rng = np.random.default_rng(0)
    pixels = frames[0].width * frames[0].height
    design = _with_meters(design, pixels)
    seen = _signals(design, _some(frames, _MOST_FRAMES))
    familiar = np.vstack([seen, _signals(design, _imagined_frames(design, frames, rng))])
    blatant = _signals(design, _blatant_frames(design.format, rng))
    foreign = np.vstack([blatant, _foreign_signals(design, seen, rng)])

    live = np.flatnonzero(np.ptp(np.vstack([seen, blatant]), axis=0)).tolist()
    if design.task == CLASSIFY:  # the classes' reach already judges the planes
        live = [signal for signal in live if signal < STATS_PER_METER * len(design.meters)]
    gains = _candidates(familiar, live)
    low, high = _bounds(design, gains / _UNIT_GAIN, seen, familiar)
    values = foreign @ gains.T / _UNIT_GAIN
    rejects = ((values < low) | (values > high)).astype(np.float64)

    worth = np.where(np.arange(len(foreign)) < len(blatant), _BLATANT_WORTH, 1.0)
    guards = []
    for _ in range(min(max(_USUAL_GUARDS, pixels // _PIXELS_A_GUARD), _MOST_GUARDS, 3 * len(live))):
        best = int(np.argmax(worth @ rejects))
        terms = tuple((k, int(gains[best, k])) for k in np.flatnonzero(gains[best]).tolist())
        guards.append(Guard(terms, int(low[best]), int(high[best])))
        # What is already rejected keeps some worth, since real scenes differ from those made up.
        worth[rejects[:, best] > 0] /= 3
        rejects[:, best] = 0
    return replace(design, guards=guards)
