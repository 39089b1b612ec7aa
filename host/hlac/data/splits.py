"""Choosing the training or the test part of a dataset that has been split."""

from hlac.data.labels import Entry
from hlac.data.problems import quoted, some
from hlac.data.readers.rows import SPLIT_HEADINGS, image_rows, open_table
from hlac.data.source import SPLIT_FOLDERS, Source, split_named_in
from hlac.data.text import fold
from hlac_spec.errors import HlacError


def _usual(split: str) -> str:
    return SPLIT_FOLDERS.get(fold(split), fold(split))


def _listed(source: Source) -> dict[object, str]:
    path = source.at_root("split.csv")
    if path is None:
        return {}
    table = open_table(source, path)
    column = table.column(*SPLIT_HEADINGS)
    if column is None:
        raise HlacError(f"{path} line {table.header_line}: it needs the columns file and split")
    listed: dict[object, str] = {}
    for image, where, cells in image_rows(source, path, table):
        split = _usual(cells[column])
        if image and listed.setdefault(image, split) != split:
            source.problems.add("images in two splits", where, "the image is in two splits")
    return listed


def _from_folders(source: Source, entry: Entry) -> str:
    folders = [name for name in source.folders(entry.path) if name != fold(entry.label)]
    return next(filter(None, map(split_named_in, folders)), "")


def choose_split(source: Source, entries: list[Entry], split: str | None) -> list[Entry]:
    """The entries in `split`, going by split.csv, else their labels, else their folders."""
    listed = _listed(source) if split else {}
    splits = [
        listed.get(entry.path) or _usual(entry.split) or _from_folders(source, entry)
        for entry in entries
    ]
    present = sorted(set(splits) - {""})
    if not split:
        if len(present) > 1 or source.at_root("split.csv"):
            source.notices.append("The dataset is split, and all of it is used: see --split.")
        return entries
    if entries and _usual(split) not in present:
        known = f"its splits are {some(present)}" if present else "it is not split"
        raise HlacError(f"{source.root} has no split {quoted(split)}: {known}")
    if unassigned := splits.count(""):
        source.notices.append(f"Images left out for being in no split: {unassigned:,}.")
    return [entry for entry, own in zip(entries, splits, strict=True) if own == _usual(split)]
