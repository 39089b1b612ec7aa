"""The plate reader on public plates, on the same plates as a camera would spoil them, and on
pictures that are no plates.

python tools/benchmark_plates.py DATA [--cores]
"""

import csv
import re
import time
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import click
import numpy as np
from tabulate import tabulate

import hlac
from hlac.data.images import list_images, read_image
from hlac.frames import Image
from hlac.model import PlateModel
from hlac.plates import default_model
from hlac.targets import CORES, open_target
from plate_conditions import CONDITIONS

Labelled = tuple[Image, str]

OUTCOMES = "right", "wrong", "refused", "rightly none", "false"
SEEDS = 5
FIXED = "RGB565", "128 px"  # conditions that draw nothing at random


def _labels(folder: Path) -> dict[Path, str]:
    with (folder / "labels.csv").open(newline="") as stream:
        return {folder / "images" / row["file"]: row["label"] for row in csv.DictReader(stream)}


def is_held_out(path: Path) -> bool:
    """A third of the font families, by name, played no part in choosing anything."""
    face = path.name[2:].split("theme")[0].split("-")[0]
    return zlib.crc32(re.sub(r"(Sans|Serif|SC|Condensed|Typ).*", "", face).encode()) % 3 == 0


def _outcome(figure: str | None, label: str) -> str:
    if not label:
        return "false" if figure else "rightly none"
    return "right" if figure == label else "wrong" if figure else "refused"


def _row(name: str, pictures: Iterable[Labelled]) -> list[object]:
    tally, times = Counter[str](), []
    for image, label in pictures:
        start = time.process_time()
        tally[_outcome(hlac.plate(image).figure, label)] += 1
        times.append(1000 * (time.process_time() - start))
    return [name, *(tally[o] for o in OUTCOMES), round(np.median(times)), round(max(times))]


def _rows(data: Path) -> Iterator[list[object]]:
    real: list[Labelled] = []
    for name in "scan38", "scanK24":
        scans = [(read_image(p), label) for p, label in _labels(data / "plates" / name).items()]
        real += scans
        yield _row(name, scans)
    fonts = _labels(data / "plates/fonts")
    for name, held in ("fonts, tuning", False), ("fonts, held out", True):
        yield _row(name, ((read_image(p), fonts[p]) for p in fonts if is_held_out(p) == held))
    for name, condition in CONDITIONS.items():
        generators = map(np.random.default_rng, range(SEEDS if name not in FIXED else 1))
        yield _row(name, ((condition(i, rng), label) for rng in generators for i, label in real))
    yield _row("scans made grey", ((np.repeat(i[..., 1:2], 3, axis=2), "") for i, _ in real))
    yield _row("blank", ((np.full((240, 320, 3), v, np.uint8), "") for v in (0, 128, 255)))
    yield _row("counting sets", ((read_image(p), "") for p in list_images(data / "count")))


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--cores", is_flag=True, help="Also count instructions for one plate. Slow.")
def main(data: Path, cores: bool) -> None:
    model = default_model()
    click.echo(tabulate(_rows(data), ["pictures", *OUTCOMES, "median ms", "worst ms"], "github"))
    frame = PlateModel(default_model()).frame_of(read_image(data / "plates/scan38/images/p09.png"))
    for core in CORES if cores else ():
        with open_target(core) as target:
            click.echo(f"{core}: {target.run(model, frame, True)['instructions']:,} instructions")


if __name__ == "__main__":
    main()
