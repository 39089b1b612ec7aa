"""A blob is a closed outline whose radius varies with five random harmonics, stretched by up to 1.6
and turned. For objects, each 160x160 two-level picture holds 1 to 8 separate blobs of radius 6 to
20. For holes, it holds one blob of radius 45 to 55, with 0 to 6 blobs of radius 4 to 12 cut out of
it. A blob is drawn again if joining pixels to 4 or to 8 neighbours would count it differently.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from paper_images import Samples, printed

SIDE = 160
Bits = NDArray[np.bool_]
_EIGHT = np.ones((3, 3), bool)


def _is_one_solid_piece(bits: Bits) -> bool:
    return bool(ndimage.label(bits)[1] == 1 and ndimage.label(~bits)[1] == 1)


def _blob(random: np.random.Generator, radii: tuple[int, int], room: Bits) -> Bits:
    """A blob that lies wholly in `room`."""
    y, x = np.ogrid[:SIDE, :SIDE]
    harmonics = np.arange(2, 7)[:, None]
    places = np.argwhere(room)
    while True:
        radius, stretch = random.uniform(*radii), np.sqrt(random.uniform(1, 1.6))
        cy, cx = random.choice(places) + random.uniform(-0.5, 0.5, 2)
        turn = np.exp(1j * random.uniform(0, 2 * np.pi))
        depths, phases = random.uniform(0, (0.4, 2 * np.pi), (5, 2)).T[..., None]
        near = (x - cx) ** 2 + (y - cy) ** 2 < (2.1 * radius) ** 2
        turned = (x - cx + 1j * (y - cy))[near] * turn
        points = turned.real / stretch + 1j * turned.imag * stretch
        waves = depths / harmonics * np.cos(harmonics * np.angle(points) + phases)
        bits = np.zeros_like(room)
        bits[near] = np.abs(points) <= radius * (1 + waves.sum(axis=0))
        if not (bits & ~room).any() and _is_one_solid_piece(bits):
            return bits


def _scatter(random: np.random.Generator, number: int, radii: tuple[int, int], area: Bits) -> Bits:
    """Blobs that keep two pixels from each other and from the edge of `area`."""
    blobs = np.zeros_like(area)
    for _ in range(number):
        blobs |= _blob(random, radii, ndimage.binary_erosion(area & ~blobs, _EIGHT, 2))
    return blobs


def objects(count: int, seed: int) -> Samples:
    """The answer is the number of objects."""
    random = np.random.default_rng(seed)
    numbers, frame = random.integers(1, 9, count), np.ones((SIDE, SIDE), bool)
    return [printed(_scatter(random, n, (6, 20), frame)) for n in numbers], numbers


def holes(count: int, seed: int) -> Samples:
    """The answer is the number of holes."""
    random = np.random.default_rng(seed)
    numbers, frame = random.integers(0, 7, count), np.ones((SIDE, SIDE), bool)
    pictures = []
    for number in numbers:
        body = _scatter(random, 1, (45, 55), frame)
        pictures.append(printed(body & ~_scatter(random, number, (4, 12), body)))
    return pictures, numbers
