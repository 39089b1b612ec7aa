"""dots.csv: one row an object, with its centre in the file's pixels and perhaps its class."""

from collections import Counter, defaultdict
from pathlib import Path

from hlac.data.labels import UNNAMED, Annotations, Entry, Mark, counted
from hlac.data.numbers import NumberReader
from hlac.data.problems import plural, quoted, some
from hlac.data.readers.rows import CLASS_HEADINGS, image_rows
from hlac.data.source import Source
from hlac.data.table import Table
from hlac.data.text import fold, tidy
from hlac_spec.errors import HlacError

MarksByImage = dict[Path, list[Mark]]


def _position_columns(table: Table) -> list[int]:
    """The columns of x and y, or else of a box's corners; none if the table has neither."""
    corners = [table.column(name) for name in ("xmin", "ymin", "xmax", "ymax")]
    centre = [table.column("x", "xpx", "cx"), table.column("y", "ypx", "cy")]
    for columns in (centre, corners):
        if None not in columns:
            return [column for column in columns if column is not None]
    return []


def holds_dots(path: Path, table: Table) -> bool:
    """Whether `table` lists objects. With one row an image, positions are measurements."""
    if fold(path.stem) == "dots":
        return True
    files = {row.cells[table.file_column] for row in table.rows}
    return bool(_position_columns(table)) and len(files) < len(table.rows)


def read_dots(source: Source, path: Path, table: Table) -> MarksByImage:
    """Each image's marks, named "" if the table has no class column."""
    columns = _position_columns(table)
    if not columns:
        raise HlacError(f"{path} line {table.header_line}: dots need the columns file, x and y")
    kind = table.column(*CLASS_HEADINGS, "type", "kind", "name", "output")
    numbers = NumberReader(([row.cells[c] for row in table.rows] for c in columns), table.delimiter)
    dots: MarksByImage = defaultdict(list)
    for image, where, cells in image_rows(source, path, table):
        name = "" if kind is None else tidy(cells[kind])
        if image is None:
            continue
        marks, position = dots[image], [cells[column] for column in columns]
        if not (name or any(position)):
            continue  # an image with no objects
        try:
            values = [numbers.value(cell) for cell in position]
        except HlacError as error:
            source.problems.add("faulty dots", where, str(error))
            values = [0, 0]  # it still counts, so that its total is not blamed too
        # A point is a box whose two corners are one.
        (left, top), (right, bottom) = values[:2], values[-2:]
        marks.append(Mark((left + right) / 2, (top + bottom) / 2, name, where))
    return dots


def labels_from_dots(source: Source, path: Path, dots: MarksByImage) -> Annotations:
    """Counts for a dataset that has dots alone."""
    marks = [mark for own in dots.values() for mark in own]
    if any(mark.name for mark in marks):
        for mark in marks:
            if not mark.name:
                source.problems.add("faulty dots", mark.where, "the dot has no class")
    entries = [
        Entry(image, source.name(path), marks=[m._replace(name=m.name or UNNAMED) for m in own])
        for image, own in dots.items()
    ]
    return counted(entries)


def _compare(source: Source, entry: Entry, what: str, total: float, marks: list[Mark]) -> None:
    if total != len(marks):
        first = f", the first on {marks[0].where}" if marks else " in dots.csv"
        message = (
            f"{quoted(source.name(entry.path))} has a {what} of {total:.0f} "
            f"but {plural(len(marks), 'dot')}{first}"
        )
        source.problems.add("dots that disagree with their totals", entry.where, message)


def attach_dots(source: Source, labels: Annotations, dots: MarksByImage) -> None:
    """Give each entry its marks, and report where they disagree with its counts.

    An image that holds objects, and that `dots` does not name, is left with its totals only.
    """
    outputs = {fold(name): name for name in labels.names}
    kinds = Counter(fold(mark.name) for marks in dots.values() for mark in marks)
    if len(outputs) == 1:
        outputs = dict.fromkeys(kinds, labels.names[0])
    can_attach = len(labels.names) == 1 or set(kinds) != {""}
    if not dots:
        source.notices.append("The table of dots is empty, so only the totals are used.")
        return
    if not can_attach:
        source.notices.append("The dots have no class column, so only the totals are used.")
    first_rows: dict[Path, Entry] = {}  # an image listed twice is judged by its first row
    for entry in labels.entries:
        first_rows.setdefault(entry.path, entry)
    if first_rows and first_rows.keys().isdisjoint(dots):
        named = some(map(source.name, dots))
        message = f"the dots are all on images that have no totals: {named}"
        source.problems.add("faulty dots", "", message)
    for entry in first_rows.values():
        marks = dots.get(entry.path, [])
        has_totals_only = entry.path not in dots and any(entry.values.values())
        if has_totals_only or not entry.values:
            continue
        if not can_attach:
            _compare(source, entry, "total", sum(entry.values.values()), marks)
        elif strangers := [mark for mark in marks if fold(mark.name) not in outputs]:
            message = f"the class {quoted(strangers[0].name)} is not one of {some(labels.names)}"
            source.problems.add("dots of unknown classes", strangers[0].where, message)
        else:
            entry.marks = [Mark(x, y, outputs[fold(name)], where) for x, y, name, where in marks]
            for name, total in entry.values.items():
                own = [mark for mark in entry.marks if mark.name == name]
                _compare(source, entry, f"{quoted(name)} count", total, own)
