"""Every kernel counts tiles as the oracle does, whatever the grid."""

import numpy as np

from hlac_spec.oracle.views import count_masks, count_tiles
from hlac_spec.planes import Grid
from support.tiles import check_tiles, tile_cases


def test_random_grids(kernel):
    check_tiles(kernel, 120)


def test_most_cases_have_something_to_count():
    assert sum(any(expected) for *_, expected in tile_cases(120)) > 80


def test_a_window_round_an_object_counts_that_object_alone():
    rng = np.random.default_rng(19)
    bits = rng.random((30, 50)) < 0.6
    bits[6:19, 10:32] = False
    bits[7:18, 11:31] = thing = rng.random((11, 20)) < 0.6
    assert count_tiles(bits, Grid(11, 7, 20, 11, 1, 1)).tolist() == [[count_masks(thing)]]
