"""Feeding a frame's rows to a kernel. Nothing is allocated between `begin` and `finish`."""

from hlac_device import layout
from hlac_device.plan import Plan
from hlac_device.result import Result
from hlac_spec import formats
from hlac_spec.errors import HlacError
from hlac_spec.model import Model
from hlac_spec.planes import follows_frame

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hlac_device.layout import Buffer, Kernel


class Scanner:
    """Runs one model on frames of one width and format; `stride` is in bytes, 0 for no padding.

    Use `read` on a frame in memory. Otherwise call `begin`, give every row to `measure` (if
    `two_pass`) and then to `scan`, and call `finish`. Rows that come only once go to `feed`.
    """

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
            from hlac_device.kernel import run

            kernel = run
        self.model = model = Model(data)
        fmt = model.format if fmt is None else fmt
        model.check_frame(width, height, fmt)
        self._row_bytes = formats.row_bytes(fmt, width)
        self._stride = stride or self._row_bytes
        if self._stride < self._row_bytes:
            raise HlacError("a stride of %d bytes is shorter than a row" % stride)
        self._width, self._format = width, fmt
        left, self._top, width, rows = model.roi or (0, 0, width, 0)
        self._bottom = self._top + rows if rows else 0
        self.max_rows = model.max_rows(self._width)
        self.kernel = kernel
        self.state = Plan(model.planes, model.meters, fmt, width, model).state()
        self.state[layout.STRIDE] = self._stride
        self.state[layout.LEFT] = left
        self.two_pass = bool(model.meters)
        self._follows = any(follows_frame(plane.level) for plane in model.planes)
        self._levels_known = False
        self.begin()

    def begin(self) -> None:
        """Start a frame, dropping any unfinished one."""
        self._measured = self._scanned = 0
        self._live = False
        self.kernel(self.state, layout.BEGIN, self.state, 0)

    def measure(self, buffer: "Buffer", rows: int, offset: int = 0) -> None:
        self.send(layout.MEASURE, buffer, rows, offset, self._measured)
        self._measured += rows

    def scan(self, buffer: "Buffer", rows: int, offset: int = 0) -> None:
        if self.two_pass and not self._scanned and not self._live:
            self.kernel(self.state, layout.SETTLE, self.state, 0)
        self.send(layout.SCAN, buffer, rows, offset, self._scanned)
        self._scanned += rows

    def feed(self, buffer: "Buffer", rows: int, offset: int = 0) -> None:
        """Scan rows at the previous frame's levels, and measure them for the next."""
        self._live = True
        if self.two_pass:
            self.measure(buffer, rows, offset)
        self.scan(buffer, rows, offset)

    def finish(self) -> "Result | None":
        """The frame's result; None for a first live frame, if its levels follow the frame."""
        if self._scanned < 1:
            raise HlacError("the frame has no rows")
        self.model.check_frame(self._width, self._scanned, self._format)
        if self.two_pass and self._measured != self._scanned:
            raise HlacError("this model needs every row given to measure(), then to scan()")
        self.kernel(self.state, layout.END, self.state, 0)
        blind = self._live and self._follows and not self._levels_known
        if self._live:
            self.kernel(self.state, layout.SETTLE, self.state, 0)
        result = self._decide()
        return None if blind else result

    def read(self, buffer: "Buffer", height: int, offset: int = 0) -> Result:
        """The result for a whole frame in memory."""
        if height < 1:
            raise HlacError("the frame has no rows")
        if height < self._bottom:
            self.model.check_frame(self._width, height, self._format)
        self.send(layout.FRAME, buffer, height, offset, 0)
        return self._decide()

    def send(self, operation: int, buffer: "Buffer", rows: int, offset: int, y: int) -> None:
        """Check rows that start at row `y`, and give the kernel those in the region."""
        stride = self._stride
        if y < 0:
            raise HlacError("call begin() before each frame")
        if y + rows > self.max_rows:
            self.model.check_frame(self._width, y + rows, self._format)
        if rows < 0 or offset < 0 or offset + (rows - 1) * stride + self._row_bytes > len(buffer):
            raise HlacError("the buffer is too short for %d rows" % rows)
        if self._bottom:
            skipped = max(0, self._top - y)
            offset += skipped * stride
            rows = min(rows, self._bottom - y) - skipped
        if rows > 0:
            self.state[layout.OFFSET] = offset
            self.kernel(self.state, operation, buffer, rows)

    def ignore_region_rows(self) -> None:
        """For an endless stream, in which the region limits only the columns."""
        self._top = self._bottom = 0

    def _decide(self) -> Result:
        self._levels_known = True
        self._measured = self._scanned = -1
        self.kernel(self.state, layout.DECIDE, self.model.data, 0)
        return Result(self.model, self.state)
