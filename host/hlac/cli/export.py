"""`hlac export`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from hlac.cli import options
from hlac_spec import formats

if TYPE_CHECKING:
    from hlac.model import AnyModel


def _for_board(data: AnyModel, name: str, viper: bool) -> tuple[dict[str, bytes], str]:
    from hlac.deploy.boards import get_board
    from hlac.deploy.installation import installation_files

    board = get_board(name)
    files = installation_files(data, board, board.arch, "viper" if viper else board.kernel)
    advice = (
        "Copy what the folder holds to the board, and reset it. That replaces the board's main.py;"
        f"\n`hlac flash` keeps it, and checks the board too. Firmware: {board.firmware}."
    )
    return files, f"{advice}\n{board.setup}".strip()


@click.command("export")
@click.argument("model", type=click.Path(dir_okay=False))
@click.option("-o", "--output", required=True, metavar="DIR", help="The folder to write.")
@click.option("--board", metavar="NAME", help="MicroPython files for a board; see `hlac boards`.")
@click.option("--viper", is_flag=True, help="With --board: for firmware with no inline assembler.")
@click.option("--format", "language", type=click.Choice(["c"], False), help="A C library.")
@click.option(
    "--pixels",
    type=click.Choice(formats.NAMES, False),
    help="With --format: the camera's pixel format.  [default: the model's]",
)
@click.option(
    "--width",
    type=click.IntRange(1),
    metavar="N",
    help="With --format: the widest frame, which sets the RAM.  [default: the model's]",
)
def command(
    model: str,
    output: str,
    board: str | None,
    viper: bool,
    language: str | None,
    pixels: str | None,
    width: int | None,
) -> None:
    """Write a model as files for a board, or as a C library.

    Exporting again updates the folder, and never replaces a file that you added or edited. For the
    colour-plate reader, which runs on MicroPython only, give `plates` as MODEL.

    \b
    Example:
      hlac export seeds.hlac --board pico -o seeds-pico
      hlac export seeds.hlac --format c -o hlac
    """
    if bool(board) == bool(language):
        raise click.UsageError("give either --board NAME or --format c")
    if (pixels or width) if board else viper:
        raise click.UsageError("--pixels and --width go with --format c, and --viper with --board")
    if not output:
        raise click.UsageError("give the folder to write with -o")

    from hlac.atomic import write_folder
    from hlac.deploy.c import c_files

    data = options.open_model(model)
    if board:
        files, advice = _for_board(data, board, viper)
    else:
        files = c_files(data, formats.NAMES.index(pixels) if pixels else None, width)
        advice = "src/hlac.h has the API, and examples/ two programs that use it."
    write_folder(output, files)
    click.echo(f"Wrote {len(files)} files to {output}.\n{advice}", err=True)
