"""Adding a row to labels.csv in the form in which it was last saved, by whatever program."""

import codecs
import csv
import io
from collections.abc import Container, Sequence
from pathlib import Path

from hlac.data.readers.rows import CLASS_HEADINGS, SPLIT_HEADINGS, open_table
from hlac.data.source import Source
from hlac.data.table import Table
from hlac.data.text import decode_text, fold
from hlac.data.writing.answers import Answer, Question
from hlac_spec.errors import HlacError


def _spelled(value: float, delimiter: str) -> str:
    text = f"{value:.12g}"
    # With exactly three decimals, it could be read as thousands.
    if len(text.partition(".")[2]) == 3 and "e" not in text:
        text += "0"
    return text.replace(".", ",") if delimiter == ";" else text


def _line(cells: Sequence[str], delimiter: str = ",", ending: str = "\n") -> str:
    line = io.StringIO()
    csv.writer(line, delimiter=delimiter, lineterminator=ending).writerow(cells)
    return line.getvalue()


def _class_column(table: Table, classes: Container[str]) -> int:
    if (column := table.column(*CLASS_HEADINGS)) is not None:
        return column
    others = [c for c in range(len(table.headings)) if c != table.file_column]
    return max(others, key=lambda c: sum(fold(row.cells[c]) in classes for row in table.rows))


def _appended(path: Path, cells: Sequence[str], delimiter: str) -> bytes:
    """The file's own bytes, then a row in its encoding and with its line ending."""
    data = path.read_bytes()
    text, encoding = decode_text(data)
    if encoding == "utf-16":
        encoding = "utf-16-le" if data.startswith(codecs.BOM_UTF16_LE) else "utf-16-be"
    way_out = 'save it as "CSV UTF-8", and try again'
    if "\0" in text:
        raise HlacError(f"{path} is in an encoding to which no row can be added: {way_out}")
    if not encoding.startswith("utf-"):
        # An 8-bit code page is only guessed. ASCII, and text that is there already, suit any.
        for cell in cells:
            if not cell.isascii() and cell not in text:
                raise HlacError(f"{path} is not in UTF-8, so {cell!r} cannot be added: {way_out}")
    ending = next((end for end in ("\r\n", "\n", "\r") if end in text), "\n")
    row = _line(cells, delimiter, ending)
    if not text.endswith(("\r", "\n")):
        row = ending + row
    return data + row.encode(encoding)


def with_row(
    path: Path, picture: Path, question: Question, answer: Answer, classes: Container[str]
) -> bytes:
    """The table now in `path`, if any, and a row for `picture`. `classes` are folded names."""
    name = picture.relative_to(path.parent).as_posix()
    if not path.exists():
        cells = [answer] if isinstance(answer, str) else [_spelled(v, ",") for v in answer]
        return (_line(["file", *(question.names or ["label"])]) + _line([name, *cells])).encode()

    table = open_table(Source(path.parent), path)
    cells = [""] * len(table.headings)
    cells[table.file_column] = name
    if (split := table.column(*SPLIT_HEADINGS)) is not None:
        cells[split] = "train"
    if isinstance(answer, str):
        cells[_class_column(table, classes)] = answer
    else:
        columns = {fold(heading): column for column, heading in enumerate(table.headings)}
        for heading, value in zip(question.names, answer, strict=True):
            if fold(heading) not in columns:
                raise HlacError(f"{path} has lost its column {heading!r}")
            cells[columns[fold(heading)]] = _spelled(value, table.delimiter)

    return _appended(path, cells, table.delimiter)
