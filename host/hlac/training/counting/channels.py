"""The channels in which objects may stand out, found without the labels."""

from collections.abc import Sequence

import numpy as np

from hlac.frames import Frame, to_image
from hlac.training.arrays import Floats
from hlac_spec import formats
from hlac_spec.planes import LUMA, Channel

_PRIMARIES = Channel(256, 0, 0, 0), Channel(0, 256, 0, 0), Channel(0, 0, 256, 0)
_HUES = 4  # each in both polarities
_OBJECT_QUANTILE = 0.997
_OBJECT_CONTRAST, _GREATEST_GAIN = 80, 3


def candidate_channels(frames: Sequence[Frame]) -> list[Channel]:
    """Brightness and, for colour frames, the primaries and some colour differences."""
    if not formats.has_colour(frames[0].format):
        return [LUMA]
    return [*_PRIMARIES, LUMA, *_colour_differences([_some_pixels(frame) for frame in frames])]


def _some_pixels(frame: Frame) -> Floats:
    step = max(1, round((frame.width * frame.height / 4096) ** 0.5))
    image = to_image(frame._replace(rows=frame.rows[::step]))
    return image[:, ::step].reshape(-1, 3).astype(float)


def _colour_differences(samples: Sequence[Floats]) -> list[Channel]:
    """Channels that read 128 on the background's colour, however brightly it is lit.

    They are spread evenly once the background's own variation is made round, and the first is the
    one in which the rarest colours stand out most.
    """
    medians = [np.median(pixels, axis=0) for pixels in samples]
    across = np.linalg.svd(np.mean(medians, axis=0)[None] + 1)[2][1:].T
    offsets = np.concatenate([p - median for p, median in zip(samples, medians, strict=True)])
    typical = chroma = offsets @ across
    for _ in range(4):
        whiten = np.linalg.inv(np.linalg.cholesky(np.cov(typical.T) + 0.3 * np.eye(2))).T
        distance = ((chroma @ whiten) ** 2).sum(axis=1)
        typical = chroma[distance <= np.quantile(distance, 0.7)]

    angles = np.arange(6 * _HUES) * np.pi / (3 * _HUES)
    directions = (across @ whiten @ [np.cos(angles), np.sin(angles)]).T
    reach = np.quantile(directions @ offsets.T, _OBJECT_QUANTILE, axis=1)
    reach = np.maximum(reach, np.roll(reach, 3 * _HUES)).clip(1e-6)
    channels = []
    for k in (int(reach.argmax()) + 3 * np.arange(_HUES)) % len(angles):
        gain = min(_OBJECT_CONTRAST / reach[k], _GREATEST_GAIN / np.abs(directions[k]).max())
        red, green, blue = (round(256 * gain * weight) for weight in directions[k])
        channels.append(Channel(red, green, blue, 128))
    return channels
