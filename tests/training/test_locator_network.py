"""The locator's sparse network and losses, against dense convolution and finite differences."""

import numpy as np
import pytest
from scipy import ndimage

from hlac.training import tuning
from hlac.training.locating.cells import SYMMETRIES, find_peaks, join, make_sample
from hlac.training.locating.losses import posterior
from hlac.training.locating.network import Network, shapes_of

FEATURES, KINDS = 5, 2


def scattered(seed):
    """A grid of inputs, which of its cells are active, and those cells as a sample."""
    rng = np.random.default_rng(seed)
    grid = rng.normal(0, 6, (7, 9, FEATURES)).astype(np.float32)
    active = rng.random((7, 9)) < 0.7
    return grid, active, make_sample(0, grid[active], active, np.empty((0, 3)))


@pytest.fixture
def network():
    return Network(shapes_of(FEATURES, (4, 3, 4), KINDS), np.random.default_rng(0))


def dense_logits(network, grid, active):
    for layer in network.layers:
        kernels = layer.weights.reshape(layer.side, layer.side, grid.shape[2], -1)
        planes = [
            sum(
                ndimage.correlate(grid[..., k], kernels[..., k, output], mode="constant")
                for k in range(grid.shape[2])
            )
            for output in range(kernels.shape[3])
        ]
        logits = np.dstack(planes) + layer.biases
        grid = logits.clip(0, tuning.ACTIVATION_CEILING) * active[..., None]
    return logits[active]


def test_a_batch_equals_dense_convolution_of_each_frame_with_inactive_cells_zeroed(network):
    frames = [scattered(seed) for seed in range(3)]
    batch = join([sample for _, _, sample in frames])
    wanted = np.concatenate([dense_logits(network, grid, active) for grid, active, _ in frames])
    assert network.logits(batch.inputs, batch.neighbours)[1:] == pytest.approx(wanted, abs=1e-3)


def test_the_symmetries_are_the_flips_and_turns_of_the_frame(network):
    grid, active, sample = scattered(0)
    batch = join([sample])
    by_order = [network.logits(batch.inputs, batch.neighbours[:, s])[1:].sum() for s in SYMMETRIES]
    by_frame = [
        dense_logits(network, np.rot90(grid[::flip], turns), np.rot90(active[::flip], turns)).sum()
        for flip in (1, -1)
        for turns in range(4)
    ]
    assert sorted(by_order) == pytest.approx(sorted(by_frame), rel=1e-4)
    assert np.diff(sorted(by_frame)).min() > 0.01


def test_the_gradient_is_the_slope_of_the_logits(network):
    batch = join([scattered(1)[2], scattered(2)[2]])
    inputs, rng = batch.inputs.astype(float), np.random.default_rng(3)
    errors = rng.normal(size=(len(inputs), KINDS))
    errors[0] = 0
    activations = network.activations(inputs, batch.neighbours)
    assert (activations[1] == tuning.ACTIVATION_CEILING).any()
    gradient = network.gradient(activations, batch.neighbours, errors.copy())

    def loss_with(index, change):
        network.parameters[index] += change
        loss = (network.logits(inputs, batch.neighbours) * errors).sum()
        network.parameters[index] -= change
        return loss

    step = 2.0**-14
    indices = range(len(gradient))
    slopes = [(loss_with(k, step) - loss_with(k, -step)) / (2 * step) for k in indices]
    assert gradient == pytest.approx(slopes, rel=0.02, abs=0.02)


def test_peaks_are_the_local_maxima_of_the_best_kind():
    grid, active, sample = scattered(4)
    logits = np.vstack([np.full((1, KINDS), -99), grid[active][:, :KINDS]])
    strengths = np.where(active, grid[..., :KINDS].max(axis=2), -99)
    wanted = np.argwhere(active & (strengths == ndimage.maximum_filter(strengths, 3)))
    found = sample.places[find_peaks(logits, join([sample]).neighbours) - 1]
    assert found[:, ::-1].tolist() == wanted.tolist()


def test_totals_promote_the_best_peaks_even_if_the_network_doubts_them():
    logits = np.array([[-2, -9], [-9, -3], [-3, -8], [-9, -9], [-8, -9]], np.float32)
    chances = posterior(logits, np.array([2.0, 1.0]))
    assert chances.round().tolist() == [[1, 0], [0, 1], [1, 0], [0, 0], [0, 0]]
    assert not posterior(logits, np.array([2.0, 0.0]))[:, 1].any()
