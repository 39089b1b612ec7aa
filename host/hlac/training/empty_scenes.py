"""Frames that the camera might also have seen: the empty tray, and other exposures."""

import numpy as np
from PIL import Image

from hlac.frames import Frame, to_frame, to_image

_CELLS = 12  # along the longer side; an object smaller than about two cells vanishes
_NOISE = 0.5, 4.0  # the range of sensor noise, in grey levels


def _background(image: np.ndarray) -> np.ndarray:
    """The median of each 3x3 neighbourhood of cells, smoothly enlarged again."""
    height, width = image.shape[:2]
    rows, columns = (max(1, round(_CELLS * side / max(height, width))) for side in (height, width))
    small = Image.fromarray(image).resize((4 * columns, 4 * rows), Image.Resampling.NEAREST)
    samples = np.atleast_3d(np.asarray(small))
    padded = np.pad(samples, ((4, 4), (4, 4), (0, 0)), mode="symmetric")
    windows = np.lib.stride_tricks.sliding_window_view(padded, (12, 12), (0, 1))[::4, ::4]
    cells = (
        np.median(windows, axis=(3, 4)).astype(np.uint8).reshape(rows, columns, *image.shape[2:])
    )
    return np.asarray(Image.fromarray(cells).resize((width, height), Image.Resampling.BILINEAR))


def _with_noise(background: np.ndarray, fmt: int, rng: np.random.Generator) -> Frame:
    # Indexing a table of normal values by random bytes is far faster than drawing each one.
    table = np.rint(rng.standard_normal(256) * rng.uniform(*_NOISE)).astype(np.int16)
    noise = table[np.frombuffer(rng.bytes(background.size), np.uint8)].reshape(background.shape)
    return to_frame(np.clip(background + noise, 0, 255).astype(np.uint8), fmt)


def empty_scene(frame: Frame, rng: np.random.Generator) -> Frame:
    """`frame` without its objects: its background, with its shading, plus sensor noise."""
    return _with_noise(_background(to_image(frame)), frame.format, rng)


def flat_scene(frame: Frame, rng: np.random.Generator) -> Frame:
    """A patch of `frame`'s median colour plus sensor noise: an empty tray in even light."""
    image = to_image(frame)
    colour = np.median(image[::8, ::8], axis=(0, 1)).astype(np.uint8)
    return _with_noise(np.full(image[:256, :256].shape, colour), frame.format, rng)


def exposed(frame: Frame, gain: float) -> Frame:
    """`frame` with every value multiplied by `gain`, and clipped."""
    picture = Image.fromarray(to_image(frame))
    table = np.minimum(np.rint(np.arange(256) * gain), 255).astype(int).tolist()
    return to_frame(np.asarray(picture.point(table * len(picture.getbands()))), frame.format)
