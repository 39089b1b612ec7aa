"""The files with which a board counts from power-up. `docs/flashing.md` shows their layout."""

import json
from collections.abc import Mapping
from hashlib import sha256

from hlac.deploy.boards import Board
from hlac.deploy.bundle import compile_module, runtime_files
from hlac.deploy.camera import Settings, camera_settings
from hlac.deploy.sources import device_source
from hlac.model import AnyModel
from hlac_device.launcher import SLOTS

LAUNCHER = "hlac_board.py"
LAUNCHER_HEADING = "# Written by hlac: starts the newest whole slot.\n"
MANIFEST = "manifest.txt"
MAIN = "import hlac_board\n\nhlac_board.run()\n"


def checksum(data: bytes) -> str:
    """What the launcher's function of this name gives for a file."""
    return sha256(data).hexdigest()[:16]


def launcher_source() -> bytes:
    return (LAUNCHER_HEADING + device_source("hlac_device/launcher")).encode()


def adapter_file(board: Board, arch: str) -> dict[str, bytes]:
    return {"hlac_adapter.mpy": compile_module(board.camera_source(), "hlac_adapter", arch)}


def slot_files(
    model: AnyModel, board: Board, arch: str, kernel: str, camera: Settings
) -> dict[str, bytes]:
    """All that a slot holds but its manifest."""
    settings = {"camera": camera, "conveyor": model.is_conveyor, "paced": board.streams}
    return {
        **runtime_files(model.needs, arch, kernel, ["hlac_device.app", "hlac_device.camera"]),
        **adapter_file(board, arch),
        "model.hlac": model.data,
        "settings.json": json.dumps(settings, sort_keys=True).encode(),
    }


def manifest(files: Mapping[str, bytes], generation: int) -> bytes:
    """A line with the checksum of the rest, which gives that of each file."""
    checksums = {name: checksum(data) for name, data in files.items()}
    body = json.dumps({"generation": generation, "files": checksums}, sort_keys=True).encode()
    return checksum(body).encode() + b"\n" + body


def installation_files(model: AnyModel, board: Board, arch: str, kernel: str) -> dict[str, bytes]:
    """Everything that a board needs, by path from the folder that holds its main.py.

    Refuses a model that the board's camera does not suit.
    """
    files = slot_files(model, board, arch, kernel, camera_settings(model, board))
    files[MANIFEST] = manifest(files, 1)
    return {
        **{f"{SLOTS[0]}/{name}": data for name, data in files.items()},
        f"{SLOTS[1]}/{MANIFEST}": b"",  # or an earlier `hlac flash` might outrank these files
        LAUNCHER: launcher_source(),
        "main.py": MAIN.encode(),
    }
