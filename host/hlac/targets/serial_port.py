"""A real board as a target. The runtime is lent to its RAM, so its flash is left as it was."""

from typing import Any

from hlac.board import reading
from hlac.board.connection import Connection
from hlac.board.firmware import examine
from hlac.board.ports import NoBoardError
from hlac.deploy.bundle import runtime_files
from hlac.engine.host import program_of
from hlac.frames import Frame
from hlac.targets import EMULATED
from hlac_spec.errors import HlacError


class SerialTarget:
    """The board's own program is stopped until `close`."""

    def __init__(self, port: str) -> None:
        try:
            self._connection = Connection(port)
        except NoBoardError as error:
            raise HlacError(f"{error}.\nThe other targets are {', '.join(EMULATED)}.") from error
        self._readers: dict[str, reading.RemoteModel] = {}
        try:
            self.firmware = examine(self._connection)
        except BaseException:
            self.close()
            raise

    def run(self, model: bytes, frame: Frame, count_instructions: bool = False) -> dict[str, Any]:
        program = program_of(model)
        if program not in self._readers:
            self._readers.clear()
            self._connection.reset()
            _, arch, kernel = self.firmware
            self._connection.lend(runtime_files(model, arch, kernel, [reading.MODULE]))
            self._readers[program] = reading.RemoteModel(self._connection)
        return self._readers[program].read(model, frame)[0]

    def close(self) -> None:
        self._connection.close()
