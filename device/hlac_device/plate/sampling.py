"""Reduce a window of a streamed frame to maps, from 4 x 4 samples a cell."""

from hlac_device.plate.maps import Maps
from hlac_spec.plate import SAMPLE, SAMPLES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hlac_device.layout import Buffer

    Window = tuple[int, int, int, int]  # left, top, width, height, in pixels


class Sampler:
    """One pass over a frame. `outputs` are the maps for three components and for texture."""

    def __init__(
        self, maps: Maps, fmt: int, window: "Window", spare: int, outputs: "tuple[int, ...]"
    ) -> None:
        left, self._top, width, self._height = window
        self._maps = maps
        self._arguments = [fmt, 0, (left << 8) + width // 2, width, spare] + list(outputs)
        self._line = 0

    def take(self, buffer: "Buffer", offset: int, stride: int, first: int, rows: int) -> None:
        """Sample rows `first` to `first + rows - 1` of the frame, which start at `offset`."""
        while self._line < SAMPLES:
            row = self._top + (2 * self._line + 1) * self._height // (2 * SAMPLES) - first
            if row >= rows:
                return
            self._arguments[1] = offset + row * stride
            self._maps.run(SAMPLE, self._arguments, buffer, self._line)
            self._line += 1
