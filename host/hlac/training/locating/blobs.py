"""A first guess at the objects' size and places from totals alone: the strongest round blobs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import PIL.Image
from scipy import ndimage

from hlac.engine.parallel import map_ahead
from hlac.frames import Frame, to_image
from hlac.training import tuning
from hlac.training.arrays import Floats, Indices, Singles

_CUES = 5  # that `_cues` gives
_THRESHOLDS = np.linspace(0.2, 1, 12)  # quantiles of the first blob past each frame's total


class Detector(NamedTuple):
    """Blobs of one size in one cue."""

    cue: int
    #: Frame pixels to one of the cue's.
    reduction: int
    #: Of the Gaussian that smooths the cue, in the cue's pixels.
    sigma: float

    @property
    def size(self) -> float:
        """The Gaussian's sigma in frame pixels."""
        return self.sigma * self.reduction

    def strongest(self, frame: Frame, count: int) -> Floats:
        """Rows of x and y in the frame; fewer than `count` if it has no more blobs."""
        blobs = _blobs(_cues(frame, self.reduction)[self.cue], self.sigma)
        return blobs[:count, :2] * self.reduction


def rank_detectors(frames: Sequence[Frame], totals: Indices) -> list[Detector]:
    """The detectors whose blobs, above one threshold, best give the totals; best first."""
    shortest_side = min(min(frame.width, frame.height) for frame in frames)
    pixels = max(frame.width * frame.height for frame in frames)
    reductions = [
        reduction
        for reduction in tuning.BLOB_REDUCTIONS
        if shortest_side >= 2 * reduction and pixels <= tuning.MOST_CUE_PIXELS * reduction**2
    ]
    detectors = [
        Detector(cue, reduction, sigma)
        for reduction in reductions
        for sigma in tuning.BLOB_SIGMAS
        for cue in range(_CUES)
    ]

    def strengths(frame: Frame) -> list[Floats]:
        cues = {reduction: _cues(frame, reduction) for reduction in reductions}
        return [_blobs(cues[d.reduction][d.cue], d.sigma)[:, 2] for d in detectors]

    by_detector = zip(*map_ahead(strengths, frames), strict=True)
    errors = [_least_error(by_frame, totals) for by_frame in by_detector]
    tolerated = tuning.RIVAL_BLOB_ERROR * min(errors)
    return [detectors[k] for k in np.argsort(errors, kind="stable") if errors[k] <= tolerated]


def _cues(frame: Frame, reduction: int) -> list[Singles]:
    """Small pictures that are high where a frame is bright, dark, unusual, rough or coloured."""
    twice_the_size = PIL.Image.fromarray(to_image(frame)).reduce(reduction // 2)
    grey = np.asarray(twice_the_size.convert("L"), np.float32)
    steps = np.abs(np.diff(grey, axis=0, append=grey[-1:]))
    steps += np.abs(np.diff(grey, axis=1, append=grey[:, -1:]))
    roughness = np.sqrt(np.asarray(PIL.Image.fromarray(steps).reduce(2)))

    colours = np.atleast_3d(np.array(twice_the_size.reduce(2), np.float32))
    colours -= np.median(colours[::4, ::4], axis=(0, 1))
    brightness = colours.mean(axis=2)
    unusual = np.linalg.norm(colours, axis=2)
    coloured = np.linalg.norm(colours - brightness[..., None], axis=2)
    return [brightness, -brightness, unusual, roughness, coloured]


def _blobs(cue: Singles, sigma: float) -> Floats:
    """Rows of x, y and strength, strongest first.

    The strength is nearly the Hessian's weaker curvature, which is zero along an edge or a bar.
    """
    smooth = np.pad(ndimage.gaussian_filter(cue, sigma, mode="nearest", truncate=3), 1, "edge")
    middle = smooth[1:-1, 1:-1]
    across = smooth[1:-1, 2:] + smooth[1:-1, :-2] - 2 * middle
    down = smooth[2:, 1:-1] + smooth[:-2, 1:-1] - 2 * middle
    diagonal = (smooth[2:, 2:] + smooth[:-2, :-2] - smooth[2:, :-2] - smooth[:-2, 2:]) / 4
    elongation = np.hypot((across - down) / 2, diagonal)
    strength = -(across + down) / 2 - tuning.BLOB_ROUNDNESS * elongation

    greatest_nearby = ndimage.maximum_filter(strength, 2 * int(1.2 * sigma) + 1)
    rows, columns = np.nonzero((strength == greatest_nearby) & (strength > 0))
    blobs = np.column_stack([columns + 0.5, rows + 0.5, strength[rows, columns]])
    return blobs[np.argsort(-blobs[:, 2], kind="stable")]


def _least_error(strengths: Sequence[Floats], totals: Indices) -> float:
    """The mean error of counting each frame's blobs above the best threshold."""
    pairs = list(zip(strengths, totals, strict=True))
    first_too_many = [own[total] if total < len(own) else 0 for own, total in pairs]
    thresholds = 1.01 * np.quantile(first_too_many, _THRESHOLDS)
    errors = [np.abs((own > thresholds[:, None]).sum(axis=1) - total) for own, total in pairs]
    return float(np.mean(errors, axis=0).min())
