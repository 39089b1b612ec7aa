"""YOLO labels: a text file an image, a line an object, in coordinates from 0 to 1."""

import re
from pathlib import Path

import yaml

from hlac.data.labels import (
    RELATIVE,
    Annotations,
    Entry,
    Mark,
    coordinates,
    counted,
    mark_at_centre,
)
from hlac.data.problems import quoted
from hlac.data.source import Source
from hlac.data.text import fold, read_text
from hlac_spec.errors import HlacError

_NAME_LISTS = "classes.txt", "_darknet.labels"
_OBJECT_LINE = re.compile(r"\s*\d+(\.0*)?([ \t]+[-+.\deE]+){4}")


def _settings(path: Path) -> object:
    try:
        # The base loader builds only text, lists and mappings, so a class called "no" stays one.
        return yaml.load(read_text(path), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        line = f" line {mark.line + 1}" if mark else ""
        raise HlacError(f"{path}{line}: this is not valid YAML") from error
    except HlacError as error:
        raise HlacError(f"{path}: {error}") from error


def _class_names(source: Source, chosen: Path | None) -> tuple[dict[str, str] | None, bool]:
    """Class names by number, if the dataset gives them, and whether lines end in key points."""
    shallow_first = sorted(source.with_suffix(".yaml", ".yml"), key=lambda path: len(path.parts))
    if (above := source.root.parent / "data.yaml").is_file():  # the root is one split's folder
        shallow_first.append(above)
    for path in [chosen] if chosen else shallow_first:
        settings = _settings(path)
        if not isinstance(settings, dict):
            continue
        names = settings.get("names")
        if isinstance(names, list):
            names = {str(number): name for number, name in enumerate(names)}
        if isinstance(names, dict) and all(isinstance(name, str) for name in names.values()):
            return names, "kpt_shape" in settings
        if names is not None:
            raise HlacError(f"{path}: names must be a list, or lines such as '0: bolt'")
    for path in source.files:
        if fold(path.name) in _NAME_LISTS or fold(path.suffix) == ".names":
            with source.checking("faulty label files", source.name(path)):
                lines = filter(str.strip, read_text(path).splitlines())
                return {str(number): name for number, name in enumerate(lines)}, False
    source.notices.append("No data.yaml or classes.txt names the classes, so they are numbered.")
    return None, False


def _mark(line: str, names: dict[str, str] | None, has_key_points: bool, where: str) -> Mark:
    number, *fields = line.split()
    if len(fields) < 4 or not (match := re.fullmatch(r"0*(\d{1,9})(\.0*)?", number)):
        raise HlacError(f"{quoted(line)} is not a class number followed by a box or a polygon")
    if names is not None and match[1] not in names:
        raise HlacError(f"class {match[1]} is not among the dataset's {len(names)} class names")
    values = coordinates(fields)
    # A box starts with its centre, and may end in a confidence or a track number.
    outline = values[:2] if len(values) <= 5 or has_key_points else values
    if max(outline) > 1.5:
        raise HlacError("YOLO coordinates run from 0 to 1, and these look like pixels")
    return mark_at_centre(outline, names[match[1]] if names else f"class_{match[1]}", where)


def _object_lists(source: Source) -> dict[Path, str]:
    """The text files that hold objects, or that are named after an image."""
    texts = {}
    for path in source.with_suffix(".txt"):
        if fold(path.name) in _NAME_LISTS:
            continue
        is_paired = source.names_image(path.stem)
        try:
            text = read_text(path)
        except HlacError as error:
            if is_paired:
                source.problems.add("faulty label files", source.name(path), str(error))
            continue
        if is_paired or _OBJECT_LINE.match(text):
            texts[path] = text
    return texts


def read_yolo(source: Source, settings: Path | None = None) -> Annotations | None:
    """Boxes, oriented boxes, polygons or poses. An image with no text file is unlabelled."""
    texts = _object_lists(source)
    is_filed = any("labels" in source.folders(path) for path in texts)
    if not is_filed and not any(map(_OBJECT_LINE.match, texts.values())):
        return None
    names, has_key_points = _class_names(source, settings)
    entries = []
    for path, text in texts.items():
        file = source.name(path)
        marks: dict[tuple[str, ...], Mark] = {}  # Ultralytics too counts a repeated line once
        for number, line in enumerate(text.splitlines(), 1):
            where = f"{file} line {number}"
            if line.strip() and not line.lstrip().startswith("#"):
                with source.checking("faulty objects", where):
                    marks[tuple(line.split())] = _mark(line, names, has_key_points, where)
        if image := source.find_for(path):
            entries.append(Entry(image, file, marks=list(marks.values()), canvas=RELATIVE))
    return counted(entries)
