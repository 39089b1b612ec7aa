"""A board's reports as lines for people, and as a log in CSV or JSON Lines."""

import csv
import io
import json
import os
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Any

from hlac.board.listening import Report
from hlac.wording import printable
from hlac_spec.errors import HlacError

#: A row for each value, so that the columns hold when the board is given another model.
COLUMNS = "time", "frame", "fps", "name", "value", "flags"
FORMULA_STARTS = "=", "+", "-", "@", "\t", "\r", "\n"
_SUFFIXES = {".csv": True, ".jsonl": False, ".ndjson": False}


def stamped(report: Report) -> Report:
    """The report with the time of its arrival, and with its frame time as a rate."""
    now = datetime.now().astimezone().isoformat(timespec="milliseconds")
    record = {
        "time": now,
        "frame": report["frame"],
        **dict(sorted(report.items())),
    }
    if microseconds := record.pop("us", None):
        record["fps"] = float(f"{1e6 / microseconds:.4g}")
    return record


def _values(record: Report) -> list[tuple[str, Any]]:
    named: list[tuple[str, Any]] = [
        (key, record[key]) for key in ("label", "figure", "error") if key in record
    ]
    return named or sorted(record.get("outputs", {}).items())


def _flags(record: Report) -> list[str]:
    flags = [flag for flag in ("unfamiliar", "waiting") if record.get(flag)]
    return flags + [f"gaps: {record.get('gaps')}"] * bool(record.get("gaps"))


def _worded(name: str, value: Any) -> str:
    shown = f"{value:.6g}" if isinstance(value, float) else "none" if value is None else value
    return f"{name} {shown}"


def describe(record: Report) -> str:
    parts = [f"frame {record['frame']}", *(_worded(*named) for named in _values(record))]
    parts += [f"in {record.get('rows')} rows"] * ("rows" in record)
    parts += [f"{record.get('fps', 0):.1f} fps"] * ("fps" in record)
    return printable("  ".join(parts + _flags(record)))


def _csv_line(cells: Iterable[object]) -> str:
    """Text that a spreadsheet would take for a formula is marked as text."""
    line = io.StringIO()
    csv.writer(line).writerow(
        f"'{cell}"
        if isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_STARTS)
        else cell
        for cell in cells
    )
    return line.getvalue()


class Log:
    """Adds to the file at `path`, in the format that its suffix names, a whole frame at a time."""

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() not in _SUFFIXES:
            raise HlacError(f"{path}: the name of a log ends in .csv or .jsonl")
        self._is_csv = _SUFFIXES[path.suffix.lower()]
        self._file = path.open("a+b", buffering=0)
        header = _csv_line(COLUMNS) if self._is_csv else ""
        self._file.seek(0)
        if not (start := self._file.read(100)):
            self._file.write(header.encode())
            return
        if not start.decode("utf-8-sig", "replace").startswith(header.strip() or '{"time": '):
            self._file.close()
            raise HlacError(f"{path} holds something other than a log: choose another name")
        self._file.seek(-1, os.SEEK_END)
        if self._file.read(1) != b"\n":
            self._file.write(b"\n")

    def add(self, record: Report) -> None:
        if self._is_csv:
            start, flags = [record.get(column) for column in COLUMNS[:3]], "; ".join(_flags(record))
            text = "".join(_csv_line([*start, *named, flags]) for named in _values(record))
        else:
            text = json.dumps(record) + "\n"
        self._file.write(text.encode(errors="replace"))

    def close(self) -> None:
        self._file.close()
