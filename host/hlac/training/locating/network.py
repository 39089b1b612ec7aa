"""The locator's network in floating point: convolutions on active cells, and their gradients.

This is submanifold sparse convolution (Graham and van der Maaten, 2017): every layer is zero at
the inactive cells. A layer is then one gather of rows and one matrix product. Activations have a
ceiling, as the kernel's bytes do; without it they grow until a byte is too coarse for them.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hlac.training import tuning
from hlac.training.arrays import Indices, Singles
from hlac.training.locating.cells import in_windows

#: The logit of an inactive cell, which is never an object.
NO_OBJECT = -30.0


class Shape(NamedTuple):
    side: int
    inputs: int
    outputs: int

    @property
    def fan_in(self) -> int:
        return self.side**2 * self.inputs


class FloatLayer(NamedTuple):
    side: int
    #: Shaped (side * side * inputs, outputs).
    weights: Singles
    biases: Singles


def shapes_of(features: int, channels: Sequence[int], kinds: int) -> list[Shape]:
    """A 1x1 layer, a 3x3 one for each further number of `channels`, and a 1x1 to the kinds."""
    middle = [Shape(3, inputs, outputs) for inputs, outputs in pairwise(channels)]
    return [Shape(1, features, channels[0]), *middle, Shape(1, channels[-1], kinds)]


def _layers_in(values: Singles, shapes: Sequence[Shape]) -> list[FloatLayer]:
    """Layers that are views of one flat array, which the optimiser can update at once."""
    layers, start = [], 0
    for shape in shapes:
        table = values[start:][: (shape.fan_in + 1) * shape.outputs].reshape(-1, shape.outputs)
        layers.append(FloatLayer(shape.side, table[:-1], table[-1]))
        start += table.size
    return layers


def layer_inputs(side: int, values: Singles, neighbours: Indices) -> Singles:
    """What a layer multiplies by its weights, given the outputs of the layer before."""
    if side == 1:
        return values
    return in_windows(values, neighbours).reshape(len(values), -1)


class Network:
    def __init__(self, shapes: Sequence[Shape], rng: np.random.Generator) -> None:
        self.shapes = shapes
        self.parameters = np.zeros(sum((s.fan_in + 1) * s.outputs for s in shapes), np.float32)
        self.layers = _layers_in(self.parameters, shapes)
        for layer, shape in zip(self.layers, shapes, strict=True):
            layer.weights[:] = rng.normal(0, np.sqrt(2 / shape.fan_in), layer.weights.shape)
        last = self.layers[-1]
        last.weights[:] *= tuning.FIRST_OUTPUT_GAIN
        last.biases[:] = tuning.FIRST_LOGIT

    def activations(self, inputs: Singles, neighbours: Indices) -> list[Singles]:
        """The inputs and each layer's outputs for a batch. The last are a logit for each kind."""
        activations = [inputs]
        for layer in self.layers:
            outputs = layer_inputs(layer.side, activations[-1], neighbours) @ layer.weights
            outputs += layer.biases
            if layer is self.layers[-1]:
                outputs[0] = NO_OBJECT
            else:
                outputs.clip(0, tuning.ACTIVATION_CEILING, out=outputs)
                outputs[0] = 0
            activations.append(outputs)
        return activations

    def logits(self, inputs: Singles, neighbours: Indices) -> Singles:
        return self.activations(inputs, neighbours)[-1]

    def gradient(self, activations: list[Singles], neighbours: Indices, errors: Singles) -> Singles:
        """The loss's gradient by `parameters`, given its gradient by the logits, `errors`."""
        gradient = np.empty_like(self.parameters)
        parts = _layers_in(gradient, self.shapes)
        ones = np.ones(len(errors), np.float32)
        errors[0] = 0
        for index in reversed(range(len(self.layers))):
            side, inputs, outputs = self.shapes[index]
            below, taps = activations[index], side * side
            parts[index].biases[:] = ones @ errors
            # A cell is its neighbour's neighbour on the opposite side. So one gather of the
            # errors, with the taps reversed, serves both the weights and the layer below.
            gathered = layer_inputs(side, errors, neighbours)
            by_weight = (below.T @ gathered).reshape(inputs, taps, outputs)[:, ::-1]
            parts[index].weights[:] = by_weight.transpose(1, 0, 2).reshape(-1, outputs)
            if index:
                reversed_taps = self.layers[index].weights.reshape(taps, inputs, outputs)[::-1]
                errors = np.dot(gathered, reversed_taps.transpose(0, 2, 1).reshape(-1, inputs))
                errors *= (below > 0) & (below < tuning.ACTIVATION_CEILING)
        return gradient
