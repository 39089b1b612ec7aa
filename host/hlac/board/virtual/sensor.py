"""The virtual board's sensor: pictures from files, in the layout that its adapter reads."""

import json
import sys
from os import PathLike
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from hlac.data.images import list_images, read_image, reduce_image
from hlac.data.limits import FRAME_WIDTH
from hlac.frames import to_frame
from hlac_spec import formats
from hlac_spec.errors import HlacError

_COLOUR = "rgb565le", "rgb888"
_LINE_SCAN_ROWS = 8


class Sensor:
    """Plays the images in a folder and below it, in order of name.

    Every frame has one `size`: by default the first picture's, reduced as training would reduce it.
    Other pictures are scaled and cropped to it. One that cannot be read is a failed capture.
    """

    def __init__(
        self,
        folder: str | PathLike[str],
        size: tuple[int, int] | None = None,
        fps: int = 10,
        colour: bool = True,
        line_scan: bool = False,
    ) -> None:
        self.paths = list_images(folder)
        if not self.paths:
            raise HlacError(f"{folder} holds no images for the camera to play")
        self.size = size or self._natural_size()
        self._offer = {
            "size": self.size,
            "formats": ["grey", *_COLOUR] if colour else ["grey"],
            "fps": fps,
            "rows": _LINE_SCAN_ROWS if line_scan else 0,
        }

    def _natural_size(self) -> tuple[int, int]:
        first = read_image(self.paths[0])
        scale = min(FRAME_WIDTH, first.shape[1]), first.shape[1]
        height, width = reduce_image(first, scale).shape[:2]
        return width, height

    def _frame(self, path: Path, fmt: int) -> bytes:
        try:
            picture = Image.fromarray(read_image(path))
        except HlacError as error:
            print(error, file=sys.stderr)
            return b""
        if picture.size != self.size:
            picture = ImageOps.fit(picture, self.size, Image.Resampling.BOX)
        return to_frame(np.asarray(picture), fmt).rows.tobytes()

    def contents(self, path: str) -> bytes:
        """The file that the adapter opens as /camera.json or /FORMAT/NUMBER; any other is empty."""
        name, _, number = path.lstrip("/").partition("/")
        if name in formats.NAMES and number.isdecimal() and int(number) < len(self.paths):
            return self._frame(self.paths[int(number)], formats.NAMES.index(name))
        return json.dumps(self._offer).encode() if name == "camera.json" else b""
