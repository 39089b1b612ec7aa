"""The shipped machine code, on an emulated core."""

from hlac.engine.cores import CoreRuntime
from hlac.frames import Frame
from hlac.model import AnyModel, Report, as_model


class CoreTarget:
    """The runtime's Python runs on this computer, so `instructions` counts the kernel's alone."""

    def __init__(self, core: str) -> None:
        self._core = core
        self._runtimes: dict[str, CoreRuntime] = {}

    def run(
        self, model: AnyModel | bytes, frame: Frame, count_instructions: bool = False
    ) -> Report:
        model = as_model(model)
        if model.program not in self._runtimes:
            self._runtimes[model.program] = CoreRuntime(self._core, model.program)
        runtime = self._runtimes[model.program]
        if not count_instructions:
            return dict(runtime.read(model.data, frame).report(full=True))
        result, instructions = runtime.read_counting(model.data, frame)
        return {**result.report(full=True), "instructions": instructions}

    def close(self) -> None:
        self._runtimes.clear()
