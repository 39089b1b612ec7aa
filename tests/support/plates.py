"""Seeded colour plates. Figures are set in Pillow's own typeface, not in the reader's templates."""

from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

# Colours of the ground's dots, then of the figure's.
PALETTES = {
    "green on orange": (
        [(230, 125, 80), (240, 165, 105), (235, 140, 95)],
        [(150, 165, 90), (185, 190, 110), (125, 160, 105)],
    ),
    "red on olive": (
        [(125, 130, 75), (175, 170, 100), (95, 100, 65)],
        [(235, 125, 100), (240, 155, 120)],
    ),
    "pink on black": ([(60, 58, 55), (115, 110, 100)], [(235, 100, 125), (205, 70, 90)]),
    "blue on yellow": ([(205, 190, 90), (170, 165, 80)], [(120, 140, 205), (155, 165, 220)]),
}


@cache
def _dots():
    """Rows of x, y and radius that pack the unit disc, largest first."""
    rng, dots = np.random.default_rng(0), np.empty((0, 3))
    for radius in np.linspace(0.036, 0.011, 26):
        for x, y in rng.uniform(-1, 1, (700, 2)):
            gaps = np.hypot(dots[:, 0] - x, dots[:, 1] - y) - dots[:, 2]
            if np.hypot(x, y) + radius < 1 and (gaps > radius + 0.003).all():
                dots = np.vstack([dots, (x, y, radius)])
    return dots


def stencil(text):
    """The text, centred in 200x200."""
    mask = Image.new("L", (200, 200))
    font = ImageFont.load_default({0: 1, 1: 165, 2: 120}.get(len(text), 85))
    ImageDraw.Draw(mask).text((100, 100), text, 255, font, "mm", stroke_width=2)
    return np.asarray(mask) > 127


def draw_plate(figure, palette="green on orange", seed=0, size=256, hidden="", paper="white"):
    """`figure` is text or a stencil. The dots of `hidden` are a little bluer."""
    rng = np.random.default_rng(seed)
    shown, faint = stencil(figure) if isinstance(figure, str) else figure, stencil(hidden)
    picture = Image.new("RGB", (2 * size, 2 * size), paper)
    pen, turn = ImageDraw.Draw(picture), np.exp(1j * rng.uniform(0, 2 * np.pi))
    for x, y, radius in _dots():
        centre = complex(x, y) * turn
        cell = int(100 + 100 * centre.imag), int(100 + 100 * centre.real)
        colours = PALETTES[palette][int(shown[cell])]
        red, green, blue = colours[rng.integers(len(colours))]
        at = size + 0.95 * size * centre.real, size + 0.95 * size * centre.imag
        pen.circle(at, 0.95 * size * radius, (red, green, blue + 30 * int(faint[cell])))
    return np.asarray(picture.reduce(2))
