"""A dataset's folder: its files, the image that a label means, and what there is to report."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path, PurePosixPath

from hlac.data.folders import is_image, walk
from hlac.data.limits import MAX_IMAGES
from hlac.data.problems import Problems, quoted, some
from hlac.data.text import fold
from hlac_spec.errors import HlacError

IMAGE_FOLDERS = frozenset({"images", "jpegimages"})
SPLIT_FOLDERS = {
    "train": "train",
    "training": "train",
    "val": "val",
    "valid": "val",
    "validation": "val",
    "test": "test",
    "testing": "test",
}


def split_named_in(name: str) -> str:
    """The split in a name such as `instances_val2017`, or ""."""
    words = re.findall(r"[a-z]+", fold(name))
    return next((SPLIT_FOLDERS[word] for word in words if word in SPLIT_FOLDERS), "")


def _as_path(name: str) -> PurePosixPath:
    return PurePosixPath(name.strip().replace("\\", "/"))


def _loose(stem: str) -> str:
    """Spreadsheets turn the name 007 into 7 or 7.0."""
    number = re.fullmatch(r"(\d+)(\.0+)?", fold(stem))
    return number[1].lstrip("0") or "0" if number else fold(stem)


def _splits(folders: tuple[str, ...]) -> set[str]:
    return {SPLIT_FOLDERS[name] for name in folders if name in SPLIT_FOLDERS}


def _shared_tail(first: tuple[str, ...], second: tuple[str, ...]) -> int:
    pairs = zip(reversed(first), reversed(second), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


class Source:
    """`images` leaves out sibling folders, of masks or overlays say, when there is an `images`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.files = walk(root)
        self.problems = Problems()
        self.notices: list[str] = []
        self.all_images = [path for path in self.files if is_image(path)]
        if len(self.all_images) > MAX_IMAGES:
            raise HlacError(f"{root} holds more than {MAX_IMAGES:,} images, the limit")
        self.images = self.all_images
        if any(IMAGE_FOLDERS.intersection(self.folders(path)) for path in self.images):
            self.images = [
                path
                for path in self.images
                if path.parent == root or IMAGE_FOLDERS.intersection(self.folders(path))
            ]
        self._by_path = {str(path): path for path in self.all_images}
        self._by_stem: dict[str, list[Path]] = defaultdict(list)
        for path in self.images:
            self._by_stem[_loose(path.stem)].append(path)
        self._image_folders = {fold(path.parent.name) for path in self.images}
        self._found: dict[tuple[str, Path], Path | None] = {}
        self.renamed: list[str] = []

    def name(self, path: Path) -> str:
        """The path as messages and reports show it."""
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()

    def folders(self, path: Path) -> tuple[str, ...]:
        """The folders between the root and `path`, without letter case."""
        return tuple(map(fold, path.parts[len(self.root.parts) : -1]))

    def with_suffix(self, *suffixes: str) -> list[Path]:
        return [path for path in self.files if path.suffix.lower() in suffixes]

    def at_root(self, *names: str) -> Path | None:
        """The first of the files `names` that the root holds, in any letter case."""
        present = {fold(path.name): path for path in self.files if path.parent == self.root}
        return next((present[name] for name in names if name in present), None)

    @contextmanager
    def checking(self, kind: str, where: str) -> Iterator[None]:
        """Note an error raised inside as a problem at `where`, and go on after the block."""
        try:
            yield
        except HlacError as error:
            self.problems.add(kind, where, str(error))

    def _namesakes(self, name: PurePosixPath) -> list[Path]:
        stems = [name.name, name.stem] if is_image(name) else [name.name]
        return [path for stem in stems for path in self._by_stem.get(_loose(stem), ())]

    def names_image(self, name: str) -> bool:
        """Whether `name` reads as an image's name, though that image may be missing."""
        path = _as_path(name)
        return is_image(path) or bool(self._namesakes(path))

    def _matches(self, name: PurePosixPath, near: Path) -> list[Path]:
        """The images that fit `name` best, as written in a label file in the folder `near`."""
        if exact := self._by_path.get(os.path.normpath(near / name)):
            return [exact]
        folders = tuple(map(fold, name.parts[:-1]))
        namesakes = self._namesakes(name)
        if folders and folders[-1] in self._image_folders - IMAGE_FOLDERS:
            namesakes = [path for path in namesakes if fold(path.parent.name) == folders[-1]]

        beside = self.folders(near / name.name)
        if split := _splits(beside):  # train and test often reuse names
            namesakes = [path for path in namesakes if _splits(self.folders(path)) <= split]

        def fit(path: Path) -> tuple[int, ...]:
            own = self.folders(path)
            return (
                fold(name.name) in (fold(path.name), fold(path.stem)),
                _shared_tail(folders, own),
                len(set(own) & set(beside)),
                name.name in (path.name, path.stem),
            )

        if len(namesakes) > 1:
            fits = [fit(path) for path in namesakes]
            best = max(fits)
            return [path for path, own in zip(namesakes, fits, strict=True) if own == best]
        if not namesakes and is_image(name) and os.path.isfile(near / name):
            return [Path(os.path.normpath(near / name))]  # outside the dataset's folder
        return namesakes

    def find(self, name: str, where: str, near: Path) -> Path | None:
        """The image called `name`. If there is none, or several, that is reported once."""
        if (name, near) not in self._found:
            written = _as_path(name)
            matches = self._matches(written, near)
            if not matches:
                self.problems.add("missing images", where, f"the image {quoted(name)} is missing")
            elif len(matches) > 1:
                message = f"{quoted(name)} may be any of {some(map(self.name, matches))}"
                self.problems.add("ambiguous names", where, f"{message}: give its whole path")
            elif fold(written.name) not in (fold(matches[0].name), fold(matches[0].stem)):
                self.renamed.append(f"{quoted(name)} as {quoted(self.name(matches[0]))}")
            self._found[name, near] = matches[0] if len(matches) == 1 else None
        return self._found[name, near]

    def find_for(self, label_file: Path, stated: str = "") -> Path | None:
        """The image of a one-image label file: its namesake, or else the one that it states.

        Files are often renamed in pairs, which leaves the stated name out of date.
        """
        name = label_file.stem
        if stated and (fold(_as_path(stated).stem) == fold(name) or not self.names_image(name)):
            name = stated
        return self.find(name, self.name(label_file), label_file.parent)
