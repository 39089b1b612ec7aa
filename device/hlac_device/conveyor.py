"""A running total over an endless stream of rows."""

from hlac_device import layout
from hlac_device.result import accumulators, named_outputs
from hlac_device.scanner import Scanner
from hlac_spec.errors import HlacError
from hlac_spec.model import CONVEYOR

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hlac_device.layout import Buffer, Kernel


class Conveyor:
    """Counts what passes. The line buffers carry objects across calls and across readings.

    The kernel's counts are moved into unbounded integers whenever the total is read, and before
    they could overflow. Only that move allocates.
    """

    def __init__(
        self,
        data: bytes,
        width: int,
        fmt: "int | None" = None,
        stride: int = 0,
        kernel: "Kernel | None" = None,
    ) -> None:
        self._scanner = scanner = Scanner(data, width, 0, fmt, stride, kernel)
        self.model = scanner.model
        if not self.model.flags & CONVEYOR:
            raise HlacError("this model is for whole frames; train one with --conveyor")
        scanner.ignore_region_rows()
        self.reset()

    def reset(self) -> None:
        """Start again from zero, with an empty belt behind."""
        self._scanner.begin()
        self._rows = 0
        self._raw = [0] * self.model.output_count

    def feed(self, buffer: "Buffer", rows: int, offset: int = 0) -> None:
        if self._rows + rows > self._scanner.max_rows:
            self.raw()
        self._scanner.send(layout.SCAN, buffer, rows, offset, self._rows)
        self._rows += rows

    def raw(self) -> "list[int]":
        """The accumulators of everything that has left the line buffers."""
        run, state = self._scanner.kernel, self._scanner.state
        run(state, layout.TALLY, state, 0)
        run(state, layout.DECIDE, self.model.data, 0)
        run(state, layout.CLEAR, state, 0)
        latest = accumulators(state, state[layout.RAW] >> 2, len(self._raw))
        self._raw = [old + new for old, new in zip(self._raw, latest)]
        self._rows = 0
        return self._raw

    def totals(self) -> "dict[str, Any]":
        """Each output's total. An object that is still passing adds only a part of itself."""
        return named_outputs(self.model, self.raw())
