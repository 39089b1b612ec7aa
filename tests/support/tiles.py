"""Planes counted in the tiles of random grids, with the oracle's counts."""

from functools import cache

import numpy as np

from hlac_device.plan import Plan
from hlac_spec.oracle.pixels import components
from hlac_spec.oracle.views import count_masks, count_tiles, plane_bits
from hlac_spec.planes import Grid, plain_plane
from support.random_models import between, pick, random_frame, random_planes


def random_grid(rng, width, height):
    """It may end inside the plane or far beyond it."""
    return Grid(
        left=pick(rng, (0, between(rng, 0, width))),
        top=pick(rng, (0, between(rng, 0, height))),
        tile_width=pick(rng, (1, 3, 8, 13, 32, 45, 64, 70)),
        tile_height=pick(rng, (1, 2, 5, 8, 40)),
        columns=pick(rng, (1, 2, 5, 12)),
        rows=pick(rng, (1, 1, 2, 6)),
    )


def tile_case(rng, fmt, width, height):
    """Some planes have no grid, and share their stages with ones that do."""
    planes = [plain_plane(), *random_planes(rng, 0)]
    grids = [random_grid(rng, width // p.shrink, height // p.shrink) for p in planes]
    grids[1:] = [pick(rng, (grid, grid, grid, None)) for grid in grids[1:]]
    frame = random_frame(rng, fmt, width, height)
    expected = []
    for plane, grid in zip(planes, grids, strict=True):
        bits = plane_bits(components(*frame), fmt, plane, [])
        if grid:
            expected += count_tiles(bits, grid, plane.displacement).ravel().tolist()
        else:
            expected += count_masks(bits, plane.displacement)
    cuts = [*sorted(rng.integers(0, height, 3).tolist()), height]
    return Plan(planes, (), fmt, width, grids), frame, cuts, expected


@cache
def tile_cases(count):
    rng = np.random.default_rng(18)
    sizes = (70, 9), (33, 12), (1, 1), (150, 7), (64, 20), (7, 3)
    return [tile_case(rng, between(rng, 0, 5), *sizes[k % len(sizes)]) for k in range(count)]


def check_tiles(kernel, count=6):
    for index, (plan, frame, cuts, expected) in enumerate(tile_cases(count)):
        buffers = plan.words.tobytes(), frame.rows.tobytes()
        assert kernel.call("count_tiles", buffers, plan.size, cuts) == expected, f"case {index}"
