"""Rounding weights to 16 bits."""

import numpy as np
import pytest

import hlac
from hlac import scenes
from hlac.training.lattice import reduce_basis
from hlac.training.quantise import quantise, quantise_closely
from hlac_spec.errors import HlacError
from hlac_spec.heads.weights import accumulate
from hlac_spec.limits import MAX_PLANE_SHIFT


@pytest.fixture(scope="module")
def pictures():
    trays = scenes.trays(60, 0, size=(160, 120), most=30)
    counts = np.array([[hlac.features(t.image, level) for level in (48, 110)] for t in trays])
    return counts, np.array([sum(t.counts.values()) for t in trays], float)


def predictions(output, counts, pixels=0):
    assert np.abs(output.weights).max() <= 32767
    assert 0 <= min(output.plane_shifts) <= max(output.plane_shifts) <= MAX_PLANE_SHIFT
    return np.array([accumulate(output, x, pixels) for x in counts.tolist()]) / 2.0**output.shift


@pytest.mark.parametrize("planes", [1, 2])
@pytest.mark.parametrize("samples", [10, 24, 25, 26, 50, 60])
def test_unregularised_weights_keep_their_predictions(pictures, samples, planes):
    counts, truth = pictures[0][:samples, :planes], pictures[1][:samples]
    table = counts.reshape(samples, -1)
    weights = np.linalg.lstsq(table, truth)[0]
    output = quantise(weights.reshape(planes, 25), counts)
    assert np.abs(predictions(output, counts) - table @ weights).max() <= 0.05


def test_feedback_succeeds_where_plain_rounding_fails(pictures):
    counts, weights = pictures[0][:, :1], np.random.default_rng(0).normal(0, 0.2, 25)
    step = np.abs(weights).max() / 32767
    assert np.abs(counts @ (np.rint(weights / step) * step - weights)).max() > 0.05
    output = quantise([weights], counts)
    assert np.abs(predictions(output, counts) - counts[:, 0] @ weights).max() <= 0.05


def test_whole_weights_an_unused_plane_and_no_area_stay_exact(pictures):
    weights = np.zeros((2, 25))
    weights[0, :4] = 1, -1, -1, 3
    output = quantise(weights, pictures[0])
    assert np.array_equal(np.array(output.weights) / 2**output.shift, weights)
    assert output.area_weight == 0


def test_a_small_area_weight_is_kept_beside_large_weights(pictures):
    counts, pixels = pictures[0][:, :1], 160 * 160
    output = quantise([[-1] + [0] * 24], counts, 1 / pixels, pixels)
    assert predictions(output, counts, pixels) == pytest.approx(1 - counts[:, 0, 0], abs=0.01)


def test_huge_weights_need_a_negative_shift(pictures):
    counts, weights = pictures[0][:, :1], [[2.0**20] + [0] * 24]
    with pytest.raises(HlacError, match="too large"):
        quantise(weights, counts)
    output = quantise(weights, counts, lowest_shift=-60)
    assert np.array_equal(predictions(output, counts), 2.0**20 * counts[:, 0, 0])


def test_a_reduced_basis_spans_the_same_lattice_with_shorter_columns(pictures):
    basis = pictures[0][:, 0, :8].astype(float)
    change = reduce_basis(basis)
    assert np.array_equal(change, np.rint(change))
    assert abs(np.linalg.det(change)) == pytest.approx(1)
    assert np.median(np.linalg.norm(basis @ change, axis=0)) < np.linalg.norm(basis[:, 0]) / 10


def test_weights_that_sixteen_bits_cannot_hold_get_their_planes_twice(pictures):
    counts, weights = pictures[0][:, :1], np.random.default_rng(0).normal(0, 5, (1, 25))
    (output,), copies = quantise_closely([weights], counts, [0.0], 0, [1.0])
    assert copies == 2
    moved = predictions(output, np.tile(counts, (1, 2, 1))) - counts[:, 0] @ weights[0]
    assert np.abs(moved).max() <= 0.05
    assert quantise_closely([weights / 100], counts, [0.0], 0, [1.0])[1] == 1
