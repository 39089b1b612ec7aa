"""A trained model, for use from Python."""

from __future__ import annotations

from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from hlac.engine.host import HostTarget, program_of
from hlac.frames import Frame, to_frame
from hlac_spec import limits
from hlac_spec.design import decode
from hlac_spec.errors import HlacError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from hlac.training.verdict import Verdict
    from hlac_device.result import Result


class Model:
    """A model file's bytes (`data`) and what they say (`design`). Safe to share among threads."""

    def __init__(self, data: bytes, verdict: Verdict | None = None) -> None:
        self.data = bytes(data)
        self.design = decode(self.data)
        #: What training expects of the model; None for one that was loaded.
        self.verdict = verdict

    @cached_property
    def _host(self) -> HostTarget:
        return HostTarget()

    def predict(self, image: ArrayLike | Frame) -> Result:
        """The result that a board would give for a grey or RGB array, or for a camera's frame.

        An array is taken to be as large as the pictures given for training were, and is reduced as
        they were. A `Frame` is read as it is.
        """
        if not isinstance(image, Frame):
            if self.design.scale[0] != self.design.scale[1]:
                from hlac.data.images import reduce_image

                image = reduce_image(image, self.design.scale)
            image = to_frame(image, self.design.format)
        result: Result = self._host.read(self.data, image)
        return result

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model file. An interrupted save leaves any earlier file whole."""
        from hlac.atomic import write_file

        write_file(Path(path), self.data)


def _read_file(path: str | PathLike[str]) -> bytes:
    """The bytes of a model of any kind, not yet checked."""
    try:
        with open(path, "rb") as stream:
            data = stream.read(limits.MAX_MODEL_BYTES + 1)
    except OSError as error:
        raise HlacError(f"{path}: {error.strerror}") from error
    if len(data) > limits.MAX_MODEL_BYTES:
        raise HlacError(f"{path}: not an hlac model; none is over {limits.MAX_MODEL_BYTES} bytes")
    return data


def checked_model(path: str | PathLike[str]) -> bytes:
    """The model of any kind in a file; the plate reader if `path` is `plates` and no file."""
    if path == "plates" and not Path(path).is_file():
        from hlac.plates import default_model

        return default_model()
    data = _read_file(path)
    try:
        if program_of(data) == "plate":
            from hlac_device.plate.memory import Memory

            Memory(data)
        else:
            decode(data)
    except HlacError as error:
        raise HlacError(f"{path}: {error}") from error
    return data


def load(path: str | PathLike[str]) -> Model:
    """Open a model file, refusing one that is truncated, corrupted or from a newer version."""
    data = checked_model(path)
    if program_of(data) == "plate":
        raise HlacError(f"{path} is a plate reader; give its bytes to hlac.plate")
    return Model(data)
