"""A CSV file about images, as spreadsheets save it: finding its separator, header and rows."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

from hlac.data.folders import is_image
from hlac.data.numbers import is_number
from hlac.data.text import read_text
from hlac_spec.errors import HlacError

_DELIMITERS = "\t;,| "
_HEADER_WITHIN_ROWS = 100
_FILE_HEADING = re.compile(r"(file|image|img|picture|photo|frame)(file)?(name|path|id)?|path|name")
_INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\u2060\x1a]")


class Row(NamedTuple):
    line: int
    cells: list[str]


def heading_key(heading: str) -> str:
    """A heading without the case, spaces and punctuation that do not change its meaning."""
    return re.sub(r"[\W_]", "", heading.casefold())


@dataclass(frozen=True)
class Table:
    """`rows` hold no blank row, and at least as many cells as there are `headings`."""

    headings: list[str]
    header_line: int
    rows: list[Row]
    file_column: int
    delimiter: str

    def column(self, *names: str) -> int | None:
        """The column headed by the first of `names` that is there."""
        keys = [heading_key(heading) for heading in self.headings]
        keys[self.file_column] = ""
        return next((keys.index(name) for name in names if name in keys), None)


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            if any(cells):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise HlacError(f"line {line} is not CSV: is a quotation mark left open?") from error


def _headers(rows: list[Row], names_image: Callable[[str], bool]) -> Iterator[tuple[int, Row, int]]:
    """Each row that may be the header: how doubtful it is, the row, and its file column."""
    for row, below in pairwise([*rows, Row(0, [])]):
        if sum(map(bool, row.cells)) < 2:
            continue
        for column, cell in enumerate(row.cells[:1000]):
            is_above_image = column < len(below.cells) and names_image(below.cells[column])
            if _FILE_HEADING.fullmatch(heading_key(cell)) and not names_image(cell):
                yield 0 if is_above_image else 2, row, column
            elif is_above_image and not any(is_number(c) or names_image(c) for c in row.cells):
                yield 1 + is_number(below.cells[column]) * 2, row, column


def _unstyled(headings: list[str], file_column: int) -> list[str]:
    """`File,Seeds` and `FILE,SEEDS` mean `file,seeds`; in `file,RBC` the capitals are meant."""
    headings = [" ".join(heading.split()) for heading in headings]
    for style in (str.upper, str.title, str.capitalize):
        if headings[file_column] and all(heading == style(heading) for heading in headings):
            return [heading.lower() for heading in headings]
    return headings


def _has_image_suffix(cell: str) -> bool:
    return is_image(Path(cell))


def read_table(path: Path, names_image: Callable[[str], bool] = _has_image_suffix) -> Table:
    """The table in `path`. `names_image` helps to find a header worded in any language."""
    text = unicodedata.normalize("NFC", _INVISIBLE.sub("", read_text(path)))
    candidates = []
    for delimiter in _DELIMITERS:
        top = list(islice(_rows(text[: csv.field_size_limit()], delimiter), _HEADER_WITHIN_ROWS))
        candidates += [(*header, delimiter) for header in _headers(top, names_image)]
    if not candidates:
        cause = "no header row was found" if text.strip() else "the file is empty"
        raise HlacError(f"{cause}: it should start with a line such as file,count or file,label")
    # Any sentence splits at spaces, so those count only when nothing else does.
    _, header, file_column, delimiter = min(candidates, key=lambda c: (c[3] == " ", c[0]))
    width = max(column for column, cell in enumerate(header.cells) if cell) + 1
    width = max(width, file_column + 1)
    if width > 1000:
        raise HlacError("the table has more than 1,000 columns, the limit")
    rows = [
        Row(line, cells + [""] * (width - len(cells)))
        for line, cells in _rows(text, delimiter)
        if line > header.line and cells != header.cells  # joined files repeat the header
    ]
    headings = _unstyled(header.cells[:width], file_column)
    return Table(headings, header.line, rows, file_column, delimiter)
