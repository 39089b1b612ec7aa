"""The board's runtime on CPython."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import hlac_device
from hlac_device.layout import OBJECT_ROOM

if TYPE_CHECKING:
    from hlac.frames import Frame
    from hlac_device.layout import Kernel


def as_on_a_board(report: dict[str, Any]) -> dict[str, Any]:
    """A report from this computer, less the objects that a board has no room to list."""
    if "objects" not in report:
        return report
    return {**report, "objects": report["objects"][:OBJECT_ROOM]}


class Runtime:
    """Reads frames with one kernel, for any model file that the kernel's program runs.

    It keeps idle readers for the latest models and frame sizes; threads never share one.
    """

    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel
        self._idle = lru_cache(maxsize=32)(lambda *key: [])

    def read(self, data: bytes, frame: Frame, on_start: Callable[[], None] | None = None) -> Any:
        """The reader's result. `on_start` is called between loading the model and reading."""
        shape = frame.width, frame.height, frame.format, frame.stride
        idle: list[Any] = self._idle(data, shape)
        try:
            reader = idle.pop()
        except IndexError:
            reader = hlac_device.load(data, *shape, self._kernel, all_objects=True)
        if on_start:
            on_start()
        result = reader.read(frame.buffer, frame.height)
        idle.append(reader)
        return result
