"""The board's runtime on CPython, with the C kernel compiled for this computer."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any

import hlac_device
from hlac import native

if TYPE_CHECKING:
    from hlac.frames import Frame
    from hlac_device.layout import Kernel


def program_of(model: bytes) -> str:
    """The name of the kernel program that runs this model."""
    return "plate" if model.startswith(hlac_device.PLATE_MAGIC) else "counter"


class HostTarget:
    """Keeps idle readers for the latest models and frame sizes; threads never share one."""

    def __init__(self) -> None:
        self._idle = lru_cache(maxsize=32)(lambda *key: [])

    def kernel(self, program: str) -> Kernel:
        return native.kernel(program)

    def read(self, model: bytes, frame: Frame) -> Any:
        shape = frame.width, frame.height, frame.format, frame.stride
        idle: list[Any] = self._idle(model, shape)
        try:
            reader = idle.pop()
        except IndexError:
            reader = hlac_device.load(model, *shape, self.kernel(program_of(model)))
        self.starting_frame()
        result = reader.read(frame.buffer, frame.height)
        idle.append(reader)
        return result

    def starting_frame(self) -> None:
        """Called between loading a model and reading a frame with it."""

    def run(self, model: bytes, frame: Frame, count_instructions: bool = False) -> dict[str, Any]:
        report: dict[str, Any] = self.read(model, frame).report(True)
        return report

    def close(self) -> None:
        self._idle.cache_clear()
