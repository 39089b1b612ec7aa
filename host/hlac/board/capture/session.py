"""Taking pictures and adding them to a dataset, whoever gives the answers."""

from collections.abc import Callable, Iterable
from pathlib import Path

from hlac.atomic import write_file
from hlac.board.camera import RemoteCamera
from hlac.board.capture.album import ELSEWHERE, Album, png
from hlac.board.capture.preview import faults
from hlac.board.connection import BoardError
from hlac.deploy.boards import Board
from hlac.deploy.fitting import Settings, is_colour
from hlac.frames import Image, to_image
from hlac_spec.errors import HlacError

_ATTEMPTS = 5


class Session:
    def __init__(
        self,
        album: Album,
        camera: RemoteCamera,
        board: Board,
        say: Callable[[str], None],
        preview: Path | None = None,
    ) -> None:
        self.album, self.say = album, say
        self._camera, self._board, self._preview = camera, board, preview
        self.added = 0

    def open_camera(self, size: tuple[int, int] | None, colour: bool) -> None:
        """With the settings of the dataset's earlier pictures, if it has any."""
        album, board = self.album, self._board
        settings: Settings = {"size": list(size)} if size else {}
        choices = [name for name in board.formats if is_colour(name) or not colour]
        if album.camera:
            had = "{}x{} {}".format(*album.camera["size"], album.camera["format"])
            is_other_size = size and list(size) != album.camera["size"]
            if album.camera["family"] != board.family:
                had = f"another kind of board ({album.camera['family']})"
            elif not is_other_size and (is_colour(album.camera["format"]) or not colour):
                self._camera.open(album.camera)
                self.say(f"Using the exposure of the earlier pictures, at {had}")
                return
            raise HlacError(f"{album.folder} was captured with {had}: {ELSEWHERE}")
        if not choices:
            raise HlacError(f"this board's {board.camera} has no colour: leave out --colour")
        if not size and album.size and list(album.size) in board.sizes:
            settings["size"] = list(album.size)
        self._camera.open(settings, choices)
        gives = tuple(self._camera.settings["size"])
        if album.size and album.size != gives:
            sizes = "are {}x{}, but the camera gives {}x{}".format(*album.size, *gives)
            raise HlacError(f"the pictures in {album.folder} {sizes}: {ELSEWHERE}")

    def expose_again(self) -> None:
        if self.album.camera:
            raise HlacError("the exposure has to stay as it was for the earlier pictures")
        self._camera.open({key: self._camera.settings[key] for key in ("format", "size")})

    def look(self) -> Image:
        """A fresh picture. A lost frame is tried again."""
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                image = to_image(self._camera.picture())
                break
            except BoardError as error:
                if attempt == _ATTEMPTS or error.kind not in ("CaptureError", "Overrun"):
                    raise
        if self._preview:
            write_file(self._preview, png(image))
        return image

    def keep(self, image: Image, text: str) -> str:
        """Add the picture with the answer `text`, and return what to say of that."""
        question, answer = self.album.understand(text)
        camera = {**self._camera.settings, "family": self._board.family}
        path = self.album.add(image, question, answer, camera)
        self.added += 1
        shown = answer if isinstance(answer, str) else " ".join(f"{v:.12g}" for v in answer)
        return f"Saved {path.name} ({question}: {shown})"

    def follow(self, answers: Iterable[str]) -> None:
        """Take a picture for each line. An empty line passes one over."""
        for number, line in enumerate(answers, 1):
            image = self.look()
            if text := line.removeprefix("\ufeff").strip():
                try:
                    self.say(self.keep(image, text))
                except HlacError as error:
                    raise HlacError(f"line {number} of the answers: {error}") from error
                for fault in faults(image):
                    self.say(f"  Warning, {fault}")
