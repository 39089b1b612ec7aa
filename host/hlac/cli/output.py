"""Results go to standard output, and messages to standard error."""

import json
from collections.abc import Iterable, Sequence

import click

from hlac.wording import printable


def say(message: str) -> None:
    click.echo(message, err=True)


def print_json(record: object) -> None:
    click.echo(json.dumps(record))


class RowPrinter:
    """Prints rows as they come, so its widths are set beforehand, by headings and sample rows.

    `alignments` has a `<` or a `>` for each column; the last one repeats.
    """

    def __init__(
        self,
        headings: Sequence[str],
        samples: Iterable[Sequence[object]],
        alignments: str = "<>",
        err: bool = False,
    ) -> None:
        columns = zip(headings, *samples, strict=True)
        widths = [max(len(printable(cell)) for cell in column) for column in columns]
        sides = alignments.ljust(len(widths), alignments[-1])
        self._layouts = [f"{side}{width}" for side, width in zip(sides, widths, strict=False)]
        self._headings, self._err = headings, err

    def add(self, row: Sequence[object]) -> None:
        if any(self._headings):
            click.secho(self._line(self._headings), bold=True, err=self._err)
            self._headings = ()
        click.echo(self._line(row), err=self._err)

    def _line(self, row: Sequence[object]) -> str:
        return "  ".join(map(format, map(printable, row), self._layouts)).rstrip()


def print_table(
    rows: Sequence[Sequence[object]], alignments: str = "<>", err: bool = False
) -> None:
    """The first row holds the headings."""
    table = RowPrinter([str(heading) for heading in rows[0]], rows[1:], alignments, err)
    for row in rows[1:]:
        table.add(row)


def print_facts(facts: Iterable[tuple[str, str]], err: bool = False) -> None:
    print_table([("", ""), *facts], "<", err)
