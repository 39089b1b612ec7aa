"""What a camera does to a plate: seeded changes of colour, light, size, angle and place."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Pixels = NDArray[np.uint8]
Condition = Callable[[Pixels, np.random.Generator], Pixels]

WHITE = (255, 255, 255)


def _bytes(values: NDArray[np.floating]) -> Pixels:
    return np.asarray(np.clip(np.rint(values), 0, 255), np.uint8)


def rgb565(image: Pixels, _: np.random.Generator) -> Pixels:
    return image & np.array([0xF8, 0xFC, 0xF8], np.uint8)


def reduced(image: Pixels, _: np.random.Generator) -> Pixels:
    picture = Image.fromarray(image)
    picture.thumbnail((128, 128), Image.Resampling.BILINEAR)
    return np.asarray(picture)


def cast(image: Pixels, rng: np.random.Generator) -> Pixels:
    """One channel 10 % stronger and another 25 % weaker."""
    return _bytes(image * rng.permutation([1.1, rng.uniform(0.85, 1), 0.75]))


def uneven_light(image: Pixels, rng: np.random.Generator) -> Pixels:
    """Light that falls to half across the picture, and by a further fifth in the corners."""
    y, x = np.meshgrid(*(np.linspace(-1, 1, n) for n in image.shape[:2]), indexing="ij")
    angle = rng.uniform(0, 2 * np.pi)
    light = (0.75 + 0.25 * (x * np.cos(angle) + y * np.sin(angle))) * (1 - 0.1 * (x * x + y * y))
    return _bytes(image * light[..., None])


def shadow(image: Pixels, rng: np.random.Generator) -> Pixels:
    """The soft edge of a shadow that halves the light."""
    y, x = np.meshgrid(*(np.linspace(-1, 1, n) for n in image.shape[:2]), indexing="ij")
    angle, shift = rng.uniform(0, 2 * np.pi), rng.uniform(-0.4, 0.4)
    edge = np.tanh(10 * (x * np.cos(angle) + y * np.sin(angle) + shift))
    return _bytes(image * (0.75 + 0.25 * edge[..., None]))


def turned(image: Pixels, rng: np.random.Generator) -> Pixels:
    """By 8 to 15 degrees, either way."""
    angle = rng.uniform(8, 15) * rng.choice([-1, 1])
    picture = Image.fromarray(image).rotate(angle, Image.Resampling.BICUBIC, True, fillcolor=WHITE)
    return np.asarray(picture)


def on_table(image: Pixels, rng: np.random.Generator) -> Pixels:
    """Anywhere on a grained table in a 640x480 frame, at 45 to 85 % of its height, with noise."""
    y, x = np.mgrid[:480, :640]
    grain = np.sin((y + 0.2 * x + 12 * np.sin(x / rng.uniform(40, 90))) / rng.uniform(1.5, 6))
    colour = rng.choice(
        [(150, 105, 65), (200, 170, 120), (60, 45, 35), (130, 130, 135), (60, 110, 80)]
    )
    table = Image.fromarray(_bytes(colour * (1 + 0.12 * grain[..., None])))
    side = int(rng.uniform(0.45, 0.85) * 480)
    card = Image.fromarray(image).resize((side, side), Image.Resampling.BILINEAR)
    table.paste(card, (int(rng.integers(640 - side)), int(rng.integers(480 - side))))
    return _bytes(np.asarray(table) + rng.normal(0, 3, (480, 640, 3)))


def everything(image: Pixels, rng: np.random.Generator) -> Pixels:
    for condition in (turned, on_table, uneven_light, cast, rgb565):
        image = condition(image, rng)
    return image


CONDITIONS: dict[str, Condition] = {
    "RGB565": rgb565,
    "128 px": reduced,
    "colour cast": cast,
    "uneven light": uneven_light,
    "a shadow": shadow,
    "turned": turned,
    "on a table": on_table,
    "five at once": everything,
}
