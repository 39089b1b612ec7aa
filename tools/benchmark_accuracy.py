"""Counting accuracy with default settings, beside tuned blob counting.

    python tools/benchmark_accuracy.py DATA/count

Each set is split in half ten times. Everything is chosen on the training half, and each figure is
the mean over the splits.
"""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
import cv2
import numpy as np
from tabulate import tabulate
from tqdm import tqdm

import hlac
from hlac.engine import cost
from hlac.frames import Image, to_frame
from reference_sets import CountingSet, counting_set, halves
from tuned_blobs import blob_counts, tuned_error

TABLES = {
    "Mean absolute error": ["hlac", "tuned blobs", "expected", "x0.8", "x1.2"],
    "Share flagged unfamiliar": ["ordinary", "other sets", "hardest set", "white, noise", "empty"],
    "Empty trays and cost": ["empty counts 0", "instr/px", "model bytes", "state bytes", "train s"],
}


def _bytes(values: np.ndarray) -> Image:
    return np.asarray(np.clip(np.rint(values), 0, 255), np.uint8)


def _counts(model: hlac.Model, images: Sequence[Image]) -> np.ndarray:
    return np.array([sum(model.predict(image).outputs.values()) for image in images])


def _flagged(model: hlac.Model, images: Sequence[Image]) -> float:
    return float(np.mean([model.predict(image).unfamiliar for image in images]))


def _fitted(image: Image, width: int) -> Image:
    """A model refuses wider frames outright, so another set's are reduced to its width."""
    factor = min(1, width / image.shape[1])
    return np.asarray(cv2.resize(image, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA))


def _empty_trays(images: Sequence[Image], rng: np.random.Generator) -> Iterator[Image]:
    """Each background as its median colour, and as a wide median filter, plus sensor noise."""
    for image in images:
        flat = np.broadcast_to(np.median(image, axis=(0, 1)), image.shape)
        for background in flat, cv2.medianBlur(image, max(image.shape) // 4 | 1):
            yield _bytes(background + rng.normal(0, 2, image.shape))


def one_split(
    data: CountingSet, with_dots: bool, seed: int, others: Sequence[Sequence[Image]]
) -> dict[str, float]:
    train, test = halves(len(data.images), seed)
    dots = [data.dots[row] for row in train] if with_dots and data.dots else None
    started = time.perf_counter()
    model = hlac.train([data.images[row] for row in train], data.counts[train], dots=dots)
    seconds = time.perf_counter() - started
    assert model.verdict is not None
    design, rng = model.design, np.random.default_rng(seed)
    images, truth = [data.images[row] for row in test], data.counts[test]

    def error(gain: float) -> float:
        lit = [_bytes(image * np.float32(gain)) for image in images]
        return float(np.abs(_counts(model, lit) - truth).mean())

    foreign = [_flagged(model, [_fitted(i, design.max_width) for i in group]) for group in others]
    shape = images[0].shape
    blatant = [np.full(shape, 255, np.uint8), rng.integers(0, 256, shape, np.uint8)]
    empty = list(_empty_trays([data.images[row] for row in train[:5]], rng))
    emulated = [to_frame(data.images[row], design.format) for row in train[:4]]
    return {
        "hlac": error(1),
        "expected": model.verdict.expected_error[0],
        "x0.8": error(0.8),
        "x1.2": error(1.2),
        "ordinary": _flagged(model, images),
        "other sets": float(np.mean(foreign)),
        "hardest set": min(foreign),
        "white, noise": _flagged(model, blatant),
        "empty": _flagged(model, empty),
        "empty counts 0": float(np.mean(_counts(model, empty) == 0)),
        "instr/px": cost.measure(model.data, emulated),
        "model bytes": len(model.data),
        "state bytes": cost.state_bytes(design.planes, design.meters, design.format, 320) + 8,
        "train s": seconds,
    }


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", multiple=True, help="A set to measure; by default all.")
@click.option("--first-seed", default=0, help="Use other splits while developing.")
@click.option("--splits", default=10)
@click.option("--peer/--no-peer", default=True, help="Tune blob counting too.")
def main(folder: Path, only: tuple[str, ...], first_seed: int, splits: int, peer: bool) -> None:
    sets = {path.parent.name: counting_set(path.parent) for path in folder.glob("*/labels.csv")}
    seeds, rows = range(first_seed, first_seed + splits), {}
    for name in only or sorted(sets):
        data, blobs = sets[name], np.nan
        if peer:
            with ThreadPoolExecutor() as pool:
                table = np.array(list(pool.map(blob_counts, data.images)))
            errors = [tuned_error(table, data.counts, *halves(len(table), s)) for s in seeds]
            blobs = float(np.mean(errors))
        others = [s.images[:: len(s.images) // 50 or 1] for n, s in sets.items() if n != name]
        for with_dots in (True, False) if data.dots else (False,):
            title = f"{name}, {'with dots' if with_dots else 'totals only'}"
            runs = [one_split(data, with_dots, seed, others) for seed in tqdm(seeds, title)]
            rows[title] = {key: np.mean([run[key] for run in runs]) for key in runs[0]}
            rows[title]["tuned blobs"] = np.float64(blobs)
    for heading, columns in TABLES.items():
        body = [[title, *(row[column] for column in columns)] for title, row in rows.items()]
        print(f"\n{heading}\n\n{tabulate(body, ['set', *columns], 'pipe', floatfmt='.4g')}")


if __name__ == "__main__":
    main()
