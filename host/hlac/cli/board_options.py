"""What the commands that use a board have in common."""

import re

import click

port_option = click.option(
    "--port",
    envvar="HLAC_PORT",
    show_envvar=True,
    metavar="PORT",
    help="The board's serial port, if there are several or it is not found.",
)
board_option = click.option(
    "--board", metavar="NAME", help="The kind of board, if it is mistaken; see `hlac boards`."
)


def frame_size(
    ctx: click.Context, param: click.Parameter, text: str | None
) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (
        sides := re.fullmatch(r"([1-9]\d{0,3}) *[x,\u00d7] *([1-9]\d{0,3})", text.strip().lower())
    ):
        raise click.BadParameter(f"{text!r} is not a width and height such as 320x240")
    return int(sides[1]), int(sides[2])
