"""Classifiers whose planes are counted in zones."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import hlac_device
from hlac import native
from hlac.engine.features import FeatureExtractor
from hlac.frames import to_frame
from hlac.targets import EMULATED
from hlac_spec import limits
from hlac_spec.design import decode, encode
from hlac_spec.errors import HlacError
from hlac_spec.planes import plain_plane
from support.parity import opened, read_case, with_tight_guards
from support.random_models import between, pick, random_frame, random_zoned_design


@cache
def zoned_cases():
    rng, cases = np.random.default_rng(21), []
    for index in range(48):
        fmt = index % 6
        width, height = pick(rng, ((20, 32), (70, 19), (33, 8), (131, 24)))
        plane_count = limits.MAX_PLANES if index % 8 == 0 else between(rng, 1, 9)
        design = random_zoned_design(rng, fmt, width, height, plane_count)
        if index % 5 == 0:
            design = replace(design, roi=(3, 2, width, height), max_width=200, height=0)
            width, height = width + between(rng, 3, 9), height + between(rng, 2, 5)
        frame = random_frame(rng, fmt, width, height)
        cases.append(read_case(with_tight_guards(design, frame), frame, between(rng, 0, 3)))
    return cases


def test_random_zoned_classifiers(kernel):
    assert sum(np.any(case.expected[0]["features"]) for case in zoned_cases()) > 35
    kernel.check(zoned_cases())


def test_decoding_keeps_the_zones():
    design = random_zoned_design(np.random.default_rng(22), 0, 20, 32, 9)
    assert list(decode(encode(design)).planes) == design.planes


def test_a_zone_counts_what_lies_in_it():
    image = np.zeros((12, 20), np.uint8)
    image[1:4, 2:6] = image[7:9, 12:17] = 255
    zones = (0, 0, 10, 12), (10, 0, 10, 12), (0, 0, 4, 2), None
    extractor = FeatureExtractor([plain_plane()._replace(zone=zone) for zone in zones])
    assert extractor.counts(to_frame(image))[:, 0].tolist() == [12, 10, 2, 22]


@pytest.mark.parametrize("name", EMULATED)
def test_a_frame_of_another_size_is_refused(name):
    rng = np.random.default_rng(23)
    model = encode(random_zoned_design(rng, 0, 20, 32, 2))
    with opened(name) as target:
        for width, height in (19, 32), (21, 32), (20, 31), (20, 33):
            with pytest.raises(HlacError, match=f"is {width}x{height}, but .* zones need 20x32"):
                target.run(model, random_frame(rng, 0, width, height))


@pytest.mark.parametrize("rows", [31, 33])
def test_a_stream_of_another_height_is_refused(rows):
    model = encode(random_zoned_design(np.random.default_rng(24), 0, 20, 32, 2))
    reader = hlac_device.load(model, 20, kernel=native.kernel())
    with pytest.raises(HlacError, match="zones need 20x32"):
        reader.feed(bytes(20 * rows), rows)
        reader.finish()
