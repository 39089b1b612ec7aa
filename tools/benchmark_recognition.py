"""Recognition on a set with a `split.csv`: accuracy, cost, and what is flagged as unfamiliar.

python tools/benchmark_recognition.py DATA/classify/mpeg7
"""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from tabulate import tabulate

import hlac
from hlac.data import load_dataset
from hlac.engine import cost
from hlac.engine.features import FeatureExtractor
from hlac.frames import Image, to_frame
from hlac.progress import silent
from hlac.targets.core import CoreTarget
from hlac.training.budget import default_budget
from hlac.training.examples import make_examples
from hlac.training.heads.paper import recogniser
from hlac.training.pictures import from_arrays
from hlac.training.recognition.feature_maps import kernel_features
from hlac.training.recognition.search import search
from hlac_spec.design import encode

Labelled = tuple[Sequence[Image], np.ndarray]

EMULATED = 70  # test images, spread over the classes
STRANGERS = 7  # one class in this many is kept out of a second model


def _part(folder: Path, split: str) -> Labelled:
    data = load_dataset(folder, "classify", split=split)
    return list(data.images), np.array(data.names)[data.targets]


def _where(part: Labelled, kept: np.ndarray) -> Labelled:
    return [part[0][index] for index in np.flatnonzero(kept).tolist()], part[1][kept]


def _flagged(model: hlac.Model, part: Labelled) -> str:
    """By the whole model, and by the classes' reaches without the guards."""
    unguarded = hlac.Model(encode(replace(model.design, guards=())))
    shares = [
        np.mean([m.predict(i).unfamiliar for i in part[0]]).item() for m in (model, unguarded)
    ]
    return "{:.1%} ({:.1%})".format(*shares)


def _floating_point_labels(train: Labelled, images: Sequence[Image], paper: bool) -> np.ndarray:
    """What the same training decides before its weights are rounded."""
    examples = make_examples(from_arrays(*train, task="classify"), {})
    fitted = recogniser(examples) if paper else search(examples, default_budget(examples), silent)
    extractor = FeatureExtractor(fitted.design.planes, fitted.design.meters)
    counts = np.array([extractor.counts(to_frame(image)) for image in images])
    features = kernel_features(counts, bool(fitted.design.flags)).reshape(len(images), -1)
    nearest = fitted.discriminant.distances(features).argmin(axis=1)
    return np.asarray(np.array(fitted.design.names)[nearest])


def figures(train: Labelled, test: Labelled, paper: bool) -> dict[str, str]:
    started = time.process_time()
    model = hlac.train(*train, task="classify", paper=paper)
    seconds = time.process_time() - started
    assert model.verdict is not None
    design, labels = model.design, np.array([model.predict(image).label for image in test[0]])
    frames = [to_frame(image) for image in test[0][:: max(1, len(labels) // EMULATED)]]
    core = CoreTarget("cortex-m4")
    executed = sum(core.run(model.data, frame, True)["instructions"] for frame in frames)
    pixels = sum(frame.width * frame.height for frame in frames)
    state = cost.state_bytes(design.planes, design.meters, design.format, design.max_width)

    strangers = np.unique(train[1])[::STRANGERS]
    partial = hlac.train(
        *_where(train, ~np.isin(train[1], strangers)), task="classify", paper=paper
    )
    return {
        "Test images right": f"{np.mean(labels == test[1]):.1%}",
        "Expected from training alone": f"{1 - model.verdict.expected_error[0]:.1%}",
        "Same class as in floating point": (
            f"{np.mean(labels == _floating_point_labels(train, test[0], paper)):.1%}"
        ),
        "Test images flagged (by reach alone)": _flagged(model, test),
        "Unseen classes flagged (by reach alone)": _flagged(
            partial, _where(test, np.isin(test[1], strangers))
        ),
        "Planes, axes": f"{len(design.planes)}, {len(design.outputs)}",
        "Model, bytes": f"{len(model.data):,}",
        f"State at width {design.max_width}, bytes": f"{state + 8 * len(design.outputs):,}",
        "Cortex-M4 instructions a pixel": f"{executed / pixels:.1f}",
        "Cortex-M4 instructions a frame": f"{executed / len(frames) / 1e6:.2f} million",
        "Training, CPU seconds": f"{seconds:.1f}",
    }


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    train, test = _part(folder, "train"), _part(folder, "test")
    paper, default = (figures(train, test, paper) for paper in (True, False))
    rows = [(name, paper[name], default[name]) for name in default]
    click.echo(tabulate(rows, ["", "`--paper`", "Default"], "github", disable_numparse=True))


if __name__ == "__main__":
    main()
