"""The shipped machine code, on an emulated core."""

from hlac.engine.cores import CoreRuntime
from hlac.frames import Frame
from hlac.model import AnyModel, Needs, Report, as_model


class CoreTarget:
    """The runtime's Python runs on this computer, so `instructions` counts the kernel's alone."""

    def __init__(self, core: str) -> None:
        self._core = core
        self._runtimes: dict[Needs, CoreRuntime] = {}

    def run(
        self, model: AnyModel | bytes, frame: Frame, count_instructions: bool = False
    ) -> Report:
        model = as_model(model)
        needs = model.needs
        if needs not in self._runtimes:
            self._runtimes[needs] = CoreRuntime(self._core, needs.program, needs.parts)
        runtime = self._runtimes[needs]
        if not count_instructions:
            return dict(runtime.read(model.data, frame).report(full=True))
        result, instructions = runtime.read_counting(model.data, frame)
        return {**result.report(full=True), "instructions": instructions}

    def close(self) -> None:
        self._runtimes.clear()
