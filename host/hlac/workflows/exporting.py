"""Writing a model as files for a board, or as a C library."""

from os import PathLike
from typing import NamedTuple

from hlac.atomic import write_folder
from hlac.deploy.boards import Board
from hlac.deploy.c import c_files
from hlac.deploy.installation import installation_files
from hlac.model import AnyModel
from hlac_spec import formats


class Exported(NamedTuple):
    file_count: int
    advice: str  # what to do with the files


def export_for_board(
    model: AnyModel, folder: str | PathLike[str], board: Board, viper: bool = False
) -> Exported:
    """With the board's usual kernel, or with `viper` for firmware that has no inline assembler."""
    files = installation_files(model, board, board.arch, "viper" if viper else board.kernel)
    write_folder(folder, files)
    advice = (
        "Copy what the folder holds to the board, and reset it. That replaces the board's main.py;"
        f"\n`hlac flash` keeps it, and checks the board too. Firmware: {board.firmware}."
    )
    return Exported(len(files), f"{advice}\n{board.setup}".strip())


def export_c(
    model: AnyModel,
    folder: str | PathLike[str],
    pixels: str | None = None,
    width: int | None = None,
) -> Exported:
    """For frames in the format named `pixels` and up to `width`; by default, the model's own."""
    files = c_files(model, formats.NAMES.index(pixels) if pixels else None, width)
    write_folder(folder, files)
    return Exported(len(files), "src/hlac.h has the API, and examples/ two programs that use it.")
