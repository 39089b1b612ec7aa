"""The C kernel, compiled for this computer."""

from hlac.frames import Frame
from hlac.model import AnyModel, Report, as_model


class HostTarget:
    def run(
        self, model: AnyModel | bytes, frame: Frame, count_instructions: bool = False
    ) -> Report:
        report: Report = as_model(model).read(frame).report(full=True)
        return report

    def close(self) -> None:
        """Each model keeps its own readers."""
