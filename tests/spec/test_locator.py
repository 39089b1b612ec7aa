"""The locator's oracle against other means to the same end, and the checks on its file."""

from dataclasses import replace
from fractions import Fraction
from math import floor

import numpy as np
import pytest
from scipy import ndimage

from hlac_spec import limits, model
from hlac_spec.design import Layer, decode, encode
from hlac_spec.errors import HlacError
from hlac_spec.oracle.cells import cell_amounts
from hlac_spec.oracle.network import evaluate, find_objects
from hlac_spec.planes import LUMA, Channel, Tone, plain_plane
from support.locators import features_of, locator_with_objects, textured_frame, unwired
from support.small_models import square_counter, square_locator


def by_scipy(layer, values):
    weights = np.reshape(layer.weights, (-1, layer.side, layer.side, values.shape[-1]))
    outputs = []
    for kernel, bias, shift in zip(weights, layer.biases, layer.shifts, strict=True):
        channels = zip(np.moveaxis(values, -1, 0), np.moveaxis(kernel, -1, 0), strict=True)
        total = sum(ndimage.correlate(*pair, mode="constant") for pair in channels)
        outputs.append(np.floor((total + bias) / 2**shift).clip(0, 255).astype(int))
    return np.stack(outputs, axis=-1)


@pytest.mark.parametrize("seed", range(12))
def test_the_network_is_scipys_correlation_within_the_dilated_gate(seed):
    rng = np.random.default_rng(seed)
    frame = textured_frame(rng, 5, 70, 50)
    design = locator_with_objects(rng, frame, 4)
    values = features = features_of(design, frame)
    is_open = by_scipy(design.locator.gate, features)[..., 0] > 0
    active = ndimage.binary_dilation(is_open, np.ones((3, 3)))
    for layer in design.locator.layers:
        values = by_scipy(layer, values)
        values[~active] = 0
    assert np.array_equal(evaluate(design.locator, features), values)


@pytest.mark.parametrize("seed", range(6))
def test_objects_are_scipys_maxima_once_ties_go_to_the_earlier_cell(seed):
    rng = np.random.default_rng(seed)
    outputs = rng.choice([0, 0, 0, 90, 127, 128, 200, 255], (11, 13, 3 - seed % 3))
    strengths = outputs.max(axis=-1)
    untied = strengths - np.arange(strengths.size).reshape(strengths.shape) / 1000
    is_peak = (untied == ndimage.maximum_filter(untied, 3, mode="constant")) & (strengths >= 128)

    def vertex(before, centre, after):
        """Of the parabola through three cells' centres, from the middle cell's edge."""
        return Fraction(1, 2) + Fraction(before - after, 2 * (before - 2 * centre + after))

    padded, expected = np.pad(strengths, 1), []
    for row, column in np.argwhere(is_peak).tolist():
        x = floor(8 * (column + vertex(*padded[row + 1, column : column + 3].tolist())))
        y = floor(8 * (row + vertex(*padded[row : row + 3, column + 1].tolist())))
        strength = strengths[row, column]
        kind = outputs[row, column].tolist().index(strength)
        expected.append((kind, x, y, {128: 0, 200: 56, 255: 100}[strength]))
    assert len(expected) > 5
    assert list(find_objects(outputs, 8)) == expected


@pytest.mark.parametrize("side", [2, 4, 8])
def test_amounts_count_the_pixels_that_erosion_by_a_line_removes(side):
    bits = np.random.default_rng(side).random((27, 35)) < 0.7
    across = np.array([[0, 0, 0], [1, 1, 1], [0, 0, 0]])

    def lost(*lines):
        return sum((bits & ~ndimage.binary_erosion(bits, line)).astype(int) for line in lines)

    pixels = np.stack([bits, lost(across, across.T), lost(np.eye(3), np.eye(3)[::-1])], axis=-1)
    amounts = cell_amounts(bits, side)
    assert amounts.shape == (27 // side, 35 // side, 3)
    for row, column in np.ndindex(amounts.shape[:2]):
        cell = pixels[row * side :][:side, column * side :][:, :side]
        assert amounts[row, column].tolist() == cell.sum(axis=(0, 1)).tolist()


def test_features_are_scaled_to_bytes():
    frame = textured_frame(np.random.default_rng(0), 0, 8, 4)
    frame.rows[:] = [[200, 200, 200, 200, 200, 0, 0, 0]] * 3 + [[200, 200, 200, 200, 0, 0, 0, 0]]
    features = features_of(unwired([plain_plane()], [Tone(LUMA, 1)], 4, 0), frame)
    assert features[0].tolist() == [[128, 13 * 4, 21 * 4, 200], [24, 5 * 4, 6 * 4, 38]]


@pytest.mark.parametrize("seed", range(8))
def test_decoding_loses_nothing(seed):
    rng = np.random.default_rng(seed)
    design = locator_with_objects(rng, textured_frame(rng, 5, 60, 40), 8)
    decoded = decode(encode(design))
    assert (decoded.head, decoded.locator.cell) == ("locate", 8)
    assert list(decoded.locator.tones) == design.locator.tones
    for found, layer in zip(decoded.locator.layers, design.locator.layers, strict=True):
        assert np.array_equal(found.weights, layer.weights)
    assert encode(decoded) == encode(design)


def test_only_a_model_that_needs_version_2_is_written_in_it():
    zoned = plain_plane()._replace(zone=(0, 0, 8, 8))
    files = square_counter(), square_locator(), square_counter(planes=[zoned])
    assert [model.ModelFile(data).version for data in files] == [1, 2, 2]


def test_a_tone_of_colour_needs_colour():
    design = unwired([plain_plane()], [Tone(Channel(256, 0, 0, 0), 4)], 4, 5, names=["a"])
    layer = Layer(1, [[1] * 4], [0], [0])
    data = encode(replace(design, locator=replace(design.locator, gate=layer, layers=[layer])))
    with pytest.raises(HlacError, match="needs colour"):
        model.ModelFile(data).check_frame(8, 8, 0)


SOUND = decode(square_locator())
ONE = Layer(1, [[1]], [0], [0])
FIRST = SOUND.locator.layers[0]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"cell": 12}, "bad cell"),
        ({"cell": 16}, "bad shrink"),
        ({"layers": []}, "bad layer count"),
        ({"layers": [FIRST] + [ONE] * limits.MAX_LAYERS}, "bad layer count"),
        ({"layers": [Layer(3, [[1] * 27], [0], [0])]}, "bad layer"),
        ({"layers": [FIRST, Layer(2, [[1] * 4], [0], [0])]}, "bad layer"),
        ({"layers": [Layer(1, [[1] * 3] * 33, [0] * 33, [0] * 33)]}, "bad layer"),
        ({"layers": [replace(FIRST, biases=[-limits.MAX_BIAS - 1])]}, "bad bias"),
        ({"layers": [replace(FIRST, shifts=[limits.MAX_LAYER_SHIFT + 1])]}, "bad layer shift"),
        ({"layers": [replace(FIRST, weights=[[128, 0, 0]])]}, "does not fit"),
        ({"layers": [ONE]}, "does not fit"),
        ({"layers": [replace(FIRST, biases=[0, 0])]}, "for each output"),
        ({"gate": Layer(1, [[1] * 3] * 2, [0, 0], [0, 0])}, "bad gate"),
    ],
)
def test_a_network_past_the_limits_is_refused(changes, message):
    with pytest.raises(HlacError, match=message):
        encode(replace(SOUND, locator=replace(SOUND.locator, **changes)))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"task": model.MEASURE}, "bad head"),
        ({"flags": model.CONVEYOR}, "bad flags"),
        ({"planes": [plain_plane()._replace(displacement=2)]}, "bad displacement"),
        ({"planes": [plain_plane()._replace(zone=(0, 0, 4, 4))]}, "bad zone"),
    ],
)
def test_what_does_not_go_with_a_locator_is_refused(changes, message):
    with pytest.raises(HlacError, match=message):
        encode(replace(SOUND, **changes))
