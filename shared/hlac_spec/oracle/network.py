"""From the features of each cell to objects: a locator's gate, layers and peaks."""

from collections.abc import Iterator

import numpy as np

from hlac_spec.design import Layer, Locator
from hlac_spec.limits import OBJECT_STRENGTH
from hlac_spec.oracle.pixels import Ints
from hlac_spec.oracle.views import Bits


def neighbourhoods(values: Ints) -> list[Ints]:
    """Nine arrays: each cell's neighbour at each place of a 3x3, in raster order; 0 outside."""
    rows, columns = values.shape[:2]
    padded = np.pad(values, [(1, 1), (1, 1)] + [(0, 0)] * (values.ndim - 2))
    return [padded[dy : dy + rows, dx : dx + columns] for dy in range(3) for dx in range(3)]


def apply_layer(layer: Layer, values: Ints) -> Ints:
    """Its outputs at every cell. Both arrays are shaped (rows, columns, channels)."""
    if layer.side == 3:
        values = np.concatenate(neighbourhoods(values), axis=-1)
    sums = values @ np.array(layer.weights, np.int64).T + np.array(layer.biases, np.int64)
    outputs: Ints = np.clip(sums >> np.array(layer.shifts, np.int64), 0, 255)
    return outputs


def active_cells(gate: Layer, features: Ints) -> Bits:
    """The cells at which the gate is open, and their neighbours."""
    active: Bits = np.any(neighbourhoods(apply_layer(gate, features)[..., 0]), axis=0)
    return active


def evaluate(locator: Locator, features: Ints) -> Ints:
    """The last layer's outputs, shaped (rows, columns, kinds)."""
    active = active_cells(locator.gate, features)
    values = features
    for layer in locator.layers:
        values = apply_layer(layer, values) * active[..., np.newaxis]
    return values


def find_objects(outputs: Ints, cell: int) -> Iterator[tuple[int, int, int, int]]:
    """Each peak's kind, x, y and score, in raster order, in pixels from the grid's corner."""
    strengths = outputs.max(axis=-1)
    around = neighbourhoods(strengths)
    is_object = strengths >= OBJECT_STRENGTH
    is_object &= strengths > np.max(around[:4], axis=0)
    is_object &= strengths >= np.max(around[5:], axis=0)
    for row, column in np.argwhere(is_object).tolist():
        _, up, _, left, centre, right, _, down, _ = (int(each[row, column]) for each in around)
        x = column * cell + cell * (centre - left) // (2 * centre - left - right)
        y = row * cell + cell * (centre - up) // (2 * centre - up - down)
        score = (centre - OBJECT_STRENGTH) * 100 // (255 - OBJECT_STRENGTH)
        yield int(outputs[row, column].argmax()), x, y, score
