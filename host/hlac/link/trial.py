"""Proving a slot on the board itself, before the board is made to depend on it."""

from contextlib import closing, suppress
from typing import NamedTuple

import numpy as np

from hlac.export.bundle import compile_module
from hlac.frames import Frame, to_frame
from hlac.link import device_source, reading
from hlac.link.connection import BoardError, Connection
from hlac.link.fitting import Settings
from hlac.scenes import trays
from hlac.targets.host import HostTarget
from hlac_spec import formats
from hlac_spec.errors import HlacError

_STRIP_BYTES = 6144
_FRAMES = 4
_LIVE = """
import gc, time
from hlac_device.app import Installed
installed = Installed(folder)
camera = installed.open()
def read():
    started = time.ticks_us()
    installed.read()
    return time.ticks_diff(time.ticks_us(), started)
"""


class Live(NamedTuple):
    frame_us: int  # with the wait for the camera
    free_bytes: int
    is_continuous: bool


def _enter(connection: Connection, slot: str, modules: dict[str, bytes]) -> None:
    connection.reset()
    connection.lend(modules)
    connection.execute(
        f"import os\nfolder = os.getcwd().rstrip('/') + '/{slot}'\nsys.path.insert(0, folder)"
    )


def self_test(connection: Connection, slot: str, arch: str, model: bytes, camera: Settings) -> int:
    """Check that the board's every count equals the host's, on noise and on a tray of objects.

    Returns the microseconds that the tray took. Each frame is a strip repeated, to spare the cable.
    """
    source = device_source(reading.MODULE.replace(".", "/"))
    _enter(connection, slot, {"hlac_remote.mpy": compile_module(source, "remote", arch)})
    remote = reading.RemoteModel(connection, "hlac_remote")
    (width, height), fmt = camera["size"], formats.NAMES.index(camera["format"])
    rows = max(1, min(height, _STRIP_BYTES // formats.row_bytes(fmt, width)))
    noise = np.random.default_rng(0).integers(0, 256, (min(rows, 5), width, 3), np.uint8)
    tray = np.tile(trays(1, 1, colour=True)[0].image[50:], (1, -(-width // 160), 1))
    for image in noise, tray[:rows, :width]:
        strip = to_frame(image, fmt)
        whole = Frame(np.resize(strip.rows, (height, strip.stride)), fmt, width)
        report, microseconds = remote.read(model, strip, height)
        with closing(HostTarget()) as host:
            if report != host.run(model, whole):
                raise HlacError(
                    "the self-test failed: the board's results differ from this computer's, so "
                    "it keeps what it had.\nTry `--kernel viper`, and please report this."
                )
    return microseconds


def run_live(connection: Connection, slot: str) -> Live:
    """Start the slot as a boot would, and read a few frames from the camera."""
    _enter(connection, slot, {})
    connection.execute(_LIVE)
    times, lost = [], None
    try:
        for _ in range(3 * _FRAMES):
            try:
                times.append(connection.evaluate("read()"))
            except BoardError as error:
                if error.kind not in ("CaptureError", "Overrun"):
                    raise
                lost = error
            if len(times) == _FRAMES:
                break
        if not times:
            raise HlacError(f"every capture failed, so the board keeps what it had: {lost}")
        connection.execute("gc.collect()")
        free, is_continuous = connection.evaluate("(gc.mem_free(), camera.continuous)")
        return Live(sorted(times)[len(times) // 2], free, is_continuous)
    finally:
        with suppress(HlacError):
            connection.execute("installed.close()")
