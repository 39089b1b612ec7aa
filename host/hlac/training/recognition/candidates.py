"""The planes that a classifier may choose from: a few views of the frame, at many scales."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from hlac.frames import Frame, to_image
from hlac_spec import formats
from hlac_spec import planes as records
from hlac_spec.planes import LUMA, NO_STAT, STATS_PER_METER, Channel, Level, Meter, Plane

# Each primary against the other two. With both polarities they pick out six hues.
_OPPONENTS = (
    Channel(256, -128, -128, 128),
    Channel(-128, 256, -128, 128),
    Channel(-128, -128, 256, 128),
)
_LEAST_CONTRAST = 6
_LEAST_SIDE = 12  # of a shrunk picture
_DISPLACEMENTS = 1, 2, 3, 5, 8, 12, 16
_MORPHOLOGY = (0, 0), (2, 0), (0, 2), (5, 0), (0, 5)


def meters_for(fmt: int, step: int) -> list[Meter]:
    channels = [LUMA, *_OPPONENTS] if formats.has_colour(fmt) else [LUMA]
    return [Meter(channel, step, 8, records.SPLIT) for channel in channels]


def _view(channel: Channel, dark: int, level: Level) -> Plane:
    return records.plain_plane()._replace(channel=channel, dark=dark, level=level)


def _following_levels(meter: int, dark: int) -> Iterator[Level]:
    """Levels that scale with the exposure, so that the binary picture does not change with it."""
    first, sign = meter * STATS_PER_METER, -1 if dark else 1
    low, median, high, otsu = range(first + records.LOW, first + STATS_PER_METER)
    beyond_ground = (high if dark else low), sign * _LEAST_CONTRAST
    yield Level(0, ((otsu, 256),), *beyond_ground)
    if meter:
        for gain in 16, 40, 80:
            light = records.MEAN, sign * gain
            yield Level(0, ((median, 256), light), median, sign * _LEAST_CONTRAST)
            yield Level(128, (light,), NO_STAT, 128 + sign * _LEAST_CONTRAST)
    else:
        for share in 128, 64, 192:
            yield Level(0, ((low, 256 - share), (high, share)), *beyond_ground)
        for gain in (220, 180, 130, 80) if dark else (295, 345, 435):
            yield Level(0, ((median, gain),), median, sign * _LEAST_CONTRAST)


def _is_black_and_white(frame: Frame) -> bool:
    image = to_image(frame)
    return bool(((image == 0) | (image == 255)).all())


def views(frames: Iterable[Frame], meters: Sequence[Meter]) -> list[Plane]:
    """Ways to binarise frames like these. Pure black and white needs no level to follow it."""
    if len(meters) == 1 and all(_is_black_and_white(frame) for frame in frames):
        return [_view(LUMA, dark, records.fixed_level(128)) for dark in (0, 1)]
    found = [
        _view(meter.channel, dark, level)
        for (index, meter), dark in product(enumerate(meters), (0, 1))
        for level in _following_levels(index, dark)
    ]
    for radius, step, dark in product((2, 8), (8, 24), (0, 1)):
        level = records.fixed_level(128 - step if dark else 128 + step)
        found.append(_view(LUMA, dark, level)._replace(radius=radius, relative=1))
    return found + [_view(LUMA, 0, records.fixed_level(level)) for level in range(32, 256, 32)]


def _shrinks(side: float) -> list[int]:
    return [shrink for shrink in (1, 2, 4, 8) if shrink == 1 or side / shrink >= _LEAST_SIDE]


def _shrunk(view: Plane, shrink: int) -> Plane:
    """Averaging only the last halving is nearly as good as averaging all, and far cheaper."""
    return view._replace(shrink=shrink, step=max(1, shrink // 2))


def probes(view: Plane, side: float) -> list[Plane]:
    """A few planes that show what a view is worth, in frames `side` pixels across."""
    shrink = max(s for s in _shrinks(side) if s == 1 or side / s >= 64)
    cheapest = _shrinks(side)[-1]
    planes = [_shrunk(view, shrink)._replace(displacement=d) for d in (1, 4)]
    return [*planes, view._replace(shrink=cheapest, step=cheapest)]


def view_of(plane: Plane) -> Plane:
    return plane._replace(step=1, shrink=1, dilate=0, erode=0, displacement=1)


def variants(view: Plane, side: float) -> list[Plane]:
    """The view at every scale, thickness and displacement that fits in the frames."""
    planes = []
    for shrink in _shrinks(side):
        for scaled in {_shrunk(view, shrink), view._replace(shrink=shrink, step=shrink)}:
            for (dilate, erode), d in product(_MORPHOLOGY, _DISPLACEMENTS):
                if max(d, 4 * dilate, 4 * erode) <= max(1, side / shrink / 2):
                    planes.append(scaled._replace(dilate=dilate, erode=erode, displacement=d))
    return sorted(planes)
