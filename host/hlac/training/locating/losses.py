"""What the network is taught by dots, and by totals alone. Each loss is given as its gradient."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from hlac.training import tuning
from hlac.training.arrays import Floats, Indices, Singles
from hlac.training.locating.cells import INACTIVE, Batch, find_peaks
from hlac.training.locating.network import Network

#: Gives the gradient by the parameters, for a batch seen under one of `SYMMETRIES`.
Loss = Callable[[Network, Batch, Indices], Singles]


def dot_loss(network: Network, batch: Batch, symmetry: Indices) -> Singles:
    """Cross-entropy, with each dot's object at the best of the four cells around the dot.

    A peak hides its neighbours, so they hardly count as mistakes. That leaves the network free to
    choose a cell when a dot lies between two, where a fixed heat map would lower both.
    """
    neighbours = batch.neighbours.take(symmetry, axis=1)
    activations = network.activations(batch.inputs, neighbours)
    logits = activations[-1]
    cells, distances, kinds = batch.targets()
    merits = logits[cells, kinds[:, None]] - tuning.PEAK_PULL * distances
    peaks = cells[np.arange(len(cells)), merits.argmax(axis=1)]

    errors = expit(logits)
    at_peaks = errors[peaks, kinds] - 1
    errors[neighbours[peaks].clip(0), kinds[:, None]] *= tuning.NEIGHBOUR_WEIGHT
    errors[peaks, kinds] = tuning.OBJECT_WEIGHT * at_peaks
    return network.gradient(activations, neighbours, errors)


def total_loss(totals: Floats) -> Loss:
    """Cross-entropy against the network's own peaks, once they are made to add up to `totals`.

    Nothing ties a peak to its object's centre, so the logits are averaged with those of the frame
    turned half round: a peak that strays then splits in two, and loses its height.
    """

    def loss(network: Network, batch: Batch, symmetry: Indices) -> Singles:
        rows = len(batch.inputs)
        upright = batch.neighbours.take(symmetry, axis=1)
        neighbours = np.concatenate([upright, upright[:, ::-1] + rows])
        neighbours[rows] = INACTIVE
        activations = network.activations(np.concatenate([batch.inputs] * 2), neighbours)
        logits = (activations[-1][:rows] + activations[-1][rows:]) / 2

        peaks = find_peaks(logits, upright)
        chances = expit(logits)
        errors = tuning.OFF_PEAK_WEIGHT * chances
        by_sample = np.split(peaks, np.searchsorted(peaks, batch.starts[1:]))
        for sample, own in zip(batch.samples, by_sample, strict=True):
            targets = posterior(logits[own], totals[sample.picture])
            errors[upright[own[targets.sum(axis=1) > 0.5]].clip(0)] *= tuning.NEIGHBOUR_WEIGHT
            errors[own] = chances[own] - targets
        errors[0] = 0
        return network.gradient(activations, neighbours, np.concatenate([errors] * 2))

    return loss


def posterior(logits: Singles, totals: Floats) -> Floats:
    """Each peak's chance of being each kind, with the logits shifted to give about `totals`."""
    objects = int(totals.sum())
    if not objects or not len(logits):
        return np.zeros(logits.shape)
    sharpened = tuning.POSTERIOR_SHARPNESS * logits.astype(float)
    ranked = np.sort(sharpened[:, totals > 0].max(axis=1))[::-1]
    # Start between the last peak that the total admits and the first that it does not.
    boundary = ranked[objects - 1 : objects + 1].mean() if objects < len(ranked) else ranked[-1] - 3
    shifts = np.where(totals > 0, -boundary, -np.inf)
    # Kinds take from each other, so their Newton steps would overshoot together.
    step = 1 if len(totals) == 1 else 0.5
    for _ in range(round(tuning.POSTERIOR_STEPS / step)):
        odds = np.exp(np.minimum(sharpened + shifts, 50))
        chances = odds / (1 + odds.sum(axis=1, keepdims=True))
        slopes = (chances * (1 - chances)).sum(axis=0) + tuning.POSTERIOR_DAMPING
        shifts += step * (totals - chances.sum(axis=0)) / slopes
    return np.asarray(chances)
