"""Having a board read the host's frames, a few rows at a time."""

from hlac.board.connection import CHUNK_BYTES, Connection
from hlac.frames import Frame
from hlac.model import AnyModel, Report

MODULE = "hlac_device.agent.remote"


class RemoteModel:
    """A model in the RAM of a board on which the runtime and `module` can be imported."""

    def __init__(self, connection: Connection, module: str = MODULE) -> None:
        self._connection = connection
        self._model = b""
        self._shape: tuple[int, ...] = ()
        connection.execute(f"import gc\nfrom {module} import RemoteReader")

    def _prepare(self, model: bytes, shape: tuple[int, ...]) -> None:
        if (model, shape) == (self._model, self._shape):
            return
        self._connection.execute("reader = None\ngc.collect()")
        self._shape = ()
        if model != self._model:
            self._model = b""
            self._connection.assign("model", model)
            self._model = model
        self._connection.execute(f"reader = RemoteReader(model, *{shape})")
        self._shape = shape

    def read(self, model: AnyModel, frame: Frame, height: int = 0) -> tuple[Report, int]:
        """The full report, and the microseconds that the board spent on it.

        With a `height`, the frame is sent in one piece, and repeated until it has that many rows.
        """
        connection = self._connection
        self._prepare(model.data, (frame.width, height or frame.height, frame.format, frame.stride))
        batch = frame.height if height else max(1, CHUNK_BYTES // frame.stride)
        for step in connection.evaluate("reader.begin()"):
            for row in range(0, frame.height, batch):
                strip = frame.rows[row : row + batch]
                call = f"reader.take(DATA, {step!r}, {height or len(strip)})"
                connection.execute(call, strip.tobytes())
        report, microseconds = connection.evaluate("reader.finish()")
        return model.in_host_terms(report), microseconds
