"""The plate reader: two passes over a frame's rows, then the active process on each cluster."""

from hlac_device.plate.active import attend, dotted_edges, is_dotted
from hlac_device.plate.finding import find_plate
from hlac_device.plate.maps import COLOURS, A, B, C, Maps
from hlac_device.plate.matching import Matcher
from hlac_device.plate.memory import Memory
from hlac_device.plate.result import PlateResult
from hlac_device.plate.sampling import Sampler
from hlac_spec import formats, limits
from hlac_spec.errors import HlacError
from hlac_spec.plate import CELLS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hlac_device.layout import Buffer, Kernel
    from hlac_device.plate.sampling import Window


class PlateReader:
    """Reads frames of one size and format; `stride` is in bytes, 0 for no padding.

    Use `read` on a frame in memory. Otherwise call `begin`, give every row to `measure` and then
    to `scan`, and call `finish`; these need `height`. Rows that come only once go to `feed`.
    """

    two_pass = True

    def __init__(
        self,
        data: bytes,
        width: int,
        height: int = 0,
        fmt: "int | None" = None,
        stride: int = 0,
        kernel: "Kernel | None" = None,
    ) -> None:
        self._format = fmt = formats.RGB888 if fmt is None else fmt
        if not 0 <= fmt < len(formats.NAMES):
            raise HlacError("unknown pixel format %d" % fmt)
        if not 0 < width <= limits.MAX_WIDTH:
            raise HlacError("a frame is 1 to %d pixels wide, not %d" % (limits.MAX_WIDTH, width))
        self._row_bytes = formats.row_bytes(fmt, width)
        self._stride = formats.checked_stride(fmt, width, stride)
        self._width = width
        self.memory = Memory(data)
        self.maps = Maps(kernel)
        self.matcher = Matcher(self.maps, self.memory)
        # The first pass wants only texture, which is stored last and so replaces the colours.
        self._survey = Sampler(self.maps, fmt, self._stride, C, (A, A, A, A))
        self._close_up = Sampler(self.maps, fmt, self._stride, C + CELLS // 2, COLOURS + (B,))
        self._set_height(height)
        self.begin()

    def begin(self) -> None:
        """Start a frame, dropping any unfinished one."""
        self._measured = self._scanned = 0
        self._live = False

    def measure(self, buffer: "Buffer", rows: int, offset: int = 0) -> None:
        """First pass: the texture of the whole frame."""
        self._check(buffer, rows, offset, self._measured)
        self._survey.take(buffer, offset, self._measured, rows)
        self._measured += rows

    def scan(self, buffer: "Buffer", rows: int, offset: int = 0) -> None:
        """Second pass: the colours of the plate."""
        self._check(buffer, rows, offset, self._scanned)
        if rows and not self._scanned and not self._live:
            self._require_all(self._measured)
            self._find()
        self._close_up.take(buffer, offset, self._scanned, rows)
        self._scanned += rows

    def feed(self, buffer: "Buffer", rows: int, offset: int = 0) -> None:
        """Scan rows where the previous frame's plate lay, and measure them for the next."""
        self._live = True
        self.measure(buffer, rows, offset)
        self.scan(buffer, rows, offset)

    def finish(self) -> "PlateResult | None":
        """The frame's result; None for a live frame in which the plate has come or moved."""
        self._require_all(self._scanned)
        self._measured = self._scanned = -1
        if not self._live:
            return self._interpret(self._edges())
        edges, scanned = self._edges(), self._close_up.window
        found = self._find()
        if found and not (scanned and _same_place(scanned, found)):
            return None
        return self._interpret(edges)

    def read(self, buffer: "Buffer", height: int, offset: int = 0) -> PlateResult:
        """The result for a whole frame in memory."""
        if height < 1:
            raise HlacError("the frame has no rows")
        self._set_height(height)
        self.begin()
        self.measure(buffer, height, offset)
        self.scan(buffer, height, offset)
        return self._interpret(self._edges())

    def _edges(self) -> "list[int]":
        return dotted_edges(self.maps) if self._close_up.window else []

    def _interpret(self, edges: "list[int]") -> PlateResult:
        self._measured = self._scanned = -1
        found = edges and is_dotted(self.maps, self._format)
        result = PlateResult(self._close_up.window if found else None)
        if result.plate:
            for cluster in attend(self.maps, self._format, edges, result):
                reading = self.matcher.read(cluster.may_be_figure)
                if reading:
                    result.add(cluster, reading)
        return result

    def _set_height(self, height: int) -> None:
        self._height = height
        if formats.has_colour(self._format):
            self._survey.window = 0, 0, self._width, height

    def _find(self) -> "Window | None":
        """Aim the second pass at the plate that the first one shows."""
        if self._survey.window:
            self._close_up.window = find_plate(self.maps, self._width, self._height)
        return self._close_up.window

    def _check(self, buffer: "Buffer", rows: int, offset: int, y: int) -> None:
        if y < 0:
            raise HlacError("call begin() before each frame")
        if self._height < 1:
            raise HlacError("the plate reader needs the frame's height to take its rows in parts")
        if y + rows > self._height:
            raise HlacError("the frame has more than its %d rows" % self._height)
        end = offset + (rows - 1) * self._stride + self._row_bytes
        if rows < 0 or offset < 0 or end > len(buffer):
            raise HlacError("the buffer is too short for %d rows" % rows)

    def _require_all(self, rows: int) -> None:
        if rows < 1 or rows != self._height:
            raise HlacError("the plate reader needs every row given to measure(), then to scan()")


def _same_place(a: "Window", b: "Window") -> bool:
    return all(abs(p - q) * 16 <= a[2] for p, q in zip(a, b))
