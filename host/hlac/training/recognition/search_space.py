"""The planes that a classifier may choose from: a few binarisations, each at many scales."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from hlac.frames import Frame, to_image
from hlac.training import tuning
from hlac.training.candidates import SHRINKS, View
from hlac_spec import formats, limits
from hlac_spec.planes import (
    HIGH,
    LOW,
    LUMA,
    MEAN,
    MEDIAN,
    NO_STAT,
    OTSU,
    SPLIT,
    Channel,
    Level,
    Meter,
    Plane,
    fixed_level,
)

# Each primary against the other two. With both polarities they pick out six hues.
_OPPONENTS = (
    Channel(256, -128, -128, 128),
    Channel(-128, 256, -128, 128),
    Channel(-128, -128, 256, 128),
)
_BRIGHT = View(LUMA, dark=0, meter=0)
_DARK = View(LUMA, dark=1, meter=0)


def meters_for(pixel_format: int, step: int) -> list[Meter]:
    channels = [LUMA, *_OPPONENTS] if formats.has_colour(pixel_format) else [LUMA]
    return [Meter(channel, step, tuning.CLASSIFIER_METER_TAIL, SPLIT) for channel in channels]


def binarisations(frames: Iterable[Frame], meters: Sequence[Meter]) -> list[Plane]:
    """Ways to binarise frames like these. Pure black and white needs no level to follow it."""
    if len(meters) == 1 and all(_is_black_and_white(frame) for frame in frames):
        return [view.binarised(fixed_level(128)) for view in (_BRIGHT, _DARK)]
    planes = []
    for index, meter in enumerate(meters):
        for dark in (0, 1):
            view = View(meter.channel, dark, index)
            planes += [view.binarised(level) for level in _following_levels(view)]
    for radius, contrast in product(tuning.CLASSIFIER_RADII, tuning.CLASSIFIER_LOCAL_CONTRASTS):
        planes += [_local(view, radius, contrast) for view in (_BRIGHT, _DARK)]
    planes += [_BRIGHT.binarised(fixed_level(level)) for level in tuning.CLASSIFIER_FIXED_LEVELS]
    return planes


def _is_black_and_white(frame: Frame) -> bool:
    image = to_image(frame)
    return bool(((image == 0) | (image == 255)).all())


def _local(view: View, radius: int, contrast: int) -> Plane:
    """What stands out from its local mean by `contrast` 128ths of it."""
    plane = view.binarised(fixed_level(128 + view.sign * contrast))
    return plane._replace(radius=radius, relative=1)


def _otsu_level(view: View) -> Level:
    ground = view.statistic(HIGH if view.dark else LOW)
    floor = view.sign * tuning.CLASSIFIER_LEAST_CONTRAST
    return Level(0, ((view.statistic(OTSU), 256),), ground, floor)


def _hue_level(view: View, gain: int) -> Level:
    """Beyond the median colour, by `gain` 256ths of the mean brightness."""
    median = view.statistic(MEDIAN)
    terms = (median, 256), (_BRIGHT.statistic(MEAN), view.sign * gain)
    return Level(0, terms, median, view.sign * tuning.CLASSIFIER_LEAST_CONTRAST)


def _following_levels(view: View) -> Iterator[Level]:
    """Levels that scale with the exposure, so that the binary picture does not change with it."""
    low, median, high = (view.statistic(kind) for kind in (LOW, MEDIAN, HIGH))
    ground = high if view.dark else low
    floor = view.sign * tuning.CLASSIFIER_LEAST_CONTRAST
    yield _otsu_level(view)
    if view.is_colour_difference:
        for gain in tuning.CLASSIFIER_COLOUR_GAINS:
            of_brightness = (_BRIGHT.statistic(MEAN), view.sign * gain)
            yield _hue_level(view, gain)
            yield Level(128, (of_brightness,), NO_STAT, 128 + floor)
        return
    for gain in tuning.CLASSIFIER_RANGE_GAINS:
        yield Level(0, ((low, 256 - gain), (high, gain)), ground, floor)
    for gain in tuning.CLASSIFIER_DARK_GAINS if view.dark else tuning.CLASSIFIER_BRIGHT_GAINS:
        yield Level(0, ((median, gain),), median, floor)


def binarisation_of(plane: Plane) -> Plane:
    return plane._replace(step=1, shrink=1, dilate=0, erode=0, displacement=1)


def _shrinks(side: float, least_side: int) -> list[int]:
    return [shrink for shrink in SHRINKS if shrink == 1 or side / shrink >= least_side]


def _averaged(binarisation: Plane, shrink: int) -> Plane:
    """Averaging only the last halving is nearly as good as averaging all, and far cheaper."""
    return binarisation._replace(shrink=shrink, step=max(1, shrink // 2))


def _skipped(binarisation: Plane, shrink: int) -> Plane:
    return binarisation._replace(shrink=shrink, step=shrink)


def probes(binarisation: Plane, side: float) -> list[Plane]:
    """A few planes that show what a binarisation is worth, in frames `side` pixels across."""
    usual = _averaged(binarisation, max(_shrinks(side, tuning.PROBE_SIDE)))
    cheapest = _skipped(binarisation, max(_shrinks(side, tuning.LEAST_PLANE_SIDE)))
    return [*(usual._replace(displacement=d) for d in tuning.PROBE_DISPLACEMENTS), cheapest]


def variants(binarisation: Plane, side: float) -> list[Plane]:
    """A binarisation at every scale, thickness and displacement that fits in the frames."""
    planes = set()
    for shrink in _shrinks(side, tuning.LEAST_PLANE_SIDE):
        half_side = max(1, side / shrink / 2)
        for dilate, erode in tuning.CLASSIFIER_MORPHOLOGY:
            for displacement in tuning.CLASSIFIER_DISPLACEMENTS:
                if max(displacement, tuning.MORPHOLOGY_ROOM * (dilate + erode)) > half_side:
                    continue
                shaped = binarisation._replace(
                    dilate=dilate, erode=erode, displacement=displacement
                )
                planes |= {_averaged(shaped, shrink), _skipped(shaped, shrink)}
    return sorted(planes)


def _for_zones(binarisation: Plane, side: float, displacement: int) -> Plane:
    """The plane at a size that suits zones. Its radius and `displacement` keep their proportion."""
    shrink = max(_shrinks(side, tuning.LEAST_ZONED_SIDE))
    scale = side / shrink / tuning.USUAL_ZONED_SIDE

    def scaled(length: int, most: int) -> int:
        return min(max(round(length * scale), 1), most)

    return _averaged(binarisation, shrink)._replace(
        radius=scaled(binarisation.radius, limits.MAX_RADIUS) if binarisation.radius else 0,
        displacement=scaled(displacement, limits.MAX_DISPLACEMENT),
    )


def strokes(side: float) -> list[Plane]:
    """Lines and edges in any light: local contrast, in pairs of a bright and a dark plane."""
    return [
        _for_zones(_local(view, radius, contrast), side, displacement)
        for radius, contrast, displacement in tuning.STROKE_PLANES
        for view in (_BRIGHT, _DARK)
    ]


def silhouettes(side: float) -> list[Plane]:
    """What is brighter, and what is darker, than Otsu's level."""
    return [
        _for_zones(view.binarised(_otsu_level(view)), side, tuning.SOLID_DISPLACEMENT)
        for view in (_BRIGHT, _DARK)
    ]


def hues(meters: Sequence[Meter], side: float) -> list[Plane]:
    """What is more, and what is less, of each primary than the background. None in grey frames."""
    planes = []
    for dark in (0, 1):
        for index, meter in enumerate(meters):
            view = View(meter.channel, dark, index)
            if view.is_colour_difference:
                binarisation = view.binarised(_hue_level(view, tuning.ZONED_COLOUR_GAIN))
                planes.append(_for_zones(binarisation, side, tuning.SOLID_DISPLACEMENT))
    return planes
