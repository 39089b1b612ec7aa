"""Each 256x192 picture holds 0 to 8 circles of diameter 28 and 0 to 8 of diameter 14, at least one
in all, at any sub-pixel position and at least 4 pixels apart. The camera blurs them (sigma 1 pixel)
and adds noise (sigma 10 grey levels, against a contrast of 140), which leaves the outlines ragged.
"""

import numpy as np
from scipy import ndimage

from paper_images import INK, PAPER, Picture, Samples, printed

WIDTH, HEIGHT = 256, 192
RADII = 14, 7
GAP = 4


def _picture(random: np.random.Generator, radii: list[int]) -> Picture:
    y, x = np.ogrid[:HEIGHT, :WIDTH]
    ink = np.zeros((HEIGHT, WIDTH))
    placed: list[tuple[float, float, int]] = []
    while len(placed) < len(radii):
        radius = radii[len(placed)]
        edge = radius + GAP
        cx, cy = random.uniform(edge, (WIDTH - edge, HEIGHT - edge))
        if all(np.hypot(cx - px, cy - py) >= edge + other for px, py, other in placed):
            placed.append((cx, cy, radius))
            ink += np.clip(radius + 0.5 - np.sqrt((x - cx) ** 2 + (y - cy) ** 2), 0, 1)
    noise = random.normal(0, 10 / (PAPER - INK), ink.shape)
    return printed(ndimage.gaussian_filter(ink, 1.0) + noise)


def circles(count: int, seed: int) -> Samples:
    """The answers are the numbers of large and of small circles."""
    random = np.random.default_rng(seed)
    numbers = np.column_stack(np.divmod(random.integers(1, 81, count), 9))
    return [_picture(random, np.repeat(RADII, row).tolist()) for row in numbers], numbers
