"""The NumPy oracle as a target."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from hlac.engine.host import HostTarget, program_of
from hlac_spec.design import decode
from hlac_spec.model import ModelFile
from hlac_spec.oracle.frame import read
from hlac_spec.oracle.pixels import components

if TYPE_CHECKING:
    from hlac.frames import Frame
    from hlac_device.layout import Kernel


class SpecTarget(HostTarget):
    """The oracle defines all of a counter, but only the primitives of the plate reader."""

    def kernel(self, program: str) -> Kernel:
        from hlac_spec.plate_oracle import run

        return run

    def run(self, model: bytes, frame: Frame, count_instructions: bool = False) -> dict[str, Any]:
        if program_of(model) == "plate":
            return super().run(model, frame)
        ModelFile(model).check_frame(frame.width, frame.height, frame.format)
        return read(decode(model), components(*frame), frame.format)
