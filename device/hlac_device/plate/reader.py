"""The plate reader: two passes over a frame's rows, then the active process on each cluster."""

from hlac_device.plate.active import attend, dotted_edges
from hlac_device.plate.finding import find_plate
from hlac_device.plate.maps import COLOURS, A, B, C, D, Maps
from hlac_device.plate.matching import Matcher
from hlac_device.plate.result import PlateResult
from hlac_device.plate.sampling import Sampler
from hlac_spec import formats, limits
from hlac_spec.errors import HlacError
from hlac_spec.plate import Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from hlac_device.layout import Buffer, Kernel
    from hlac_device.plate.matching import Reading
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
        if kernel is None:
            from hlac_device.plate.kernel import run

            kernel = run
        self._format = fmt = formats.RGB888 if fmt is None else fmt
        if not 0 <= fmt < len(formats.NAMES):
            raise HlacError("unknown pixel format %d" % fmt)
        if not 0 < width <= limits.MAX_WIDTH:
            raise HlacError("a frame is 1 to %d pixels wide, not %d" % (limits.MAX_WIDTH, width))
        self._row_bytes = formats.row_bytes(fmt, width)
        self._stride = stride or self._row_bytes
        if self._stride < self._row_bytes:
            raise HlacError("a stride of %d bytes is shorter than a row" % stride)
        self._width, self._height = width, height
        self.memory = Memory(data)
        self.maps = Maps(kernel)
        #: Called with each reading while its cluster is still in map A.
        self.watcher: Callable[[Reading], None] | None = None
        self._plate: Window | None = None
        self.begin()

    def begin(self) -> None:
        """Start a frame, dropping any unfinished one."""
        self._measured = self._scanned = 0
        self._live = False

    def measure(self, buffer: "Buffer", rows: int, offset: int = 0) -> None:
        """First pass: the texture of the whole frame."""
        self._check(buffer, rows, offset, self._measured)
        if not self._measured:
            # Texture is stored last, so it replaces the colours.
            self._survey = self._sampler((0, 0, self._width, self._height), C, (A, A, A, A))
        if self._survey:
            self._survey.take(buffer, offset, self._stride, self._measured, rows)
        self._measured += rows

    def scan(self, buffer: "Buffer", rows: int, offset: int = 0) -> None:
        """Second pass: the colours of the plate."""
        self._check(buffer, rows, offset, self._scanned)
        if not self._scanned:
            if not self._live:
                self._require_all(self._measured)
                self._plate = self._find()
            self._close_up = self._sampler(self._plate, D, COLOURS + (B,))
        if self._close_up:
            self._close_up.take(buffer, offset, self._stride, self._scanned, rows)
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
        edges, scanned, self._plate = self._edges(), self._plate, self._find()
        if self._plate and not (scanned and _same_place(scanned, self._plate)):
            return None
        return self._interpret(edges)

    def read(self, buffer: "Buffer", height: int, offset: int = 0) -> PlateResult:
        """The result for a whole frame in memory."""
        if height < 1:
            raise HlacError("the frame has no rows")
        self._height = height
        self.begin()
        self.measure(buffer, height, offset)
        self.scan(buffer, height, offset)
        return self._interpret(self._edges())

    def _edges(self) -> "list[int]":
        return dotted_edges(self.maps) if self._plate else []

    def _interpret(self, edges: "list[int]") -> PlateResult:
        self._measured = self._scanned = -1
        result = PlateResult(self._plate if edges else None)
        if result.plate:
            matcher = Matcher(self.maps, self.memory)
            for cluster in attend(self.maps, self._format, edges, result):
                reading = matcher.read(cluster.may_be_figure)
                if reading:
                    result.add(cluster, reading)
                    if self.watcher:
                        self.watcher(reading)
        return result

    def _sampler(
        self, window: "Window | None", spare: int, outputs: "tuple[int, ...]"
    ) -> "Sampler | None":
        if window and formats.has_colour(self._format):
            return Sampler(self.maps, self._format, window, spare, outputs)
        return None

    def _find(self) -> "Window | None":
        return find_plate(self.maps, self._width, self._height) if self._survey else None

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
