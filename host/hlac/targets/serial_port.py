"""A real board as a target. The runtime goes into its RAM, so its flash is left as it was."""

from hlac.board import reading
from hlac.board.connection import Connection
from hlac.board.firmware import examine
from hlac.deploy.bundle import runtime_files
from hlac.frames import Frame
from hlac.model import AnyModel, Needs, Report, as_model


class SerialTarget:
    """The board's own program is stopped until `close`."""

    def __init__(self, port: str) -> None:
        self._connection = Connection(port)
        self._readers: dict[Needs, reading.RemoteModel] = {}
        try:
            self.firmware = examine(self._connection)
        except BaseException:
            self.close()
            raise

    def run(
        self, model: AnyModel | bytes, frame: Frame, count_instructions: bool = False
    ) -> Report:
        model = as_model(model)
        needs = model.needs
        if needs not in self._readers:
            self._readers.clear()
            self._connection.reset()
            arch, kernel = self.firmware.arch, self.firmware.kernel
            self._connection.load_into_ram(runtime_files(needs, arch, kernel, [reading.MODULE]))
            self._readers[needs] = reading.RemoteModel(self._connection)
        return self._readers[needs].read(model, frame)[0]

    def close(self) -> None:
        self._connection.close()
