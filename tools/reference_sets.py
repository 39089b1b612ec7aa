"""The public counting sets that the benchmarks read, and their ten splits."""

import csv
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hlac.data import load_dataset
from hlac.frames import Image


class CountingSet(NamedTuple):
    """In the order of the rows of `labels.csv`. Of several kinds, only the first is counted."""

    images: list[Image]
    counts: NDArray[np.float64]
    dots: list[NDArray[np.float64]] | None


def counting_set(folder: Path) -> CountingSet:
    dataset = load_dataset(folder)
    place = {path.name: index for index, path in enumerate(dataset.paths)}
    with (folder / "labels.csv").open(newline="") as stream:
        order = [place[row["file"]] for row in csv.DictReader(stream)]
    marked = [dataset.dots[index] for index in order] if dataset.dots else []
    dots = [rows[rows[:, 2] == 0] for rows in marked if rows is not None]
    images = [dataset.images[index] for index in order]
    return CountingSet(images, dataset.targets[order, 0], dots or None)


def halves(size: int, seed: int) -> tuple[list[int], list[int]]:
    """The training and test rows of one split."""
    order = np.random.default_rng(seed).permutation(size).tolist()
    return order[: size // 2], order[size // 2 :]
