"""The board's side of `hlac capture`."""

from binascii import b2a_base64

from hlac_spec import formats

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hlac_device.camera import Camera


def send_picture(camera: "Camera") -> None:
    """Print a fresh frame as base64, a line for each row, without the rows' padding."""
    length = formats.row_bytes(camera.format, camera.width)

    def send(buffer: "Any", rows: int, offset: int) -> None:
        view: "Any" = memoryview(buffer)
        for start in range(offset, offset + rows * camera.stride, camera.stride):
            print(b2a_base64(view[start : start + length]).decode(), end="")

    camera.picture(send)
