"""Made-up empty trays, which a counter must read as zero."""

from collections.abc import Sequence

import numpy as np

from hlac.frames import Frame, to_frame, to_image
from hlac.training.arrays import spread_out
from hlac.training.counting.problem import Problem
from hlac.training.empty_scenes import empty_scene

_SHADED, _PLAIN = 14, 6
_LEFTOVER = 0.5  # of a frame's contrast
_BELT_NOISE = 2.2  # times the camera's


def empty_trays(problem: Problem) -> list[Frame]:
    """The backgrounds of frames from sparse to crowded, and plain ones in their colours."""
    if not problem.counts:
        return []
    rng, frames, trays = np.random.default_rng(0), problem.frames, []
    by_count = np.argsort(problem.truth.sum(axis=1), kind="stable")
    for index in by_count[spread_out(len(frames), _SHADED)]:
        tray = empty_scene(frames[index], rng)
        # A large object survives as part of the background, and that tray is not empty.
        if _contrast(tray) < _LEFTOVER * _contrast(frames[index]):
            trays.append(tray)
    some = [
        frames[index] for index in spread_out(len(frames), max(_PLAIN, 2 * _PLAIN - len(trays)))
    ]
    trays += [empty_scene(_plain(frame), rng) for frame in some]
    return _noisier(trays, some, rng) if problem.conveyor else trays


def _contrast(frame: Frame) -> float:
    pixels = to_image(frame)[::2, ::2]
    return float(np.quantile(np.abs(pixels - np.median(pixels, axis=(0, 1))), 0.999))


def _plain(frame: Frame) -> Frame:
    image = to_image(frame)
    colour = np.median(image[::4, ::4], axis=(0, 1)).astype(np.uint8)
    return to_frame(np.broadcast_to(colour, image.shape), frame.format)


def _noisier(
    trays: Sequence[Frame], frames: Sequence[Frame], rng: np.random.Generator
) -> list[Frame]:
    """With more noise than the camera's, a few frames show the rare pixels of an endless belt."""
    steps = (np.diff(to_image(frame).astype(np.int16), axis=0) for frame in frames)
    noise = _BELT_NOISE * np.median([np.median(np.abs(step)) for step in steps if step.size] or 0)
    images = (rng.normal(to_image(tray), noise).clip(0, 255).astype(np.uint8) for tray in trays)
    return [to_frame(image, frames[0].format) for image in images]
