"""Runs a board's camera adapter under real MicroPython, against doubles of its driver."""

import json
import subprocess
from binascii import crc32
from pathlib import Path
from textwrap import dedent

import numpy as np

from hlac.deploy.boards import get_board
from hlac.engine.interpreter import find_micropython
from hlac.frames import to_frame
from hlac_spec import formats

ROOT = Path(__file__).parents[2]
SEARCH_PATH = [ROOT / "tests/adapters/doubles", ROOT / "device", ROOT / "shared"]
PRELUDE = """\
import json, sys, world
from bench import attempt, checksum, reader_for, say
from adapter import open_camera
"""


def micropython(folder, script, **variables):
    path = ":".join(map(str, [folder, *SEARCH_PATH]))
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
