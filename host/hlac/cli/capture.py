"""`hlac capture`."""

import sys
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import click

from hlac.cli.board_options import board_option, frame_size, port_option
from hlac.cli.output import say


@click.command("capture")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--count", multiple=True, metavar="NAME", help="Ask for this count; repeatable.")
@click.option("--measure", multiple=True, metavar="NAME", help="The same for a measurement.")
@click.option("--classes", is_flag=True, help="Ask for a class, even if classes are numbers.")
@click.option("--size", callback=frame_size, metavar="WxH", help="A size that the camera offers.")
@click.option("--colour", "--color", is_flag=True, help="Take colour pictures, not grey ones.")
@click.option(
    "--preview",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Keep the latest picture in this .png file, at full size.",
)
@port_option
@board_option
def command(
    folder: Path,
    count: tuple[str, ...],
    measure: tuple[str, ...],
    classes: bool,
    size: tuple[int, int] | None,
    colour: bool,
    preview: Path | None,
    port: str | None,
    board: str | None,
) -> None:
    """Take and label training pictures with a board's camera.

    Each picture is saved as soon as it is labelled, and running this again adds to DIR with the
    same exposure. In a new dataset, the first answer decides between counts and classes. From a
    pipe, each line is the answer for one picture.

    \b
    Example:
      hlac capture photos/ --count screws --count nuts
    """
    from hlac.board.camera import RemoteCamera
    from hlac.board.capture.album import Album
    from hlac.board.capture.answers import Question
    from hlac.board.capture.session import Session
    from hlac.board.capture.viewfinder import Viewfinder
    from hlac.board.connection import Connection
    from hlac.board.firmware import examine
    from hlac.deploy.boards import get_board, identify

    if bool(count) + bool(measure) + classes > 1:
        raise click.UsageError("give only one of --count, --measure and --classes")
    if preview and (
        preview.suffix.lower() != ".png" or folder.resolve() in preview.resolve().parents
    ):
        raise click.UsageError("--preview takes a .png file outside the dataset")
    task = "count" if count else "measure" if measure else "classify" if classes else None
    album = Album(folder, Question.named(task, count or measure) if task else None)
    named = get_board(board) if board else None

    with ExitStack() as stack:
        connection = stack.enter_context(closing(Connection(port)))
        arch = examine(connection).arch
        found = named or identify(connection.execute, arch)
        say(f"Found {found.name} on {connection.port}")
        camera = stack.enter_context(closing(RemoteCamera(connection, found, arch)))
        session = Session(album, camera, found, say, preview)
        session.open_camera(size, colour)
        if sys.stdin.isatty():
            with suppress(KeyboardInterrupt):
                Viewfinder(session).run()
        else:
            session.follow(click.open_file("-", errors="surrogateescape"))
    say(f"Added {session.added}; {folder} now has {album.pictures} labelled pictures.")
    if album.pictures:
        say(f"Next: hlac train {folder} -o model.hlac")
