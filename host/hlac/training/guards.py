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

from hlac.engine.features import extractor_of
from hlac.frames import Frame, to_frame
from hlac.training import augmentation, tuning
from hlac.training.arrays import Floats, Mask, some_of
from hlac.training.candidates import BLUE, RED
from hlac_spec import formats, limits
from hlac_spec.design import Design, encode
from hlac_spec.model import CLASSIFY
from hlac_spec.oracle.guards import signals
from hlac_spec.planes import (
    LUMA,
    MEAN,
    ROUGHNESS,
    SIGNALS_PER_PLANE,
    STATS_PER_METER,
    SUMS,
    Channel,
    Guard,
    Meter,
)
from hlac_spec.records import GUARD

_OCTAVE = 1024  # signals are logarithms, in these steps to a doubling
_UNIT_GAIN = 64  # a guard's gain of 1
_WHITE = 12 * _OCTAVE  # the signal of a mean of 255
_BOUND_RANGE = np.iinfo(np.int16)


def add_guards(design: Design, frames: Sequence[Frame]) -> Design:
    """`design` with guards, most useful first, and any meters they need."""
    rng = np.random.default_rng(0)
    pixels = frames[0].width * frames[0].height
    design = _with_guard_meters(design, pixels)
    seen = _signals(design, some_of(frames, tuning.GUARD_FRAMES))
    familiar = np.vstack([seen, _signals(design, _augmented_frames(design, frames, rng))])
    blatant = _signals(design, _blatant_frames(design.format, rng))
    foreign = np.vstack([blatant, _foreign_signals(design, seen, rng)])

    varying = np.flatnonzero(np.ptp(np.vstack([seen, blatant]), axis=0)).tolist()
    if design.task == CLASSIFY:  # the classes' reach already judges the planes
        varying = [signal for signal in varying if signal < STATS_PER_METER * len(design.meters)]
    gains = _candidate_gains(familiar, varying)
    low, high = _bounds(design, gains / _UNIT_GAIN, seen, familiar)
    values = foreign @ gains.T / _UNIT_GAIN
    rejects = (values < low) | (values > high)

    sample_weight = np.ones(len(foreign))
    sample_weight[: len(blatant)] = tuning.BLATANT_FRAME_WEIGHT
    affordable = max(tuning.USUAL_GUARDS, pixels // tuning.PIXELS_A_GUARD)
    count = min(affordable, tuning.MOST_GUARDS, tuning.GUARDS_A_SIGNAL * len(varying))
    guards = _washout_guards(design, seen) if augmentation.are_nearly_white(frames) else []
    for best in _greedy_cover(rejects, sample_weight, count - len(guards)):
        used = np.flatnonzero(gains[best]).tolist()
        terms = tuple((signal, int(gains[best, signal])) for signal in used)
        guards.append(Guard(terms, int(low[best]), int(high[best])))
    return replace(design, guards=guards)


def without_spare_guards(design: Design) -> Design:
    """Drop the least useful guards of a finished design, if that makes it a small model."""
    unguarded_bytes = len(encode(replace(design, guards=())))
    room = (tuning.SMALL_MODEL_BYTES - unguarded_bytes) // calcsize(GUARD)
    kept = room if room >= tuning.FEWEST_GUARDS else tuning.USUAL_GUARDS
    return replace(design, guards=design.guards[:kept])


def _washout_guards(design: Design, seen: Floats) -> list[Guard]:
    """A bound halfway from the brightest picture to white, since the usual margin passes white."""
    for index, meter in enumerate(design.meters):
        if not meter.channel.offset:
            mean = index * STATS_PER_METER + MEAN
            high = int(seen[:, mean].max() + _WHITE) // 2
            return [Guard(((mean, _UNIT_GAIN),), int(_BOUND_RANGE.min), high)]
    return []


def _with_guard_meters(design: Design, pixels: int) -> Design:
    """Fill the free slots with cheap meters of colour, brightness and texture."""
    step = next(step for least, step in tuning.GUARD_METER_STEPS if pixels >= least)

    def meter(channel: Channel, step: int) -> Meter:
        return Meter(channel, step, tail=1, depth=SUMS)

    wanted = [meter(LUMA, step)]
    if formats.has_colour(design.format):
        wanted += [meter(RED, step), meter(BLUE, step)]
        # There may not be room for all: channels with no meter yet go first, and colours next.
        metered = {own.channel for own in design.meters}
        wanted.sort(key=lambda new: (new.channel in metered, new.channel == LUMA))
    elif all(own.step > tuning.TEXTURE_METER_STEP for own in design.meters):
        wanted.append(meter(LUMA, tuning.TEXTURE_METER_STEP))
    return replace(design, meters=[*design.meters, *wanted][: limits.MAX_METERS])


def _signals(design: Design, frames: Iterable[Frame]) -> Floats:
    """Shaped (frames, signals): every meter's statistics, then every plane's densities."""
    extractor = extractor_of(design)
    rows = []
    for frame in frames:
        counts, stats = extractor.counts_and_stats(frame)
        pixels = frame.width * frame.height
        rows.append(signals(design, stats.tolist(), counts.tolist(), pixels))
    return np.array(rows, np.float64)


def _augmented_frames(
    design: Design, frames: Sequence[Frame], rng: np.random.Generator
) -> Iterable[Frame]:
    """Made-up frames that must pass. To a classifier, an empty tray is foreign."""
    for frame in some_of(frames, tuning.GUARD_EXPOSED_FRAMES):
        for gain in tuning.EXPOSURE_GAINS:
            yield augmentation.exposed(frame, gain)
    if design.task == CLASSIFY:
        return
    for frame in some_of(frames, tuning.GUARD_FLAT_TRAYS):
        yield augmentation.flat_tray(frame, rng, tuning.MOST_SENSOR_NOISE)
    for frame in some_of(frames, tuning.GUARD_SHADED_TRAYS):
        yield augmentation.shaded_tray(frame, rng, tuning.MOST_SENSOR_NOISE)


def _blatant_frames(pixel_format: int, rng: np.random.Generator) -> Iterable[Frame]:
    """Blinded, lights off, lens covered, and a camera that gives only noise."""
    shape = (tuning.BLATANT_FRAME_SIDE, tuning.BLATANT_FRAME_SIDE)
    for darkest, brightest in tuning.BLATANT_TONES:
        grey = rng.integers(darkest, brightest, shape, np.uint8, endpoint=True)
        yield to_frame(grey, pixel_format)
    yield to_frame(rng.integers(0, 256, (*shape, 3), np.uint8), pixel_format)


def _signal_groups(design: Design) -> list[tuple[Mask, float]]:
    """Signals that move together in another scene, and the chance that each group does."""
    first_density = STATS_PER_METER * len(design.meters)
    signal = np.arange(first_density + SIGNALS_PER_PLANE * len(design.planes))
    is_statistic = signal < first_density
    is_roughness = is_statistic & (signal % STATS_PER_METER == ROUGHNESS)
    groups = [
        (is_statistic, tuning.FOREIGN_BRIGHTNESS_CHANCE),
        (~is_statistic, tuning.FOREIGN_DENSITY_CHANCE),
        (is_roughness, tuning.FOREIGN_TEXTURE_CHANCE),
    ]
    for meter in reversed(range(len(design.meters))):
        of_meter = signal // STATS_PER_METER == meter
        groups.append((of_meter, tuning.FOREIGN_SOURCE_CHANCE))
    for plane in range(len(design.planes)):
        of_plane = (signal - first_density) // SIGNALS_PER_PLANE == plane
        groups.append((of_plane, tuning.FOREIGN_SOURCE_CHANCE))
    groups += [(signal == each, tuning.FOREIGN_SIGNAL_CHANCE) for each in signal]
    return groups


def _foreign_signals(design: Design, seen: Floats, rng: np.random.Generator) -> Floats:
    """Familiar signals, with a few of their groups moved at random."""
    groups = _signal_groups(design)
    members = np.array([members for members, _ in groups])
    chances = np.array([chance for _, chance in groups])
    shape = (tuning.FOREIGN_SAMPLES, len(groups))
    moves = rng.normal(0, tuning.FOREIGN_OCTAVES * _OCTAVE, shape)
    moves[rng.random(shape) >= chances] = 0
    return np.asarray(rng.choice(seen, tuning.FOREIGN_SAMPLES) + np.rint(moves) @ members)


def _candidate_gains(familiar: Floats, varying: Sequence[int]) -> Floats:
    """A row for each guard: each signal, each ratio of two, and each less what others predict."""
    unit = np.eye(familiar.shape[1])
    rows = [unit[signal] for signal in varying]
    rows += [unit[one] - unit[other] for one, other in combinations(varying, 2)]
    covariance = np.cov(familiar.T, bias=True) + unit * (tuning.SIGNAL_NOISE * _OCTAVE) ** 2
    for signal in varying:
        # Forward selection of the signals that predict this one best.
        left = covariance
        predictors: list[int] = []
        for _ in range(min(tuning.GUARD_PREDICTORS, len(varying) - 1)):
            others = [other for other in varying if other != signal and other not in predictors]
            best = others[np.argmax(left[signal, others] ** 2 / left[others, others])]
            left = left - np.outer(left[best], left[best]) / left[best, best]
            predictors.append(best)
            among_predictors = covariance[np.ix_(predictors, predictors)]
            slopes = np.linalg.solve(among_predictors, covariance[predictors, signal])
            residual = unit[signal] - slopes @ unit[predictors]
            rows.append(residual / np.abs(residual).max())
    return np.asarray(np.rint(np.array(rows) * _UNIT_GAIN))


def _bounds(design: Design, gains: Floats, seen: Floats, familiar: Floats) -> tuple[Floats, Floats]:
    """Each guard's range on familiar frames, with a margin."""
    slack = list(tuning.STATISTIC_SLACK) * len(design.meters)
    slack += [tuning.DENSITY_SLACK] * SIGNALS_PER_PLANE * len(design.planes)
    margin = _OCTAVE * np.linalg.norm(gains * slack, axis=1)
    # Few frames show less of the true range, so they get wider bounds.
    deviations = min(tuning.MOST_EXTRA_SLACK, (tuning.FRAMES_FOR_ONE_DEVIATION / len(seen)) ** 3)
    margin += (seen @ gains.T).std(axis=0) * deviations
    if design.task == CLASSIFY:
        margin *= tuning.CLASSIFIER_SLACK
    values = familiar @ gains.T
    low = np.floor(values.min(axis=0) - margin).clip(_BOUND_RANGE.min, _BOUND_RANGE.max)
    high = np.ceil(values.max(axis=0) + margin).clip(_BOUND_RANGE.min, _BOUND_RANGE.max)
    return low, high


def _greedy_cover(rejects: Mask, sample_weight: Floats, count: int) -> list[int]:
    """`count` columns of (samples, guards) `rejects`, each the best for what the earlier missed."""
    unchosen = rejects.astype(np.float64)
    sample_weight = sample_weight.copy()
    chosen = []
    for _ in range(count):
        best = int(np.argmax(sample_weight @ unchosen))
        chosen.append(best)
        sample_weight[unchosen[:, best] > 0] /= tuning.REJECTED_SAMPLE_DISCOUNT
        unchosen[:, best] = 0
    return chosen
