"""The 37 characters A to Z, 0 to 9 and ¥ are set in DejaVu Sans Mono, which ships with Matplotlib,
with capitals 22 pixels high, at any sub-pixel position inside a 36x36 picture. The ribbon is worn:
each strike carries 70 to 100 % of the ink, spreads by a sigma of 0.5 to 0.8 pixels, and fades in
patches (12 %, 3 pixels across) and with the weave (12 %, pixel by pixel). The camera adds
noise of 3 %.
"""

from pathlib import Path
from string import ascii_uppercase, digits

import matplotlib
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

from paper_images import Picture, Samples, printed

ALPHABET = ascii_uppercase + digits + "¥"
SIDE = 36
_FINE = 4  # glyphs are placed on a grid this much finer than the picture's


def _glyph(character: str) -> NDArray[np.float64]:
    path = Path(matplotlib.get_data_path()) / "fonts" / "ttf" / "DejaVuSansMono.ttf"
    font = ImageFont.truetype(path, 30 * _FINE)
    sheet = Image.new("L", (2 * SIDE * _FINE,) * 2)
    ImageDraw.Draw(sheet).text((SIDE, SIDE), character, 255, font)
    return np.asarray(sheet.crop(sheet.getbbox()), np.float64) / 255


def _strike(random: np.random.Generator, glyph: NDArray[np.float64]) -> Picture:
    sheet = np.zeros((SIDE * _FINE,) * 2)
    top, left = random.integers(_FINE, (SIDE - 1) * _FINE - np.array(glyph.shape), endpoint=True)
    sheet[top : top + glyph.shape[0], left : left + glyph.shape[1]] = glyph
    shape = sheet.reshape(SIDE, _FINE, SIDE, _FINE).mean(axis=(1, 3))
    patches, weave, noise = random.normal(size=(3, SIDE, SIDE))
    patches = ndimage.gaussian_filter(patches, 1.5, mode="wrap")
    ribbon = random.uniform(0.7, 1) * (1 + 0.12 * patches / patches.std() + 0.12 * weave)
    return printed(ndimage.gaussian_filter(shape, random.uniform(0.5, 0.8)) * ribbon + 0.03 * noise)


def characters(each: int, seed: int) -> Samples:
    """`each` strikes of every character. The answer is its place in `ALPHABET`."""
    random = np.random.default_rng(seed)
    glyphs = [_glyph(character) for character in ALPHABET]
    labels = np.repeat(np.arange(len(ALPHABET)), each)
    return [_strike(random, glyphs[label]) for label in labels], labels
