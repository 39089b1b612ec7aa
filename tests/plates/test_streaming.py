"""The reader as a board uses it: rows in parts, live frames, and a small heap."""

import platform
from contextlib import closing

import numpy as np
import pytest

import hlac_device
from hlac import native
from hlac.deploy.bundle import compile_module, runtime_files
from hlac.engine.interpreter import ARCH
from hlac.frames import to_frame
from hlac.model import parse
from hlac.plates import default_model
from hlac.targets.micropython import SERVER, MicroPython
from hlac_spec import formats
from hlac_spec.errors import HlacError
from support.parity import laid_out
from support.plates import draw_plate

STREAMER = """
from micropython import heap_lock, heap_unlock
import hlac_device

def stream(model, path, width, height, fmt, stride):
    reader = hlac_device.load(model, width, height, fmt, stride)
    row = bytearray(stride)
    reports = []
    for steps in [(reader.measure, reader.scan), (reader.feed,), (reader.feed,)]:
        reader.begin()
        for step in steps:
            with open(path, "rb") as file:
                if len(steps) == 1:
                    heap_lock()
                while file.readinto(row):
                    step(row, 1)
                if len(steps) == 1:
                    heap_unlock()
        report = reader.finish().report()
        assert not reports or report == reports[0]
        reports = [report]
    return report
"""


def reader_for(*shape):
    return hlac_device.load(default_model(), *shape, native.kernel("plate"))


def whole(frame):
    reader = reader_for(frame.width, 0, frame.format, 0)
    return reader.read(frame.buffer, frame.height).report()


def live(reader, image):
    reader.begin()
    for row in to_frame(image).rows:
        reader.feed(row, 1)
    result = reader.finish()
    return result and result.report()


@pytest.mark.parametrize(("size", "strip"), [(100, 1), (301, 7), (301, 300)])
def test_padded_strips_give_the_whole_frames_report(size, strip):
    frame = to_frame(draw_plate("47", size=size), formats.RGB565_BE)
    pixels, shape = laid_out(frame, offset=3, padding=5)
    reader = reader_for(*shape)
    for step in reader.measure, reader.scan:
        for y in range(0, size, strip):
            step(pixels, min(strip, size - y), 3 + y * shape[3])
    assert reader.finish().report() == whole(frame)
    assert whole(frame)["figure"] == "47"


def test_a_live_frame_waits_until_the_plate_has_stopped_moving():
    table = np.full((200, 400, 3), 180, np.uint8)
    left, right = table.copy(), table.copy()
    left[:, :200], right[:, 200:] = draw_plate("3", size=200), draw_plate("6", size=200)
    reader = reader_for(400, 200, formats.RGB888, 0)
    reports = [live(reader, image) for image in (left, left, right, right, table)]
    assert reports == [
        None,
        whole(to_frame(left)),
        None,
        *map(whole, map(to_frame, (right, table))),
    ]
    assert [reports[i]["figure"] for i in (1, 3, 4)] == ["3", "6", None]


@pytest.mark.parametrize(
    ("height", "calls", "message"),
    [
        (0, [("measure", 1)], "needs the frame's height"),
        (4, [("measure", 3), ("scan", 3)], "every row"),
        (4, [("measure", 4), ("measure", 1)], "more than its 4 rows"),
        (9, [("measure", 9)], "too short"),
        (4, [("read", 4), ("measure", 1)], "call begin"),
    ],
)
def test_misuse_is_refused(height, calls, message):
    reader = reader_for(10, height, formats.RGB888, 0)
    with pytest.raises(HlacError, match=message):
        for name, rows in calls:
            getattr(reader, name)(bytes(30 * 8), rows)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="viper needs x86-64")
@pytest.mark.parametrize(("figure", "hidden"), [("74", "21"), ("K", "")])
def test_a_96_kb_heap_gives_the_hosts_scores(figure, hidden, tmp_path):
    frame = to_frame(draw_plate(figure, hidden=hidden, size=320), formats.RGB565_LE)
    (tmp_path / "frame").write_bytes(frame.rows.tobytes())
    files = runtime_files(parse(default_model()).needs, ARCH, "viper", [SERVER])
    files["streamer.mpy"] = compile_module(STREAMER, "streamer", ARCH)
    shape = frame.width, frame.height, frame.format, frame.stride
    with closing(MicroPython(files, 96 * 1024)) as device:
        report = device.call(
            "streamer", "stream", [default_model()], str(tmp_path / "frame"), *shape
        )
    assert report["interpretations"]
    assert report == whole(frame)
