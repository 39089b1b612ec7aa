"""The head that locates: a small network runs on a grid of cells, and its peaks are the objects."""

from collections.abc import Sequence
from struct import calcsize, unpack_from
from struct import pack as pack_fields
from typing import Any

from hlac_spec import limits
from hlac_spec.design import Design, Layer, Locator
from hlac_spec.errors import HlacError
from hlac_spec.model import ModelFile, checked_channel, require
from hlac_spec.oracle.cells import cell_features
from hlac_spec.oracle.network import evaluate, find_objects
from hlac_spec.planes import FEATURES_PER_PLANE, Tone

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hlac_spec.oracle.frame import Scene

LOCATOR = "<3B"  # cell, tones, layers; the tones, the gate and the layers follow
TONE = "<4hB"  # channel, step
LAYER = "<2B"  # side, outputs; a NEURON for each output follows
NEURON = "<iB"  # bias, shift; a signed byte for each weight follows
NEURON_BYTES = calcsize(NEURON)


class StoredLayer:
    """A checked layer, whose weights stay in the file."""

    def __init__(self, model: ModelFile, inputs: int) -> None:
        self.side, self.outputs = model.take(LAYER)
        require(self.side in (1, 3) and 0 < self.outputs <= limits.MAX_LAYER_OUTPUTS, "layer")
        self.inputs = inputs
        self.weight_count = self.side * self.side * inputs  # of one output
        self._data = model.data
        self._at = model.skip(self.outputs * (NEURON_BYTES + self.weight_count))
        for output in range(self.outputs):
            bias, shift, _ = self.neuron(output)
            require(abs(bias) <= limits.MAX_BIAS, "bias")
            require(shift <= limits.MAX_LAYER_SHIFT, "layer shift")

    def neuron(self, output: int) -> "tuple[int, int, bytes]":
        """An output's bias, its shift, and the bytes of its weights."""
        at = self._at + output * (NEURON_BYTES + self.weight_count)
        bias, shift = unpack_from(NEURON, self._data, at)
        at += NEURON_BYTES
        return bias, shift, self._data[at : at + self.weight_count]


class Records:
    def __init__(self, model: ModelFile) -> None:
        require(not model.flags, "flags")
        require(not model.output_count and not model.class_count, "output count")
        require(len(model.planes) <= limits.MAX_LOCATOR_PLANES, "plane count")
        self.cell, tone_count, layer_count = model.take(LOCATOR)
        require(self.cell in (4, 8, 16, 32, 64), "cell")
        require(tone_count <= limits.MAX_TONES, "tone count")
        require(0 < layer_count <= limits.MAX_LAYERS, "layer count")
        for plane in model.planes:
            require(self.cell // plane.shrink in (2, 4, 8), "shrink")
            require(plane.displacement == 1, "displacement")
        self.tones = tuple(self._tone(model) for _ in range(tone_count))

        inputs = FEATURES_PER_PLANE * len(model.planes) + tone_count
        self.gate = StoredLayer(model, inputs)
        require(self.gate.side == 1 and self.gate.outputs == 1, "gate")
        self.layers = []
        for _ in range(layer_count):
            self.layers.append(StoredLayer(model, inputs))
            inputs = self.layers[-1].outputs
        require(self.layers[0].side == 1, "layer")
        self.name_count = inputs

    def _tone(self, model: ModelFile) -> Tone:
        fields = model.take(TONE)
        step = fields[4]
        require(step and not self.cell % step, "tone")
        return Tone(checked_channel(fields), step)


def _pack_layer(layer: Layer, inputs: int) -> bytes:
    records = [pack_fields(LAYER, layer.side, len(layer.weights))]
    if not len(layer.weights) == len(layer.biases) == len(layer.shifts):
        raise HlacError("a layer needs weights, a bias and a shift for each output")
    for weights, bias, shift in zip(layer.weights, layer.biases, layer.shifts):
        records.append(pack_fields(f"{NEURON}{layer.side**2 * inputs}b", bias, shift, *weights))
    return b"".join(records)


def pack(design: Design) -> bytes:
    locator = design.locator
    assert locator
    records = [pack_fields(LOCATOR, locator.cell, len(locator.tones), len(locator.layers))]
    records += [pack_fields(TONE, *tone.channel, tone.step) for tone in locator.tones]
    inputs = FEATURES_PER_PLANE * len(design.planes) + len(locator.tones)
    records.append(_pack_layer(locator.gate, inputs))
    for layer in locator.layers:
        records.append(_pack_layer(layer, inputs))
        inputs = len(layer.weights)
    return b"".join(records)


def _unpack_layer(stored: StoredLayer) -> Layer:
    biases, shifts, weight_bytes = zip(*map(stored.neuron, range(stored.outputs)))
    weights: Sequence[Sequence[int]] = [tuple(memoryview(row).cast("b")) for row in weight_bytes]
    return Layer(stored.side, weights, biases, shifts)


def unpack(model: ModelFile) -> dict[str, Any]:
    head = model.head
    layers = [_unpack_layer(stored) for stored in head.layers]
    locator = Locator(head.cell, head.tones, _unpack_layer(head.gate), layers)
    return {"outputs": (), "locator": locator}


def answer(design: Design, scene: "Scene") -> dict[str, Any]:
    locator = design.locator
    assert locator
    features = cell_features(scene.pixels, scene.format, design.planes, scene.planes, locator)
    left, top = design.roi[:2] if design.roi else (0, 0)
    counts = dict.fromkeys(design.names, 0)
    objects = []
    for kind, x, y, score in find_objects(evaluate(locator, features), locator.cell):
        name = design.names[kind]
        counts[name] += 1
        objects.append({"name": name, "x": left + x, "y": top + y, "score": score})
    return {"outputs": counts, "objects": objects, "raw": list(counts.values())}
