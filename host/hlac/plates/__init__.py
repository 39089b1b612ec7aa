"""Reading colour-blindness plates on the host, with the board's own reader."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from hlac.data.images import read_image, reduce_image
from hlac.engine.host import HostTarget, program_of
from hlac.frames import Frame, as_image, to_frame
from hlac.plates.tables import encode
from hlac.plates.templates import Shape, parse_templates
from hlac_device.plate.memory import Memory
from hlac_spec import plate
from hlac_spec.errors import HlacError

LONGEST_SIDE = 640  # the reader takes 256 samples a side, so more pixels would only alias
_HOST = HostTarget()


@dataclass(frozen=True)
class Plate:
    """`figure` is what normal colour vision reads, or None. `interpretations` holds each
    cluster's reading and score. `plate` is the plate's left, top, width and height, or None.
    """

    figure: str | None
    interpretations: list[dict[str, Any]]
    plate: list[int] | None


def _digits() -> list[Shape]:
    return parse_templates((files(__name__) / "digits.txt").read_text("utf-8"), "digits.txt")


@cache
def default_model() -> bytes:
    """The reader file for the ten digits."""
    return encode(_digits())


def build_model(templates: str | PathLike[str] | None = None, digits: bool = True) -> bytes:
    """A reader file for the shapes in a template file, and for the digits unless turned off."""
    if templates is None:
        return default_model()
    from hlac.data.text import read_text

    try:
        text = read_text(Path(templates))
    except HlacError as error:
        raise HlacError(f"{templates}: {error}") from error
    return encode([*(_digits() if digits else ()), *parse_templates(text, str(templates))])


def describe(model: bytes) -> dict[str, Any]:
    """What a reader file holds and needs, as JSON values."""
    memory = Memory(model)
    return {
        "task": "plate",
        "names": memory.names,
        "templates": memory.starts[-1],
        "model_bytes": len(model),
        "state_bytes": plate.STATE_BYTES,
    }


def _scale(width: int, height: int) -> tuple[int, int]:
    return min(LONGEST_SIDE, max(width, height)), max(width, height)


def plate_frame(image: ArrayLike, fmt: int | None = None) -> Frame:
    """The frame that every target is given: the picture, reduced to at most 640 pixels a side."""
    pixels = as_image(image)
    return to_frame(reduce_image(pixels, _scale(*pixels.shape[:2])), fmt)


def open_frame(path: str | PathLike[str]) -> Frame:
    """`plate_frame` for an image file, which is reduced as it is decoded."""
    from hlac.data.decoding import upright_size

    return to_frame(read_image(path, _scale(*upright_size(path))))


def read_plate(image: ArrayLike, model: bytes | None = None) -> Plate:
    """Read the plate in an (h, w, 3) RGB picture. A grey picture has no figure.

    `model` is a reader file, from `build_model`; by default, the digits.
    """
    pixels = as_image(image)
    frame = plate_frame(pixels)
    model = default_model() if model is None else model
    if program_of(model) != "plate":
        raise HlacError("the model is not a plate reader")
    return Plate(**in_picture(_HOST.run(model, frame), frame, pixels.shape[1]))


def in_picture(report: dict[str, Any], frame: Frame, width: int) -> dict[str, Any]:
    """The report, with the plate's place in pixels of the picture that `frame` was reduced from."""
    box = report["plate"] and [value * width // frame.width for value in report["plate"]]
    return {**report, "plate": box}


def summary(report: dict[str, Any]) -> str:
    """A reader's report in one line."""
    if not report["plate"]:
        return "no figure (no colour plate found)"
    legible = dict.fromkeys(
        each["reading"] for each in report["interpretations"] if each["legible"]
    )
    others = [reading for reading in legible if reading != report["figure"]]
    hidden = f" (other colour clusters read {', '.join(others)})" if others else ""
    return f"{report['figure'] or 'no figure'}{hidden}"
