"""Runs a board's camera adapter under real MicroPython, against doubles of its driver."""

import json
import subprocess
from binascii import crc32
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import dedent

import numpy as np

from hlac.atomic import write_folder
from hlac.deploy.boards import get_board
from hlac.deploy.bundle import runtime_files
from hlac.engine.interpreter import ARCH, find_micropython
from hlac.frames import to_frame
from hlac_spec import formats
from support.parity import EVERYTHING

ROOT = Path(__file__).parents[2]
DOUBLES = ROOT / "tests/adapters/doubles"
PRELUDE = """\
import json, sys, world
from bench import attempt, checksum, reader_for, say
from adapter import open_camera
"""


@cache
def runtime():
    """A folder with the bundled runtime, for any model."""
    folder = TemporaryDirectory(prefix="hlac-")
    modules = ["hlac_device.camera", "hlac_device.pace"]
    write_folder(Path(folder.name), runtime_files(EVERYTHING, ARCH, "viper", modules))
    return folder


def micropython(folder, script, **variables):
    path = ":".join(map(str, [folder, DOUBLES, runtime().name]))
    command = [find_micropython(), "-X", "heapsize=8M", "-c", script]
    environment = {"MICROPYPATH": path, **variables}
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def run_adapter(folder, board, script, faults=(), **variables):
    """The values that `script` passed to `say`."""
    (folder / "adapter.py").write_text(get_board(board).camera_source())
    script = f"import world\nworld.faults.update({list(faults)})\n{PRELUDE}{dedent(script)}"
    return [json.loads(line) for line in micropython(folder, script, **variables).splitlines()]


def stage(folder, fmt, width, height):
    """Put coloured noise in front of the doubles. Returns the frame and its CRC-32."""
    picture = np.random.default_rng(width).integers(0, 256, (height, width, 3), np.uint8)
    frame = to_frame(picture, formats.NAMES.index(fmt))
    (folder / f"scene-{fmt}-{width}x{height}.raw").write_bytes(frame.rows.tobytes())
    return frame, crc32(frame.rows.tobytes())
