"""A running total over an endless stream of rows."""

from hlac_device import layout
from hlac_device.result import accumulators
from hlac_device.scanner import Scanner
from hlac_spec.errors import HlacError
from hlac_spec.model import CONVEYOR

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array
    from typing import Any

    from hlac_device.layout import Buffer, Kernel


class Conveyor:
    """Counts what passes. The line buffers carry objects across calls and across readings.

    The kernel's counts are moved into unbounded integers before they could overflow. Only that
    move, and reading the total, allocate.
    """

    def __init__(
        self,
        data: bytes,
        width: int,
        fmt: "int | None" = None,
        stride: int = 0,
        kernel: "Kernel | None" = None,
    ) -> None:
        self.scanner = scanner = Scanner(data, width, 0, fmt, stride, kernel)
        self._head: Any = scanner.head  # a NumericHead, as no other takes the flag
        if not self._head.flags & CONVEYOR:
            raise HlacError("this model is for whole frames; train one with --conveyor")
        scanner.ignore_region_rows()
        self.reset()

    def reset(self) -> None:
        """Start again from zero, with an empty belt behind."""
        self.scanner.begin()
        self._rows = 0
        self._raw = [0] * len(self._head.names)

    def feed(self, buffer: "Buffer", rows: int, offset: int = 0) -> None:
        if self._rows + rows > self.scanner.max_rows:
            self._bank()
        self.scanner.send(layout.SCAN, buffer, rows, offset, self._rows)
        self._rows += rows

    def _added(self, state: "array[int]", operation: int) -> "list[int]":
        """The accumulators so far, plus those in `state` after `operation`."""
        run = self.scanner.kernel
        run(state, operation, state, 0)
        run(state, layout.DECIDE, self._head.data, 0)
        latest = accumulators(self._head.raw_words(state))
        return [old + new for old, new in zip(self._raw, latest)]

    def _bank(self) -> None:
        state = self.scanner.state
        self._raw = self._added(state, layout.TALLY)
        self.scanner.kernel(state, layout.CLEAR, state, 0)
        self._rows = 0

    def raw(self) -> "list[int]":
        """The accumulators of all the rows so far, as if they were one frame."""
        # Counts cut off inside an object do not cancel, so a copy of the state ends the frame.
        return self._added(self.scanner.state[:], layout.END)

    def totals(self) -> "dict[str, Any]":
        """Each output's total. An object that is still passing counts as one cut by an edge."""
        totals: dict[str, Any] = self._head.outputs(self.raw())
        return totals
