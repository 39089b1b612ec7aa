"""What the tests' scripts use to exercise an adapter."""

import json
from binascii import crc32

import world

from hlac_spec import formats
from hlac_spec.errors import HlacError


def say(*values):
    for value in values:
        print(json.dumps(value))


def attempt(action, *arguments):
    """What `action` returns, or the kind and text of its error."""
    try:
        return action(*arguments)
    except HlacError as error:
        return f"{type(error).__name__}: {error}"


def checksum(camera, method="deliver", row_us=0, call_us=0):
    """The CRC-32 of a frame's rows, as seen by a sink that takes its time before it looks."""
    crc, size = 0, formats.row_bytes(camera.format, camera.width)

    def sink(buffer, rows, offset):
        nonlocal crc
        world.advance(call_us + rows * row_us)
        for start in range(offset, offset + rows * camera.stride, camera.stride):
            crc = crc32(memoryview(buffer)[start : start + size], crc)

    getattr(camera, method)(sink)
    return crc


def reader_for(camera):
    import hlac_device

    with open("model.hlac", "rb") as file:
        return hlac_device.load(
            file.read(), camera.width, camera.height, camera.format, camera.stride
        )
