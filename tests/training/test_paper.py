"""The paper's recipe for counts and measurements, and the pictures that its experiments use."""

import numpy as np
import pytest
from skimage.filters import threshold_otsu
from skimage.measure import euler_number, label

import hlac
from hlac import scenes
from paper_experiments import real_weights, unrounded
from paper_images import INK, blobs, characters, circles, triangles


def test_it_is_least_squares_on_the_counts_at_otsus_level():
    pictures, numbers = circles.circles(70, 1)
    model = hlac.train(pictures[:50], numbers[:50], paper=True)
    counts = np.array([model.predict(picture).features[0] for picture in pictures], float)
    weights = np.linalg.lstsq(counts[:50], numbers[:50])[0]
    np.testing.assert_allclose(unrounded(model, pictures), counts @ weights, atol=0.03)
    areas = [(picture <= threshold_otsu(picture)).sum() for picture in pictures]
    assert np.median(np.abs(counts[:, 0] / areas - 1)) < 0.005


def test_it_learns_eulers_formula():
    model = hlac.train(*blobs.objects(48, 1), paper=True)
    expected = np.zeros(26)
    expected[[0, 1, 3, 2, 4, 17, 19, 21, 23]] = 1, -1, -1, -0.5, -0.5, 0.5, 0.5, 0.5, 0.5
    np.testing.assert_allclose(real_weights(model, blobs.SIDE**2), expected, atol=0.01)


def test_holes_get_the_constant_that_they_need():
    model = hlac.train(*blobs.holes(42, 1), paper=True)
    pictures, numbers = blobs.holes(20, 2)
    assert real_weights(model, blobs.SIDE**2)[-1] == pytest.approx(1, abs=0.01)
    np.testing.assert_allclose(unrounded(model, pictures)[:, 0], numbers, atol=0.01)


@pytest.mark.parametrize("inverted", [False, True])
def test_the_objects_are_found_in_either_polarity(inverted):
    made = scenes.trays(12, 1)
    pictures = [255 - scene.image if inverted else scene.image for scene in made]
    model = hlac.train(pictures, [scene.area for scene in made], task="measure", paper=True)
    assert model.design.planes[0].dark == inverted


def test_an_empty_noisy_frame_is_not_counted_as_a_crowd():
    model = hlac.train(*circles.circles(30, 1), paper=True)
    empty = np.random.default_rng(0).normal(200, 10, (192, 256)).clip(0, 255).astype(np.uint8)
    assert sum(model.predict(empty).outputs.values()) <= 1


@pytest.mark.parametrize("connectivity", [1, 2])
def test_the_generators_answers_are_true(connectivity):
    for picture, number in zip(*blobs.objects(8, 3), strict=True):
        assert label(picture == INK, connectivity=connectivity).max() == number
        assert euler_number(picture == INK, connectivity) == number
    for picture, number in zip(*blobs.holes(8, 3), strict=True):
        assert label(picture == INK, connectivity=connectivity).max() == 1
        assert euler_number(picture == INK, connectivity) == 1 - number
    for picture, (large, small) in zip(*circles.circles(8, 3), strict=True):
        areas = np.bincount(label(picture < 130, connectivity=connectivity).ravel())[1:]
        assert [(abs(areas - np.pi * r**2) < 40).sum() for r in circles.RADII] == [large, small]


def test_the_sets_have_the_papers_sizes():
    assert np.bincount(triangles.triangles(28, 1)[1]).tolist() == [33, 51]
    pictures, labels = characters.characters(2, 1)
    assert np.shape(pictures) == (74, 36, 36)
    assert np.bincount(labels).tolist() == [2] * 37
