"""Progress on long work. Functions take either of these as their `progress` argument."""

import sys
from collections.abc import Iterable
from typing import Protocol, TypeVar

Item = TypeVar("Item")


class Progress(Protocol):
    def __call__(
        self, iterable: Iterable[Item], description: str, total: int | None = None
    ) -> Iterable[Item]: ...


def silent(iterable: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    return iterable


def progress(
    iterable: Iterable[Item], description: str, total: int | None = None
) -> Iterable[Item]:
    """A bar on standard error, if that is a terminal. It is wiped when the work is done."""
    if total == 1 or not sys.stderr.isatty():
        return iterable  # importing tqdm takes longer than predicting one image
    from tqdm import tqdm

    layout = "{desc} {bar:24} {n_fmt}/{total_fmt} {elapsed}"
    return tqdm(iterable, description, total, leave=False, bar_format=layout)
