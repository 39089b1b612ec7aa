"""A board's camera, opened from the host. Nothing is installed for it."""

from base64 import b64decode
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from hlac.board.connection import BoardError, Connection
from hlac.deploy.boards import Board
from hlac.deploy.bundle import compile_module
from hlac.deploy.camera import Settings
from hlac.deploy.installation import adapter_file
from hlac.deploy.sources import device_source
from hlac.frames import Frame
from hlac_spec import formats
from hlac_spec.errors import HlacError

_MODULES = (
    *(f"hlac_device/{name}" for name in ("__init__", "camera", "agent/__init__", "agent/photo")),
    *(f"hlac_spec/{name}" for name in ("__init__", "errors", "formats")),
)


class RemoteCamera:
    """Call `open` first. `settings` then opens the same camera again, exposure included."""

    def __init__(self, connection: Connection, board: Board, arch: str) -> None:
        self._connection = connection
        self.settings: Settings = {}
        modules = {f"{m}.mpy": compile_module(device_source(m), m, arch) for m in _MODULES}
        connection.load_into_ram(modules | adapter_file(board, arch))
        connection.execute(
            "from hlac_adapter import open_camera\n"
            "from hlac_device.agent.photo import send_picture\n"
            "camera = None"
        )

    def open(self, settings: Settings, choices: Sequence[str] = ()) -> None:
        """Open it in the first pixel format of `choices` that it offers, or as `settings` say."""
        self.close()
        errors = []
        for attempt in [settings | {"format": name} for name in choices] or [settings]:
            try:
                self._connection.execute(f"camera = open_camera({attempt!r})")
            except BoardError as error:
                errors.append(error)
            else:
                self.settings = self._connection.evaluate("camera.settings")
                return
        raise errors[0]

    def picture(self) -> Frame:
        """A frame begun after this call. Raises `BoardError` if it is lost; the next may not be."""
        (width, height), fmt = self.settings["size"], formats.NAMES.index(self.settings["format"])
        length = formats.row_bytes(fmt, width)
        lines = self._connection.execute("send_picture(camera)").split()
        # A driver, or the owner's row source, may print messages among the rows.
        rows = [b64decode(line) for line in lines if len(line) == (length + 2) // 3 * 4]
        if len(rows) != height:
            raise HlacError("a picture was damaged on its way from the board: check the cable")
        return Frame(np.frombuffer(b"".join(rows), np.uint8).reshape(height, length), fmt, width)

    def close(self) -> None:
        with suppress(HlacError):  # the reset that follows stops it too
            self._connection.execute("camera and camera.close()\ncamera = None")
