"""The lines of JSON that a board prints, heard across resets and unplugging."""

import json
import time
from collections.abc import Callable, Generator, Iterator
from typing import Any

import serial

from hlac.board.ports import NoBoardError, find_port, open_port, virtual_ports
from hlac_spec.errors import HlacError

BoardReport = dict[str, Any]

APPEAR_S = 2  # a board that was reset a moment ago is still coming back
QUIET_S = 1  # after this long with no output, the board is asked whether it is idle
_LOOK_S = 0.2
_SILENT_S = 10
_LONGEST_LINE = 1 << 16
_PROMPT = b">>> "
_SHOW_PROMPT = b"\x02"  # a running program ignores it
_RUN = b"import hlac_board; hlac_board.run()\r"


def parse(line: bytes) -> BoardReport | None:
    """A frame's report; None for anything else, such as a line that was cut short."""
    try:
        report = json.loads(line)
    except (ValueError, RecursionError):
        return None
    if not isinstance(report, dict) or not isinstance(report.get("frame"), int):
        return None
    if not isinstance(report.get("outputs", {}), dict) or not isinstance(report.get("us", 0), int):
        return None
    return report if report.keys() & {"outputs", "label", "figure", "error", "waiting"} else None


def _reports(port: serial.Serial, say: Callable[[str], None]) -> Iterator[BoardReport]:
    pending = last_text = b""
    heard = reported = time.monotonic()
    has_asked = has_started = has_warned = False
    while True:
        block = port.read(port.in_waiting or 1)
        *lines, pending = (pending[-_LONGEST_LINE:] + block).split(b"\n")
        for line in lines:
            if report := parse(line):
                yield report
                reported, has_asked, has_started = time.monotonic(), False, False
            else:
                last_text = line.strip() or last_text
        now = time.monotonic()
        heard = now if block else heard
        if pending.endswith(_PROMPT) and not block:
            if has_started:
                cause = last_text.decode(errors="replace")
                if "hlac_board" in cause or "no whole model" in cause:
                    raise HlacError("no model is installed on the board: run `hlac flash MODEL`")
                raise HlacError(f"the board stopped with {cause!r}: run `hlac flash MODEL` again")
            say("The board was idle; starting its model")
            port.write(_RUN)
            pending, has_started = b"", True
        elif now > heard + QUIET_S and not has_asked:
            port.write(_SHOW_PROMPT)
            has_asked = True
        elif now > reported + _SILENT_S and not has_warned:
            say(
                "No results yet. Was the board flashed with `hlac flash`? "
                "A main.py of your own has to use hlac_board.results(echo=True)."
            )
            has_warned = True


def _first_open(name: str | None) -> serial.Serial:
    deadline = time.monotonic() + APPEAR_S
    while True:
        try:
            return open_port(name or find_port(), _LOOK_S)
        except NoBoardError:
            if time.monotonic() > deadline:
                raise
            time.sleep(_LOOK_S)


def _open_again(name: str | None, is_virtual: bool) -> serial.Serial:
    while True:
        time.sleep(_LOOK_S)
        if is_virtual and name not in set(virtual_ports()):
            continue  # the next terminal that is opened may be given a virtual board's old name
        try:
            return open_port(name or find_port(), _LOOK_S)
        except HlacError:
            continue  # a port that has just appeared can also be busy, or not yet ours to open


def listen(name: str | None, say: Callable[[str], None]) -> Generator[BoardReport, None, None]:
    """Reports for ever, from the board on the port `name`, or else from the only one there is."""
    port = _first_open(name)
    is_virtual = name in set(virtual_ports())
    while True:
        say(f"Listening to {port.port}")
        with port:
            try:
                yield from _reports(port, say)
            except OSError:
                say("The board has gone; waiting for it to come back")
        port = _open_again(name, is_virtual)
