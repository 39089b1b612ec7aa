"""A model as editable values, and its conversion to and from the model file."""

import json
import struct
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from hlac_spec import formats
from hlac_spec import model as model_file
from hlac_spec.envelope import seal
from hlac_spec.errors import HlacError
from hlac_spec.planes import GUARD_TERMS, LEVEL_TERMS, Guard, Meter, Plane


@dataclass(frozen=True)
class Output:
    """`raw = sum((weights[p] . x[p]) << plane_shifts[p]) + area_weight * pixels`.

    The output's value is `raw / 2**shift`. A classifier then subtracts `centre`.
    """

    weights: Sequence[Sequence[int]]
    plane_shifts: Sequence[int]
    shift: int
    area_weight: int = 0
    centre: int = 0


@dataclass(frozen=True)
class ClassMean:
    """A class's place in discriminant space; past `reach`, a squared distance, is unfamiliar."""

    point: Sequence[int]
    reach: int


@dataclass(frozen=True)
class Design:
    """Everything in a model file. `names` are the outputs', or a classifier's classes'."""

    task: int
    names: Sequence[str]
    planes: Sequence[Plane]
    outputs: Sequence[Output]
    max_width: int
    height: int = 0  # of the training frames, if they were all one size
    format: int = formats.GREY
    flags: int = 0
    meters: Sequence[Meter] = ()
    guards: Sequence[Guard] = ()
    classes: Sequence[ClassMean] = ()
    scale: tuple[int, int] = (1, 1)  # frame pixels to picture-file pixels
    roi: tuple[int, int, int, int] | None = None  # left, top, width, height
    notes: dict[str, Any] = field(default_factory=dict)


def _padded(terms: Sequence[tuple[int, int]], count: int) -> list[int]:
    return [value for term in [*terms, *[(0, 0)] * (count - len(terms))] for value in term]


def _name(name: str) -> bytes:
    text = name.encode()
    if len(text) > 255:
        raise HlacError(f"the name {name[:30]!r}... is longer than 255 bytes")
    return bytes([len(text)]) + text


def _records(design: Design) -> list[bytes]:
    pack = struct.pack
    counts = map(len, (design.meters, design.planes, design.guards, design.outputs, design.classes))
    frame = design.max_width, design.height, *design.scale, *(design.roi or (0, 0, 0, 0))
    parts = [pack(model_file.HEADER, design.task, design.flags, design.format, *counts, *frame)]
    parts += [pack(model_file.METER, *meter.channel, *meter[1:]) for meter in design.meters]
    for plane in design.planes:
        constant, terms, *floor = plane.level
        level = constant, *_padded(terms, LEVEL_TERMS), *floor
        parts.append(pack(model_file.PLANE, *plane.channel, *plane[1:-1], *level))
    for terms, low, high in design.guards:
        parts.append(pack(model_file.GUARD, *_padded(terms, GUARD_TERMS), low, high))
    for output in design.outputs:
        parts.append(pack(model_file.OUTPUT, output.shift, output.area_weight, output.centre))
        for shift, weights in zip(output.plane_shifts, output.weights, strict=True):
            parts.append(pack(model_file.WEIGHTS, shift, *weights))
    parts += [pack(f"<i{len(design.outputs)}h", c.reach, *c.point) for c in design.classes]
    parts += map(_name, design.names)
    notes = json.dumps(design.notes, separators=(",", ":")).encode() if design.notes else b""
    return [*parts, pack("<H", len(notes)), notes]


def encode(design: Design) -> bytes:
    """The model file for `design`, checked as a board would check it."""
    try:
        data = seal(b"".join(_records(design)), model_file.MAGIC, model_file.VERSION)
    except struct.error as error:
        raise HlacError(f"the model does not fit the file format: {error}") from error
    model_file.ModelFile(data)
    return data


def _notes(text: str) -> dict[str, Any]:
    try:
        return {**json.loads(text or "{}")}
    except (ValueError, TypeError, RecursionError) as error:
        raise HlacError("the model is invalid: bad notes") from error


def decode(data: bytes) -> Design:
    """The inverse of `encode`."""
    model = model_file.ModelFile(data)
    at = model.outputs_at

    def take(record: str) -> tuple[int, ...]:
        nonlocal at
        at += struct.calcsize(record)
        return struct.unpack_from(record, data, at - struct.calcsize(record))

    outputs = []
    for _ in range(model.output_count):
        head = take(model_file.OUTPUT)
        rows = [take(model_file.WEIGHTS) for _ in model.planes]
        outputs.append(Output([row[1:] for row in rows], [row[0] for row in rows], *head))
    classes = [take(f"<i{model.output_count}h") for _ in range(model.class_count)]
    roi = model.roi
    return Design(
        task=model.task,
        names=model.names,
        planes=model.planes,
        outputs=outputs,
        max_width=model.max_width,
        height=model.height,
        format=model.format,
        flags=model.flags,
        meters=model.meters,
        guards=[model.guard(index) for index in range(model.guard_count)],
        classes=[ClassMean(row[1:], row[0]) for row in classes],
        scale=(model.scale[0], model.scale[1]),
        roi=(roi[0], roi[1], roi[2], roi[3]) if roi else None,
        notes=_notes(model.notes),
    )
