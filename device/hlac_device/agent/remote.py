"""The board's side of reading a frame that the host sends, a few rows at a time."""

import time

import hlac_device

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class RemoteReader:
    """A reader that adds up the time spent on a frame, leaving out the waits for its rows."""

    def __init__(self, model: bytes, width: int, height: int, fmt: int, stride: int) -> None:
        self._reader = hlac_device.load(model, width, height, fmt, stride)
        self._stride = stride
        self._us = 0

    def begin(self) -> "tuple[str, ...]":
        """Start a frame, and name the passes that it needs."""
        self._reader.begin()
        self._us = 0
        return ("measure", "scan") if self._reader.two_pass else ("scan",)

    def take(self, strip: bytes, step: str, rows: int) -> None:
        """Give `rows` rows to a pass. If `strip` holds fewer, they are repeated."""
        held, method = len(strip) // self._stride, getattr(self._reader, step)
        started = time.ticks_us()
        for row in range(0, rows, held):
            method(strip, min(held, rows - row))
        self._us += time.ticks_diff(time.ticks_us(), started)

    def finish(self) -> "tuple[Any, int]":
        """The full report, and the microseconds that the frame took."""
        started = time.ticks_us()
        result = self._reader.finish()
        elapsed = self._us + time.ticks_diff(time.ticks_us(), started)
        return result.report(True), elapsed
