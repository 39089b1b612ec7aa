"""Default models for each task, trained and then run through each interface."""

import ctypes
import subprocess
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import hlac
from hlac import plates
from hlac.atomic import write_folder
from hlac.data.images import list_images, read_image
from hlac.deploy.c import c_files
from hlac.engine import cost
from hlac.frames import Frame, to_frame
from hlac.model import PlateModel, parse
from hlac.scenes import Scene, shapes, trays
from hlac.targets import open_target
from speed.cases import fastest, show

SIZES = (160, 120), (640, 480)


def _jobs(size: tuple[int, int]) -> Iterator[tuple[str, list[Any], list[Any], dict[str, Any]]]:
    grey, colour = (trays(41, seed=81, size=size, colour=c) for c in (False, True))
    counters: list[tuple[str, list[Scene], dict[str, Any]]] = [
        ("count", grey, {}),
        ("count, colour", colour, {}),
        ("count, --method sum", grey, {"method": "sum"}),
        ("count, with dots", grey, {"dots": [scene.dots for scene in grey[1:]]}),
        ("conveyor", grey, {"conveyor": True}),
    ]
    for title, scenes, options in counters:
        yield title, [s.image for s in scenes], [s.counts["seeds"] for s in scenes], options
    yield "measure", [s.image for s in grey], [s.area for s in grey], {"task": "measure"}
    figures = shapes(41, seed=81, size=size)
    yield "classify", [s.image for s in figures], [s.label for s in figures], {}


def _c_export_seconds(model: bytes, frame: Frame) -> float:
    """The export as a user would build it, with `cc -O2`."""
    with tempfile.TemporaryDirectory() as folder:
        write_folder(Path(folder, "export"), c_files(parse(model)))
        sources, library = Path(folder, "export/src").glob("*.c"), Path(folder, "export.so")
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", *sources, "-o", library], check=True)
        export = ctypes.CDLL(str(library))
    reader, result = (ctypes.create_string_buffer(1 << 18) for _ in range(2))
    pixels = frame.rows.tobytes()
    read = partial(export.hlac_read, reader, pixels, ctypes.c_size_t(len(pixels)), frame.height)
    if export.hlac_init(reader, frame.width, 0) or read(result):
        raise RuntimeError("the C export refused the frame")
    return fastest(partial(read, result), 0.1)


def _microseconds(target_name: str, model: bytes, frame: Frame) -> float:
    with open_target(target_name) as target:
        return 1e6 * fastest(partial(target.run, model, frame), 0.1)


def report(data: Path) -> None:
    rows: list[list[object]] = []
    for size in SIZES:
        for title, (fresh, *images), (_, *targets), options in _jobs(size):
            started = time.perf_counter()
            model = hlac.train(images, targets, **options)
            seconds = time.perf_counter() - started
            frame = to_frame(fresh, model.design.format)
            times = [_microseconds(name, model.data, frame) for name in ("host", "micropython")]
            times.append(1e6 * _c_export_seconds(model.data, frame))
            instructions = cost.measure(model.data, [frame])
            rows.append([title, "{}x{}".format(*size), seconds, *times, instructions])
    reader = plates.default_model()
    frame = PlateModel(reader).frame_of(read_image(list_images(data / "plates/scan38")[0]))
    times = [_microseconds(name, reader, frame) for name in ("host", "micropython")]
    rows.append(["plate", f"{frame.width}x{frame.height}", None, *times, None, None])
    headings = ["task", "frame", "train s", "Python µs", "MicroPython µs", "C export µs"]
    show("Default models from 40 generated pictures", [*headings, "M4 instructions a pixel"], rows)
