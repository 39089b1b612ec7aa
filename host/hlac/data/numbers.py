"""Numbers as spreadsheets write them, with either decimal mark and with grouped thousands."""

import re
import unicodedata
from collections.abc import Iterable

from hlac.data.problems import quoted
from hlac_spec.errors import HlacError


def _spelling(decimal: str, group: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+)"
    return re.compile(rf"[+-]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?")


_SPELLINGS = {".": _spelling(".", ","), ",": _spelling(",", ".")}
_PLAIN = {
    ".": str.maketrans("", "", ", '"),
    ",": str.maketrans(",", ".", ". '"),
}
_LOOKALIKES = str.maketrans("\N{MINUS SIGN}\N{RIGHT SINGLE QUOTATION MARK}", "-'")
_WITH_UNIT = re.compile(r"[^\w]{0,3}\d[\d.,' ]{0,30}[^\d]{0,12}[23]?")


def _readings(cell: str) -> dict[str, float]:
    """The cell's value under each decimal mark that fits it."""
    text = unicodedata.normalize("NFKC", cell).translate(_LOOKALIKES).removeprefix("'")
    return {
        mark: float(text.translate(_PLAIN[mark]))
        for mark, spelling in _SPELLINGS.items()
        if spelling.fullmatch(text)
    }


def is_number(cell: str) -> bool:
    return bool(_readings(cell))


def is_quantity(cell: str) -> bool:
    """Whether `cell` is a number, or a number with a unit such as `12 g`."""
    return is_number(cell) or bool(_WITH_UNIT.fullmatch(unicodedata.normalize("NFKC", cell)))


class NumberReader:
    """Reads a table's numbers, whose other cells settle whether `1,234` is 1.234 or 1234."""

    def __init__(self, columns: Iterable[Iterable[str]], delimiter: str) -> None:
        self._delimiter = delimiter
        self._readings: dict[str, dict[str, float]] = {}
        self._beside_whole_numbers: set[str] = set()
        for cells in map(set, columns):
            readings = {cell: _readings(cell) for cell in cells}
            self._readings |= readings
            if any(own and own.get(".") == own.get(",") for own in readings.values()):
                self._beside_whole_numbers |= cells
        self._marks = {mark for own in self._readings.values() if len(own) == 1 for mark in own}

    def _decimal_mark(self, cell: str) -> str | None:
        if self._marks:
            return next(iter(self._marks)) if len(self._marks) == 1 else None
        usual = "," if self._delimiter == ";" else "."
        may_be_grouped = self._delimiter != "," and cell in self._beside_whole_numbers
        return usual if usual in cell and not may_be_grouped else None

    def value(self, cell: str) -> float:
        readings = self._readings[cell]
        if not readings:
            raise HlacError(f"{quoted(cell)} is not a number" if cell else "a number is missing")
        if len(values := set(readings.values())) == 1:
            return values.pop() + 0.0  # never -0.0
        if mark := self._decimal_mark(cell):
            return readings[mark]
        fraction, whole = sorted(values, key=abs)
        raise HlacError(
            f"{quoted(cell)} may be {fraction:g} or {whole:.0f}: "
            f"write {whole:.0f}, or {cell}0 for the fraction"
        )
