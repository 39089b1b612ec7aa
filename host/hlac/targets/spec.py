"""The NumPy oracle as a target."""

from hlac.engine.runtime import Runtime
from hlac.frames import Frame
from hlac.model import AnyModel, Model, Report, as_model
from hlac_spec import plate_oracle
from hlac_spec.oracle.frame import read
from hlac_spec.oracle.pixels import components


class SpecTarget:
    """The oracle defines all of a trained model, but only the primitives of the plate reader."""

    def __init__(self) -> None:
        self._plate_runtime = Runtime(plate_oracle.run)

    def run(
        self, model: AnyModel | bytes, frame: Frame, count_instructions: bool = False
    ) -> Report:
        model = as_model(model)
        if not isinstance(model, Model):
            return dict(self._plate_runtime.read(model.data, frame).report(full=True))
        model.check_frame(frame.width, frame.height, frame.format)
        return read(model.design, components(*frame), frame.format)

    def close(self) -> None:
        """Nothing is held open."""
