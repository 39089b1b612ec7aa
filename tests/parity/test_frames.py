"""Every kernel equals the oracle on random models, whatever the frame's size and layout."""

from functools import cache

import numpy as np
import pytest

from hlac.frames import to_frame
from hlac.targets import EMULATED
from hlac_spec import formats
from hlac_spec.design import encode
from support.parity import fine_cases, opened, oracle, random_case, read_case, small_cases
from support.random_models import between, random_design, random_frame

FORMATS = range(len(formats.NAMES))


@cache
def sizes(fmt):
    rng = np.random.default_rng([1, fmt])
    widths = 1, 31, 32, 33, 164, 641
    return [random_case(rng, fmt, w, h) for w in widths for h in (1, 2, between(rng, 17, 45))]


@cache
def black_and_white(fmt):
    rng = np.random.default_rng([2, fmt])
    images = [np.full((19, width), value, np.uint8) for width in (33, 64) for value in (0, 255)]
    return [read_case(random_design(rng, fmt), to_frame(image, fmt)) for image in images]


@cache
def layouts(fmt):
    rng = np.random.default_rng([3, fmt])
    return [
        read_case(random_design(rng, fmt), random_frame(rng, fmt, width, 9), offset, padding)
        for offset in range(4)
        for padding, width in ((0, 64), (1, 48), (2, 35), (3, 72), (4, 96))
    ]


@cache
def regions(fmt):
    rng = np.random.default_rng([4, fmt])
    places = [(left, between(rng, 0, 5), between(rng, 1, 70), 11) for left in range(9)]
    places += [(16, 0, 64, 20), (79, 19, 1, 1), (47, 3, 33, 17)]
    return [random_case(rng, fmt, 80, 20, roi=place) for place in places]


@pytest.mark.parametrize("fmt", FORMATS, ids=formats.NAMES)
@pytest.mark.parametrize("cases", [sizes, black_and_white, layouts, regions])
def test_a_whole_frame(kernel, cases, fmt):
    kernel.check(cases(fmt))


def test_every_stage_rounds_as_the_oracle_does(kernel):
    kernel.check(fine_cases())


def test_the_cases_reach_every_kind_of_answer():
    reports = [case.expected[0] for case in small_cases()]
    assert {report["unfamiliar"] for report in reports} == {False, True}
    assert len({report.get("label") for report in reports}) > 3
    assert sum(x[0] > x[24] > 0 for report in reports for x in report["features"]) > 20


@pytest.mark.parametrize("name", EMULATED[1:])
def test_a_target_reads_one_model_and_frame_after_another(name):
    rng = np.random.default_rng(5)
    with opened(name) as target:
        for fmt, width, height in (0, 40, 9), (5, 1024, 40), (1, 7, 3), (4, 40, 9):
            model, frame = encode(random_design(rng, fmt)), random_frame(rng, fmt, width, height)
            assert target.run(model, frame) == oracle(model, frame)
