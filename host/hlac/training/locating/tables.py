"""From a locator in floating point to the model file's 8-bit layers."""

import numpy as np

from hlac.training import tuning
from hlac.training.arrays import Floats, Singles, some_of
from hlac.training.lattice import nearest
from hlac.training.locating.cells import join
from hlac.training.locating.fitting import FloatLocator
from hlac.training.locating.gate import LARGEST_WEIGHT
from hlac.training.locating.network import layer_inputs
from hlac_spec.design import Layer, Locator
from hlac_spec.limits import MAX_BIAS, MAX_LAYER_SHIFT, OBJECT_STRENGTH

_ROUNDED_WEIGHT = 122  # at most, before feedback moves it
_LARGEST_ACTIVATION = 255
_STEPS_A_LOGIT = 16  # of the last layer's byte
# What a change of one in every input would add to the squared error. It holds weights near their
# real values along inputs that the samples never vary.
_RIDGE = 1.0


def integer_locator(locator: FloatLocator) -> Locator:
    """Each layer is rounded in turn, on what the rounded layers before it really give."""
    batch = join(list(some_of(locator.samples, tuning.QUANTISING_SAMPLES)))
    gate, network = locator.gate, locator.network
    activations = network.activations(batch.inputs, batch.neighbours)
    values = np.rint(batch.inputs @ np.linalg.inv(gate.whitening.astype(float)) + gate.mean)
    # Times the whole numbers that a layer reads, this gives the real ones, bar a constant.
    to_real = gate.whitening.astype(float)

    layers = []
    for layer, below in zip(network.layers, activations, strict=False):
        taps = layer.weights.reshape(layer.side**2, -1, len(layer.biases))
        weights = (to_real @ taps).reshape(layer.weights.shape)
        wanted = layer_inputs(layer.side, below, batch.neighbours) @ layer.weights + layer.biases
        if layer is network.layers[-1]:
            scale = float(_STEPS_A_LOGIT)
            targets = wanted * scale + OBJECT_STRENGTH
        else:
            scale = _LARGEST_ACTIVATION / tuning.ACTIVATION_CEILING
            targets = wanted * scale + 0.5  # the kernel's shift rounds down
        inputs = layer_inputs(layer.side, values, batch.neighbours)
        rounded = _rounded_layer(layer.side, weights * scale, inputs[1:], targets[1:])
        layers.append(rounded)

        sums = inputs @ np.transpose(rounded.weights) + rounded.biases
        values = np.floor(sums / np.exp2(rounded.shifts)).clip(0, _LARGEST_ACTIVATION)
        values[0] = 0
        to_real = np.eye(len(layer.biases)) / scale
    return Locator(locator.recipe.cell, locator.recipe.tones, gate.layer(), layers)


def _rounded_layer(side: int, weights: Floats, inputs: Singles, targets: Floats) -> Layer:
    """Inputs are correlated, so the weights not yet rounded absorb each one's error."""
    largest = np.maximum(np.abs(weights).max(axis=0), 1e-9)
    shifts = np.floor(np.log2(_ROUNDED_WEIGHT / largest)).clip(0, MAX_LAYER_SHIFT)
    centred = inputs - inputs.mean(axis=0)
    covariance = centred.T @ centred / len(inputs) + _RIDGE * np.eye(len(weights))
    basis = np.linalg.cholesky(covariance).T
    whole = np.array([nearest(basis, row) for row in (weights * np.exp2(shifts)).T])
    whole = whole.clip(-LARGEST_WEIGHT, LARGEST_WEIGHT)
    biases = np.rint((targets * np.exp2(shifts) - inputs @ whole.T).mean(axis=0))
    return Layer(
        side=side,
        weights=whole.astype(int).tolist(),
        biases=biases.clip(-MAX_BIAS, MAX_BIAS).astype(int).tolist(),
        shifts=shifts.astype(int).tolist(),
    )
