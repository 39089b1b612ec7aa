"""The planes worth trying for a regression. They are found without the labels."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hlac.engine import cost
from hlac.engine.features import FeatureExtractor
from hlac.frames import Frame, to_image
from hlac.training import tuning
from hlac.training.arrays import Floats
from hlac.training.candidates import BLUE, GREEN, RED, SHRINKS, View
from hlac_spec import formats
from hlac_spec.planes import (
    HIGH,
    LOW,
    LUMA,
    MEDIAN,
    NO_STAT,
    OTSU,
    SPLIT,
    Channel,
    Level,
    Meter,
    Plane,
    fixed_level,
    follows_frame,
    plain_plane,
)

_NO_CONTRAST = 128  # what local contrast reads on an even tone, and a colour difference on grey


class SurveyedView(NamedTuple):
    """A view, and how far objects stand out in it. Tones are in grey levels."""

    view: View
    #: Its planes read every `step`th pixel.
    step: int
    background: float
    #: From the background to the objects: in a typical frame, and in a faint one.
    contrast: float
    faint_contrast: float
    #: From the darkest tones to the brightest, in a rather flat frame.
    span: float
    #: How far from the background a single pixel must be, to be more than noise.
    clear_of_noise: float
    #: Whether to try levels very near the background too.
    faint_levels: bool

    def noise_floor(self, shrink: int) -> float:
        """How far from the background a level must be, once pixels are averaged to `shrink`."""
        floor = self.clear_of_noise * self.step / shrink
        return max(tuning.LEAST_NOISE_FLOOR, floor)


def survey(
    frames: Sequence[Frame], budget: float, noise: float
) -> tuple[list[SurveyedView], list[Meter]]:
    """Every view of these frames, and the meters that their levels refer to.

    `noise` is the camera's, in grey levels.
    """
    pixel_format = frames[0].format
    pixels = min(frame.width * frame.height for frame in frames)
    meter_step = _meter_step(pixels, budget)
    noise_floor = min(tuning.NOISE_DEVIATIONS * noise, tuning.MOST_NOISE_FLOOR)
    channels = _channels(frames)
    meters = [Meter(channel, meter_step, tuning.METER_TAIL, SPLIT) for channel in channels]
    extractor = FeatureExtractor([plain_plane()], meters)
    stats = np.array([extractor.stats(frame) / 16 for frame in frames]).T

    surveyed = []
    for meter, channel in enumerate(channels):
        step = _finest_step(channel, pixel_format, budget)
        noise_gain = math.hypot(*channel[:3]) / 256 if formats.has_colour(pixel_format) else 1
        for dark in (0, 1):
            view = View(channel, dark, meter)
            low, median, high = (stats[view.statistic(kind)] for kind in (LOW, MEDIAN, HIGH))
            contrasts = median - low if dark else high - median
            # Empty trays among the frames must not set the typical contrast.
            contrasts = contrasts[contrasts >= contrasts.max() * tuning.EMPTY_FRAME_CONTRAST]
            surveyed.append(
                SurveyedView(
                    view=view,
                    step=step,
                    background=np.median(median),
                    contrast=np.median(contrasts),
                    faint_contrast=np.quantile(contrasts, tuning.FAINT_FRAME_QUANTILE),
                    span=np.quantile(high - low, tuning.FLAT_FRAME_QUANTILE),
                    clear_of_noise=noise_floor * noise_gain,
                    faint_levels=pixels <= tuning.WIDE_SEARCH_PIXELS,
                )
            )
    return surveyed, meters


def _meter_step(pixels: int, budget: float) -> int:
    if pixels < tuning.TINY_FRAME:
        return 1
    if pixels < tuning.SMALL_FRAME:
        return 2
    return 4 if budget >= tuning.SPARSE_METER_BUDGET else 8


def _finest_step(channel: Channel, pixel_format: int, budget: float) -> int:
    """Mixing colours costs more than picking a byte, so such a channel reads fewer pixels."""
    for step in SHRINKS:
        plane = plain_plane()._replace(channel=channel, step=step, shrink=step)
        sampling = cost.estimate([plane], (), pixel_format, 320, 240, counts=[[0] * 25])
        if sampling <= tuning.SAMPLING_BUDGET_SHARE * budget:
            return step
    return SHRINKS[-1]


def _channels(frames: Sequence[Frame]) -> list[Channel]:
    """Brightness and, for colour frames, the primaries and some colour differences."""
    if not formats.has_colour(frames[0].format):
        return [LUMA]
    return [RED, GREEN, BLUE, LUMA, *_colour_differences([_some_pixels(f) for f in frames])]


def _some_pixels(frame: Frame) -> Floats:
    step = max(1, round((frame.width * frame.height / tuning.COLOUR_SAMPLES) ** 0.5))
    image = to_image(frame._replace(rows=frame.rows[::step]))
    return image[:, ::step].reshape(-1, 3).astype(float)


def _background_whitening(chroma: Floats) -> Floats:
    """The matrix that makes the background's variation round. Objects are trimmed as outliers."""
    background = chroma
    for _ in range(tuning.BACKGROUND_TRIMMINGS):
        covariance = np.cov(background.T) + tuning.CHROMA_NOISE * np.eye(2)
        whiten = np.linalg.inv(np.linalg.cholesky(covariance)).T
        distances = ((chroma @ whiten) ** 2).sum(axis=1)
        background = chroma[distances <= np.quantile(distances, tuning.BACKGROUND_SHARE)]
    return np.asarray(whiten)


def _colour_differences(samples: Sequence[Floats]) -> list[Channel]:
    """Channels that read 128 on the background's colour, however brightly it is lit.

    They are spread evenly once the background's own variation is made round, and the first is the
    one in which the rarest colours stand out most.
    """
    medians = [np.median(pixels, axis=0) for pixels in samples]
    background = np.mean(medians, axis=0) + 1  # black too needs a direction
    across_background = np.linalg.svd(background[None]).Vh[1:].T
    departures = np.concatenate(
        [pixels - median for pixels, median in zip(samples, medians, strict=True)]
    )
    whiten = _background_whitening(departures @ across_background)

    half_turn = tuning.HUES * tuning.ANGLES_A_HUE
    angles = np.arange(2 * half_turn) * np.pi / half_turn
    directions = (across_background @ whiten @ [np.cos(angles), np.sin(angles)]).T
    contrasts = np.quantile(directions @ departures.T, tuning.OBJECT_COLOUR_QUANTILE, axis=1)
    opposite = np.roll(contrasts, half_turn)
    contrasts = np.maximum(contrasts, opposite).clip(1e-6)

    channels = []
    for hue in range(tuning.HUES):
        angle = (int(contrasts.argmax()) + hue * tuning.ANGLES_A_HUE) % len(angles)
        direction = directions[angle]
        gain = min(
            tuning.OBJECT_COLOUR_CONTRAST / contrasts[angle],
            tuning.GREATEST_COLOUR_GAIN / np.abs(direction).max(),
        )
        red, green, blue = (round(256 * gain * weight) for weight in direction)
        channels.append(Channel(red, green, blue, offset=_NO_CONTRAST))
    return channels


def _level_between(view: View, start: int, end: int, share: float, floor: float) -> Level:
    """`share` of the way from one statistic to another, and at least `floor` from the first."""
    start, end = view.statistic(start), view.statistic(end)
    end_gain = round(256 * share)
    terms = tuple((stat, gain) for stat, gain in [(start, 256 - end_gain), (end, end_gain)] if gain)
    return Level(0, terms, floor_stat=start, floor=view.sign * round(floor))


def _global_levels(surveyed: SurveyedView, shrink: int, coarse: bool) -> Iterator[Level]:
    """Levels that are the same all over a frame."""
    view = surveyed.view
    background_end, object_end = (HIGH, LOW) if view.dark else (LOW, HIGH)
    median = view.statistic(MEDIAN)
    noise = surveyed.noise_floor(shrink)
    black_ground = surveyed.background < surveyed.contrast * tuning.BLACK_BACKGROUND

    shares = list(tuning.COARSE_LEVEL_SHARES if coarse else tuning.LEVEL_SHARES)
    if surveyed.faint_levels and not coarse:
        shares += tuning.FAINT_LEVEL_SHARES
    for share in shares:
        floor = max(noise, share * surveyed.faint_contrast * tuning.LEVEL_FLOOR)
        offset = view.sign * max(noise, share * surveyed.contrast)
        yield _level_between(view, MEDIAN, object_end, share, floor)
        yield fixed_level(round(surveyed.background + offset))
        if view.is_colour_difference or black_ground:
            # The median does not scale with the light here, so the level is a step away from it.
            no_floor = 256 if view.dark else 0
            yield Level(round(offset), ((median, 256),), NO_STAT, no_floor)
        else:
            gain = round(256 + 256 * offset / max(surveyed.background, 1))
            yield Level(0, ((median, gain),), floor_stat=median, floor=view.sign * round(floor))
    if not coarse:
        for share in tuning.OTSU_SHARES:
            floor = max(noise, share * surveyed.faint_contrast * tuning.OTSU_FLOOR)
            yield _level_between(view, MEDIAN, OTSU, share, floor)
    # Objects that fill half the frame take the median with them.
    floor = max(2 * noise, surveyed.span * tuning.MIDRANGE_FLOOR)
    yield _level_between(view, background_end, object_end, 0.5, floor)


def _local_binarisations(surveyed: SurveyedView, shrink: int, coarse: bool) -> Iterator[Plane]:
    """Levels on the contrast with the local mean. The radius is still to be set."""
    view = surveyed.view
    median = view.statistic(MEDIAN)
    object_end = view.statistic(LOW if view.dark else HIGH)
    noise = surveyed.noise_floor(shrink)

    def beyond_mean(contrast: float) -> int:
        return _NO_CONTRAST + view.sign * round(contrast)

    shares = list(tuning.COARSE_LOCAL_SHARES if coarse else tuning.LOCAL_SHARES)
    if surveyed.faint_levels and not coarse:
        shares += tuning.FAINT_LOCAL_SHARES
    for share in shares:
        floor = max(noise, share * surveyed.faint_contrast * tuning.LEVEL_FLOOR)
        gain = round(256 * share)
        terms = ((median, -gain), (object_end, gain))
        yield view.binarised(Level(_NO_CONTRAST, terms, NO_STAT, beyond_mean(floor)))

        offset = max(noise, share * surveyed.contrast)
        yield view.binarised(fixed_level(beyond_mean(offset)))

        if not view.is_colour_difference:
            tint = view.sign * tuning.OBJECT_SHARE_NEARBY * surveyed.contrast
            local_mean = max(surveyed.background + tint, 0) + 8  # as the kernel's divisor has it
            relative = min(tuning.GREATEST_RELATIVE_CONTRAST, 128 * offset / local_mean)
            yield view.binarised(fixed_level(beyond_mean(relative)))._replace(relative=1)


def _shaped(binarisation: Plane, shapings: Sequence[tuning.Shaping]) -> list[Plane]:
    return [
        binarisation._replace(dilate=dilate, erode=erode, displacement=displacement)
        for dilate, erode, displacement in shapings
    ]


def _planes_at(surveyed: SurveyedView, shrink: int, coarse: bool) -> Iterator[Plane]:
    if coarse:
        shapings = tuning.COARSE_SHAPINGS if shrink > 1 else tuning.COARSE_SHAPINGS[:1]
        local_shapings, radii = tuning.COARSE_SHAPINGS, tuning.COARSE_RADII
    else:
        shapings = tuning.SHAPINGS if shrink > 2 else tuning.SHAPINGS + tuning.FINE_SHAPINGS
        local_shapings, radii = tuning.LOCAL_SHAPINGS, tuning.RADII

    for level in _global_levels(surveyed, shrink, coarse):
        plane = surveyed.view.binarised(level)._replace(step=surveyed.step, shrink=shrink)
        yield from _shaped(plane, shapings)
    if shrink == 1:
        return  # local contrast at full size is too dear
    for radius in radii:
        for binarisation in _local_binarisations(surveyed, shrink, coarse):
            plane = binarisation._replace(step=surveyed.step, shrink=shrink, radius=radius)
            yield from _shaped(plane, local_shapings)


def candidate_planes(
    surveyed: SurveyedView, *, conveyor: bool, coarse: bool = False
) -> list[Plane]:
    """About 2,000 planes, or a `coarse` few that show whether the view is of use."""
    planes: list[Plane] = []
    for shrink in SHRINKS:
        if shrink >= surveyed.step:
            planes += _planes_at(surveyed, shrink, coarse)
    if conveyor:
        planes = [plane for plane in planes if not follows_frame(plane.level)]
    return list(dict.fromkeys(planes))
