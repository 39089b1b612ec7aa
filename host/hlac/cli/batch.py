"""The images that a command is given: read in order, with bad ones reported and passed over."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence

import click

from hlac.cli.output import say
from hlac.data.images import list_images
from hlac.engine.parallel import map_ahead
from hlac.frames import Frame
from hlac.progress import progress
from hlac.wording import printable
from hlac_spec.errors import HlacError

Opener = Callable[[str], Frame]
OVERLAY_ENDING = ".overlay.png"


class Batch:
    """`names` are the files given, with each folder replaced by the images in and below it."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self.failures = 0
        self.names = [name for argument in arguments for name in self._expand(argument)]

    def _expand(self, argument: str) -> list[str]:
        if not os.path.isdir(argument):
            return [argument]
        names = [n for n in map(str, list_images(argument)) if not n.endswith(OVERLAY_ENDING)]
        if not names:
            self.fail(f"{argument}: there are no images in this folder")
        return names

    def fail(self, message: object) -> None:
        self.failures += 1
        say(f"Error: {printable(message)}")

    def frames(self, opener: Opener, prints_rows: bool = True) -> Iterator[tuple[str, Frame]]:
        def attempt(name: str) -> tuple[str, Frame | HlacError]:
            try:
                return name, opener(name)
            except HlacError as error:
                return name, error

        opened = map_ahead(attempt, self.names) if self.names[1:] else map(attempt, self.names)
        if not (prints_rows and sys.stdout.isatty()):  # where the rows show the progress
            opened = iter(progress(opened, "Images", len(self.names)))
        for name, frame in opened:
            if isinstance(frame, HlacError):
                self.fail(frame)
            else:
                yield name, frame

    def finish(self) -> None:
        """End the command with a failure if any image was passed over."""
        if self.failures:
            raise click.exceptions.Exit(1)
