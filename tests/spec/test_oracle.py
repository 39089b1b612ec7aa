"""The oracle is the definition, so it is checked against other libraries and plain arithmetic."""

import math
from itertools import combinations, product

import cv2
import numpy as np
import pytest
from scipy import ndimage
from skimage.filters import threshold_otsu
from skimage.morphology import diamond, octagon

from hlac.frames import to_frame, to_image
from hlac_spec import formats
from hlac_spec.heads.sum import whole_count
from hlac_spec.masks import MASKS, SYMMETRY_CLASSES
from hlac_spec.oracle import levels, views
from hlac_spec.oracle.logarithm import log2
from hlac_spec.oracle.pixels import channel_values, components
from hlac_spec.planes import LUMA, SPLIT, Meter, plain_plane


def shape_of(mask):
    top, left = min(mask)
    return frozenset((y - top, x - left) for y, x in mask)


def test_the_masks_are_every_pattern_of_up_to_three_pixels_once():
    neighbours = [offset for offset in product((-1, 0, 1), repeat=2) if offset != (0, 0)]
    patterns = {shape_of([(0, 0), *rest]) for n in range(3) for rest in combinations(neighbours, n)}
    assert len(MASKS) == len(patterns) == 25
    assert {shape_of(mask) for mask in MASKS} == patterns


def test_symmetry_classes_are_the_orbits_under_flips_and_turns():
    index = {shape_of(mask): j for j, mask in enumerate(MASKS)}
    for members in SYMMETRY_CLASSES:
        mask = MASKS[members[0]]
        images = [
            [(sy * p[swap], sx * p[1 - swap]) for p in mask]
            for sy, sx, swap in product((1, -1), (1, -1), (0, 1))
        ]
        assert {index[shape_of(image)] for image in images} == set(members)


@pytest.mark.parametrize("displacement", [1, 3])
def test_counts_equal_erosion_by_each_mask(displacement):
    bits = np.random.default_rng(0).random((23, 31)) < 0.6
    expected = []
    for mask in MASKS:
        element = np.zeros((2 * displacement + 1,) * 2, bool)
        element[tuple((np.array(mask).T + 1) * displacement)] = True
        expected.append(ndimage.binary_erosion(bits, element).sum())
    assert views.count_masks(bits, displacement) == expected


@pytest.mark.parametrize("seed", range(8))
def test_otsu_separates_as_well_as_scikit_images(seed):
    rng = np.random.default_rng(seed)
    modes = rng.normal(60, 12, 4000), rng.normal(170, 20, rng.integers(50, 6000))
    samples = np.concatenate(modes).clip(0, 255).astype(np.int64)

    def between_class_variance(upper):
        return upper.var() * (samples[upper].mean() - samples[~upper].mean()) ** 2

    # Means are rounded to 1/128, so on a flat optimum the level itself may be a neighbour.
    best = between_class_variance(samples > threshold_otsu(samples))
    assert between_class_variance(samples >= levels.otsu(samples)) > 0.9995 * best


def test_meter_statistics():
    pixels = components(np.array([[10, 20, 30, 200]], np.uint8), formats.GREY, 4)
    stats = levels.meter_stats(pixels, formats.GREY, Meter(LUMA, 1, 8, SPLIT))
    assert [stat / 16 for stat in stats] == [65, 47.5, 10, 30, 200, 115]


def test_local_contrast_is_the_difference_from_a_box_filter():
    values = np.random.default_rng(1).integers(60, 190, (20, 27))
    mean = ndimage.uniform_filter(values.astype(float), 7, mode="nearest")
    assert np.abs(views.contrast(values, 3, False) - (128 + values - mean)).max() <= 0.51
    ratio = 128 + 128 * (values - mean) / (mean + 8)
    assert np.abs(views.contrast(values, 3, True) - ratio).max() < 2.5


@pytest.mark.parametrize(
    ("steps", "shape"), [(1, diamond(1)), (2, octagon(3, 1)), (4, octagon(5, 2))]
)
def test_dilation_grows_an_octagon(steps, shape):
    dot = np.pad(np.array([[255]], np.uint8), steps)
    plane = plain_plane()._replace(dilate=steps)
    grown = views.plane_bits(components(dot, formats.GREY, len(dot)), formats.GREY, plane, [])
    assert np.array_equal(grown, shape)


def test_the_logarithm_is_within_two_units():
    for value in [*range(1, 300), 65535, 1 << 26, 12345678]:
        assert abs(log2(value) - 1024 * math.log2(value)) < 2


def test_counts_round_half_up_and_are_never_negative():
    assert [whole_count(raw, 2) for raw in (-9, -1, 1, 2, 5, 6)] == [0, 0, 0, 1, 1, 2]


@pytest.mark.parametrize(
    "fmt", [formats.RGB565_LE, formats.RGB565_BE, formats.YUV422, formats.RGB888]
)
def test_every_colour_format_gives_the_pictures_luma_and_colours(fmt):
    rgb = np.random.default_rng(2).integers(30, 226, (5, 4, 3), np.uint8).repeat(2, axis=1)
    frame = to_frame(rgb, fmt)
    luma = channel_values(components(*frame), fmt, LUMA)
    assert np.abs(luma - cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)).max() <= 6
    assert np.abs(to_image(frame).astype(int) - rgb).max() <= 7


def test_rgb565_and_mono_bit_orders():
    red = np.array([[[255, 0, 0]]], np.uint8)
    assert to_frame(red, formats.RGB565_LE).rows.tobytes() == b"\x00\xf8"
    assert to_frame(red, formats.RGB565_BE).rows.tobytes() == b"\xf8\x00"
    assert to_frame(np.array([[255, 0, 0]], np.uint8), formats.MONO).rows.tobytes() == b"\x01"
