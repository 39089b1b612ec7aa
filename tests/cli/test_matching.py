"""Pairing objects with dots."""

from itertools import permutations
from math import dist

import numpy as np
import pytest

from hlac.matching import Dot, match_objects, match_summary

NAMES = ["nut", "bolt"]


def located(rows):
    return [{"name": NAMES[kind], "x": x, "y": y, "score": 50} for x, y, kind in rows]


def most_pairs(objects, dots, distance):
    """By trying every pairing."""
    fewer, more = sorted([objects, dots], key=len)
    return max(
        sum(a[2] == b[2] and dist(a, b) <= distance for a, b in zip(fewer, chosen, strict=True))
        for chosen in permutations(more, len(fewer))
    )


@pytest.mark.parametrize("seed", range(100, 140))
def test_as_many_pairs_are_made_as_can_be(seed):
    rng = np.random.default_rng(seed)
    objects, dots = (rng.integers([30, 30, 2], size=(rng.integers(7), 3)).tolist() for _ in "ab")
    match = match_objects(located(objects), dots, NAMES, 12)
    pairs = most_pairs(objects, dots, 12)
    assert list(map(len, match)) == [pairs, len(dots) - pairs, len(objects) - pairs]


def test_a_perfect_pair_gives_way_to_two_distant_ones():
    match = match_objects(located([(0, 0, 0), (20, 0, 0)]), [(20, 0, 0), (40, 0, 0)], NAMES, 20)
    assert len(match.found) == 2


def test_the_nearer_object_gets_the_dot_and_kinds_do_not_mix():
    far, near, bolt = objects = located([(0, 0, 0), (9, 0, 0), (50, 0, 1)])
    match = match_objects(objects, [(8, 0, 0), (50, 0, 0)], NAMES, 20)
    assert match == ([near], [Dot("nut", 50, 0)], [far, bolt])
    assert [match.mistakes(name) for name in NAMES] == [2, 1]
    assert match_summary([match])["f1"] == 2 / 5


def test_nothing_to_pair_has_no_f1():
    assert match_summary([match_objects([], [], NAMES, 20)])["f1"] is None
