"""The camera settings with which a board suits a model, or why there are none."""

from collections.abc import Sequence
from typing import Any

from hlac.deploy.boards import Board
from hlac.engine.host import program_of
from hlac_spec import formats
from hlac_spec.design import Design, decode
from hlac_spec.errors import HlacError
from hlac_spec.model import CONVEYOR, ModelFile

Settings = dict[str, Any]


def is_colour(name: str) -> bool:
    return formats.has_colour(formats.NAMES.index(name))


def is_conveyor(model: bytes) -> bool:
    return program_of(model) == "counter" and bool(ModelFile(model).flags & CONVEYOR)


def captured_with(model: bytes) -> Settings:
    """What the model records of the camera that took its training pictures."""
    noted = decode(model).notes.get("camera") if program_of(model) == "counter" else None
    return noted if isinstance(noted, dict) else {}


def locked_settings(recorded: Settings, board: Board) -> Settings:
    """The recorded exposure, if it is in this board's terms."""
    is_own = recorded.get("family") == board.family and recorded.get("locked")
    return {"locked": recorded["locked"]} if is_own else {}


def suitable_formats(model: bytes, board: Board) -> list[str]:
    """The board's pixel formats that the model can read, best first."""
    if program_of(model) == "plate":
        return [name for name in board.formats if is_colour(name)]
    checked = ModelFile(model)
    trained, colour = formats.NAMES[checked.format], checked.needs_colour()
    usable = [name for name in board.formats if is_colour(name) or not colour]
    usable = [name for name in usable if name != "mono" or trained == "mono"]
    return sorted(usable, key=lambda name: name != trained)


def _trained_width(design: Design, recorded: Settings) -> int:
    match recorded.get("size"):
        case [int(width), _]:
            return min(width, design.max_width)
    return design.max_width


def _way_out(board: Board, options: str = "") -> str:
    train = f"`hlac train DATA --board {board.name}{options}`"
    return f"Train for this camera with {train}, or take new pictures with `hlac capture`."


def _size(model: bytes, board: Board, sizes: Sequence[Sequence[int]]) -> Sequence[int]:
    """The width sets the size of objects in pixels, and so has to match; the height need not."""
    design, recorded = decode(model), captured_with(model)
    width = _trained_width(design, recorded)
    is_any_size = not design.height and not recorded and not board.sizes
    for size in sorted(sizes, key=lambda size: (size[0] != width, size[1] != design.height)):
        if size[0] == width or (is_any_size and size[0] < width):
            rows = 0 if design.flags & CONVEYOR else size[1]
            try:
                ModelFile(model).check_frame(size[0], rows, design.format)
            except HlacError:
                continue
            return size
    needed = f"{width}x{design.height} frames" if design.height else f"frames {width} pixels wide"
    offered = " or ".join(f"{columns}x{rows}" for columns, rows in sizes)
    way_out = _way_out(board)
    if not board.sizes:  # so training cannot know the size
        way_out = (
            f"Take pictures with `hlac capture`, or resize yours to {offered}; "
            f"then `hlac train DATA --board {board.name}`."
        )
    raise HlacError(f"the model needs {needed}, but this camera gives {offered}.\n{way_out}")


def camera_settings(model: bytes, board: Board, found: Settings | None = None) -> Settings:
    """What to open the camera with.

    Some cameras' size and format are known only to the board. `found` gives them, as the settings
    of the open camera; without it, such a camera is left to choose.
    """
    usable = suitable_formats(model, board)
    usable = [name for name in usable if not found or name == found["format"]]
    is_plate = program_of(model) == "plate"
    if not usable:
        needs = "colour" if is_plate or ModelFile(model).needs_colour() else "shades of grey"
        gives = found["format"] if found else " or ".join(board.formats)
        options = f" --format {gives}" if found else ""
        way_out = "Use a board with a colour camera." if is_plate else _way_out(board, options)
        raise HlacError(f"the model needs {needs}, but this camera gives {gives}.\n{way_out}")
    settings = locked_settings(captured_with(model), board)
    if sizes := [found["size"]] if found else board.sizes:
        size = sizes[0] if is_plate else _size(model, board, sizes)
        settings |= {"format": usable[0], "size": list(size)}
    return settings
