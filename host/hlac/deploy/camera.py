"""The camera settings with which a board suits a model, or why there are none."""

from collections.abc import Sequence
from typing import Any

from hlac.deploy.boards import Board
from hlac.model import AnyModel, Model
from hlac_spec.design import Design
from hlac_spec.errors import HlacError

Settings = dict[str, Any]


def locked_settings(recorded: Settings, board: Board) -> Settings:
    """The recorded exposure, if it is in this board's terms."""
    is_own = recorded.get("family") == board.family and recorded.get("locked")
    return {"locked": recorded["locked"]} if is_own else {}


def _trained_width(design: Design, recorded: Settings) -> int:
    match recorded.get("size"):
        case [int(width), _]:
            return min(width, design.max_width)
    return design.max_width


def _way_out(board: Board, options: str = "") -> str:
    train = f"`hlac train DATA --board {board.name}{options}`"
    return f"Train for this camera with {train}, or take new pictures with `hlac capture`."


def _size(model: Model, board: Board, sizes: Sequence[Sequence[int]]) -> Sequence[int]:
    """The width sets the size of objects in pixels, and so has to match.

    The height need not, unless the model has zones.
    """
    design, recorded = model.design, model.camera
    width = _trained_width(design, recorded)
    is_any_size = not design.height and not recorded and not board.sizes
    for size in sorted(sizes, key=lambda size: (size[0] != width, size[1] != design.height)):
        if size[0] == width or (is_any_size and size[0] < width):
            rows = 0 if model.is_conveyor else size[1]
            try:
                model.check_frame(size[0], rows)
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


def camera_settings(model: AnyModel, board: Board, found: Settings | None = None) -> Settings:
    """What to open the camera with.

    Some cameras' size and format are known only to the board. `found` gives them, as the settings
    of the open camera; without it, such a camera is left to choose.
    """
    usable = model.suitable_formats(board.formats)
    usable = [name for name in usable if not found or name == found["format"]]
    if not usable:
        needs = "colour" if model.needs_colour else "shades of grey"
        gives = found["format"] if found else " or ".join(board.formats)
        options = f" --format {gives}" if found else ""
        way_out = "Use a board with a colour camera."
        if isinstance(model, Model):
            way_out = _way_out(board, options)
        raise HlacError(f"the model needs {needs}, but this camera gives {gives}.\n{way_out}")
    settings = locked_settings(model.camera, board)
    if sizes := [found["size"]] if found else board.sizes:
        size = _size(model, board, sizes) if isinstance(model, Model) else sizes[0]
        settings |= {"format": usable[0], "size": list(size)}
    return settings
