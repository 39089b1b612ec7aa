"""The images that a command is given: read in order, with bad ones reported and passed over."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence

import click

from hlac.cli.output import say
from hlac.data.images import list_images, read_image
from hlac.engine.host import program_of
from hlac.engine.parallel import map_ahead
from hlac.frames import Frame, to_frame
from hlac.progress import progress
from hlac.wording import printable
from hlac_spec.design import decode
from hlac_spec.errors import HlacError
from hlac_spec.limits import MAX_WIDTH
from hlac_spec.model import ModelFile

Opener = Callable[[str], Frame]
OVERLAY_ENDING = ".overlay.png"


def frame_opener(model: bytes) -> Opener:
    """Opens a file as the frame that `model` is to be given, or refuses it."""
    if program_of(model) == "plate":
        from hlac.plates import open_frame

        return open_frame
    design, checked = decode(model), ModelFile(model)

    def open_for_model(name: str) -> Frame:
        image = read_image(name, design.scale, design.notes.get("tones"))
        try:
            checked.check_frame(image.shape[1], len(image), design.format)
            return to_frame(image, design.format)
        except HlacError as error:
            way_out = " (see `hlac train --max-width`)" * (
                image.shape[1] > design.max_width < MAX_WIDTH
            )
            raise HlacError(f"{name}: {error}{way_out}") from error

    return open_for_model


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
