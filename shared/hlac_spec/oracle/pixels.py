"""From a camera's bytes to the values of one channel."""

import numpy as np
from numpy.typing import NDArray

from hlac_spec import formats
from hlac_spec.planes import Channel

Ints = NDArray[np.int64]


def components(rows: NDArray[np.uint8], fmt: int, width: int) -> Ints:
    """The three components of each pixel, shaped (height, width, 3), from rows of bytes."""
    data = rows.astype(np.int64)
    x = np.arange(width)
    if fmt == formats.RGB888:
        parts = [data[:, 3 * x + k] for k in range(3)]
    elif fmt == formats.YUV422:
        parts = [data[:, 2 * x], data[:, x // 2 * 4 + 1], data[:, x // 2 * 4 + 3]]
    elif formats.has_colour(fmt):
        high = 1 if fmt == formats.RGB565_LE else 0
        word = data[:, 2 * x + high] << 8 | data[:, 2 * x + 1 - high]
        red, green, blue = word >> 11, word >> 5 & 63, word & 31
        parts = [red << 3 | red >> 2, green << 2 | green >> 4, blue << 3 | blue >> 2]
    else:
        grey = data[:, x] if fmt == formats.GREY else 255 * (data[:, x // 8] >> x % 8 & 1)
        parts = [grey, 0 * grey, 0 * grey]
    return np.stack(parts, axis=-1)


def channel_values(pixels: Ints, fmt: int, channel: Channel) -> Ints:
    *weights, bias = formats.component_weights(fmt, channel)
    values: Ints = np.clip((pixels @ weights + bias) >> 8, 0, 255)
    return values
