"""Made-up frames that a model should not trust, for choosing the guards that tell them apart."""

from collections.abc import Iterator, Sequence

import numpy as np
from PIL import Image

from hlac.frames import Frame, to_frame, to_image

_SIDE = 192  # guards look at densities, so small frames stand for large ones
_SMOOTH = Image.Resampling.BILINEAR


def _texture(rng: np.random.Generator, grain: float) -> np.ndarray:
    """A random field of mean 0 and deviation about 1, with features `grain` pixels across."""
    side = int(_SIDE / grain) + 2
    field = Image.fromarray(rng.standard_normal((side, side), np.float32))
    return np.asarray(field.resize((_SIDE, _SIDE), Image.Resampling.BICUBIC))


def _painted(rng: np.random.Generator, ground: np.ndarray) -> np.ndarray:
    """Blobs of any size, density and brightness on a shaded, textured ground."""
    blobs = np.clip(3 * (_texture(rng, 2 ** rng.uniform(1.5, 5.5)) - rng.uniform(0.2, 1.8)), 0, 1)
    grain = 2 ** rng.uniform(-7, -2.5) * _texture(rng, 2 ** rng.uniform(0, 3))
    light = 1 + grain + rng.uniform(0, 0.25) * _texture(rng, _SIDE / 2)
    contrast = 2 ** rng.uniform(-2, 3) - 1
    return np.asarray((light + contrast * blobs)[..., None] * ground)


def _rescaled(picture: Image.Image, factor: float) -> np.ndarray:
    size = max(1, round(picture.width * factor)), max(1, round(picture.height * factor))
    if factor > 1:
        part = max(1, round(min(_SIDE / factor, *picture.size)))
        picture, size = picture.crop((0, 0, part, part)), (_SIDE, _SIDE)
    pixels = np.asarray(picture.resize(size, _SMOOTH))
    missing = [(0, max(0, _SIDE - side)) for side in pixels.shape[:2]]
    return np.pad(pixels, [*missing, (0, 0)], mode="symmetric")


def blatant_scenes(fmt: int, rng: np.random.Generator) -> Iterator[Frame]:
    """Blinded, lights off, lens covered, and a camera that gives only noise."""
    shape = _SIDE, _SIDE
    for low, high in (255, 255), (245, 255), (0, 0), (0, 6), (0, 255):
        yield to_frame(rng.integers(low, high, shape, np.uint8, endpoint=True), fmt)
    yield to_frame(rng.integers(0, 256, (*shape, 3), np.uint8), fmt)


def other_scenes(frames: Sequence[Frame], rng: np.random.Generator) -> Iterator[Frame]:
    """Ten scenes for each of `frames`, most of them close to it in all but one way."""
    for frame in frames:
        picture = Image.fromarray(to_image(frame)).convert("RGB")
        sample = np.asarray(picture.resize((_SIDE, _SIDE), Image.Resampling.NEAREST))
        ground = np.median(sample[::8, ::8], axis=(0, 1)) + 2
        scenes = [
            sample * 2 ** rng.uniform(1, 2.5),
            sample * 2 ** -rng.uniform(1, 2.5),
            sample * 2 ** rng.normal(0, 0.35, 3),
            _rescaled(picture, rng.uniform(0.2, 0.4)),
            _rescaled(picture, rng.uniform(3, 6)),
            _painted(rng, ground),
            _painted(rng, ground),
            _painted(rng, ground * 2 ** rng.normal(0, 0.5) * 2 ** rng.normal(0, 0.2, 3)),
            _painted(rng, np.full(3, ground.mean())),
            _painted(rng, 2 ** rng.uniform(3, 7.5) * 2 ** rng.normal(0, 0.4, 3)),
        ]
        for scene in scenes:
            yield to_frame(np.clip(scene, 0, 255).astype(np.uint8), frame.format)
