"""A triangle's corners are drawn uniformly from a disc of radius 60, and drawn again if an angle is
under 15 degrees or the longest side under 50 pixels. Nothing keeps it away from a right angle. As
in the paper, 11 of every 28 are acute, and each is shown at three random turns, filled, in a
128x128 two-level picture.
"""

import numpy as np
from numpy.typing import NDArray

from paper_images import Picture, Samples, printed

KINDS = "acute", "obtuse"
SIDE = 128
TURNS = 3


def _corners(random: np.random.Generator, obtuse: bool) -> NDArray[np.complex128]:
    while True:
        corners = 60 * np.sqrt(random.random(3)) * np.exp(2j * np.pi * random.random(3))
        sides = np.roll(corners, -1) - corners
        angles = np.abs(np.angle(-np.roll(sides, 1) / sides, deg=True))
        if angles.min() >= 15 and np.abs(sides).max() >= 50 and (angles.max() > 90) == obtuse:
            return np.asarray(corners, complex)


def _filled(corners: NDArray[np.complex128]) -> Picture:
    y, x = np.ogrid[:SIDE, :SIDE]
    points = (x + 1j * y - (SIDE - 1) / 2 * (1 + 1j))[..., None]
    on_left = ((points - corners) / (np.roll(corners, -1) - corners)).imag > 0
    return printed(np.asarray(on_left.all(axis=2) | ~on_left.any(axis=2)))


def triangles(count: int, seed: int) -> Samples:
    """Three pictures of each of `count` triangles. The answer is the place in `KINDS`."""
    random = np.random.default_rng(seed)
    kinds = np.arange(count) % 28 >= 11
    pictures = []
    for obtuse in kinds:
        corners = _corners(random, obtuse)
        pictures += [_filled(corners * np.exp(2j * np.pi * t)) for t in random.random(TURNS)]
    return pictures, np.repeat(kinds, TURNS).astype(np.int64)
