"""Choosing the guards that flag a frame as unfamiliar.

Every candidate guard is given bounds wide enough for the training frames, for those frames at other
exposures, and for the empty tray. Of the candidates, those that reject most made-up foreign frames
are kept.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from hlac.counts import Counter
from hlac.frames import Frame
from hlac.training.empty_scenes import empty_scene, exposed
from hlac.training.foreign_scenes import blatant_scenes, other_scenes
from hlac_spec import formats, limits
from hlac_spec.design import Design
from hlac_spec.model import CLASSIFY
from hlac_spec.oracle.decision import signals
from hlac_spec.planes import LUMA, STATS_PER_METER, SUMS, Channel, Guard, Meter

Table = NDArray[np.float64]

MOST_GUARDS = 14
_OCTAVE, _UNIT_GAIN = 1024, 64
_MOST_FRAMES, _MOST_RELIT, _MOST_EMPTIED, _MOST_ALTERED = 300, 48, 12, 16
_GAINS = 0.75, 1.3
# Bounds lie this many standard deviations past the extremes, and this many from the mean.
_BEYOND_EXTREMES, _FROM_MEAN = 0.5, 3.2
_LEAST_DEVIATION = 0.03 * _OCTAVE
_CLASSIFIER_SLACK = 2  # one object's size and pose vary the statistics more than many objects'
_BLATANT_WEIGHT, _LEAST_WORTH = 20, 0.1


def _spread_out(frames: Sequence[Frame], most: int) -> Iterable[Frame]:
    picks = np.linspace(0, len(frames) - 1, min(most, len(frames))).round().astype(int)
    return (frames[index] for index in picks.tolist())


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


def _signals(design: Design, frames: Iterable[Frame]) -> Table:
    counter, rows = Counter(design.planes, design.meters), []
    for frame in frames:
        counts, stats = counter.counts_and_stats(frame)
        pixels = frame.width * frame.height
        rows.append(signals(stats.tolist(), design.planes, counts.tolist(), pixels))
    return np.array(rows, np.float64)


def _candidates(familiar: Table, live: Sequence[int]) -> Table:
    """Gains, a row a guard: each signal, each ratio of two, and each less what others predict."""
    unit = np.eye(familiar.shape[1])
    rows = [unit[i] for i in live] + [unit[i] - unit[j] for i, j in combinations(live, 2)]
    covariance = np.cov(familiar.T, bias=True) + unit * _LEAST_DEVIATION**2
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


def _bounds(seen: Table, imagined: Table, slack: float) -> tuple[Table, Table]:
    """Few frames show less of the true range, and a long tail runs on, so both widen the bounds."""
    deviation = np.maximum(seen.std(axis=0), _LEAST_DEVIATION) * (1 + 8 / len(seen)) * slack
    everything, mean = np.vstack([seen, imagined]), seen.mean(axis=0)
    lowest, lower, higher, highest = np.percentile(seen, (0, 5, 95, 100), axis=0)
    margin, reach = _BEYOND_EXTREMES * deviation, _FROM_MEAN * deviation
    low = np.min([everything.min(axis=0) - margin, mean - reach, 2 * lowest - lower], axis=0)
    high = np.max([everything.max(axis=0) + margin, mean + reach, 2 * highest - higher], axis=0)
    return np.clip(np.floor(low), -32768, 32767), np.clip(np.ceil(high), -32768, 32767)


def add_guards(design: Design, frames: Sequence[Frame]) -> Design:
    """`design` with guards, and any meters they need. To a classifier, an empty tray is foreign."""
    rng = np.random.default_rng(0)
    design = _with_meters(design, frames[0].width * frames[0].height)
    seen = _signals(design, _spread_out(frames, _MOST_FRAMES))
    relit = (exposed(frame, gain) for frame in _spread_out(frames, _MOST_RELIT) for gain in _GAINS)
    imagined = _signals(design, relit)
    if design.task != CLASSIFY:
        emptied = (empty_scene(frame, rng) for frame in _spread_out(frames, _MOST_EMPTIED))
        imagined = np.vstack([imagined, _signals(design, emptied)])
    blatant = _signals(design, blatant_scenes(design.format, rng))
    altered = list(_spread_out(frames, _MOST_ALTERED))
    foreign = np.vstack([blatant, _signals(design, other_scenes(altered, rng))])

    live = np.flatnonzero(np.ptp(np.vstack([seen, foreign]), axis=0)).tolist()
    if design.task == CLASSIFY:  # the classes' reach already judges the planes
        live = [signal for signal in live if signal < STATS_PER_METER * len(design.meters)]
    gains = _candidates(np.vstack([seen, imagined]), live)
    seen, imagined, foreign = (table @ gains.T / _UNIT_GAIN for table in (seen, imagined, foreign))
    low, high = _bounds(seen, imagined, _CLASSIFIER_SLACK if design.task == CLASSIFY else 1)
    rejects = (foreign < low) | (foreign > high)

    worth = np.where(np.arange(len(foreign)) < len(blatant), _BLATANT_WEIGHT, 1.0)
    guards = []
    for _ in range(MOST_GUARDS):
        gained = worth @ rejects
        best = int(np.argmax(gained))
        if gained[best] < _LEAST_WORTH:
            break
        terms = tuple((k, int(gains[best, k])) for k in np.flatnonzero(gains[best]).tolist())
        guards.append(Guard(terms, int(low[best]), int(high[best])))
        # A frame already rejected keeps a little worth, since real ones differ from those made up.
        worth[rejects[:, best]] /= 16
        rejects[:, best] = False
    return replace(design, guards=guards)
