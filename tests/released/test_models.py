"""Models that hlac 0.1.0 saved give what they gave then, on every target."""

import json
import subprocess
from fractions import Fraction
from math import floor
from pathlib import Path

import pytest

from hlac.model import load_any
from hlac.targets import EMULATED
from support.commands import records, run
from support.parity import opened
from support.released import FILES, KINDS, recorded

TRAINED = [kind for kind in KINDS if kind != "plate"]


def as_then(report, then):
    """A report may have gained keys since."""
    return {key: report[key] for key in then}


def test_every_task_is_recorded():
    tasks = {records("info", FILES / kind / "model.hlac")[0]["task"] for kind in KINDS}
    assert tasks == {"count", "measure", "classify", "plate"}


@pytest.mark.parametrize("name", EMULATED)
def test_features_accumulators_and_answers(name):
    with opened(name) as target:
        for kind in KINDS:
            model = load_any(FILES / kind / "model.hlac")
            for path, then in recorded(kind).items():
                assert as_then(target.run(model.data, model.open_frame(path)), then) == then, path


@pytest.mark.parametrize("kind", KINDS)
def test_predict(kind):
    printed = records("predict", FILES / kind / "model.hlac", FILES / kind)
    for report, then in zip(printed, recorded(kind).values(), strict=True):
        then.pop("features", None)
        assert as_then(report, then) == then


def in_c_terms(report, design):
    if "label" in report:
        return {key: report[key] for key in ("unfamiliar", "label", "margin")}
    outputs, half = {}, Fraction(1, 2)
    for name, raw, output in zip(report["outputs"], report["raw"], design.outputs, strict=True):
        value = raw * Fraction(2) ** -output.shift
        outputs[name] = {
            "whole": floor(value),
            "fraction": value % 1 * 2**64,
            "count": max(0, floor(value + half)),
            "fixed": floor(value * 2**16 + half),
        }
    return {"unfamiliar": report["unfamiliar"], "outputs": outputs}


@pytest.mark.parametrize("kind", TRAINED)
def test_the_c_export(kind):
    model = load_any(FILES / kind / "model.hlac")
    run("export", FILES / kind / "model.hlac", "--format", "c", "-o", "hlac")
    sources = [*Path("hlac/src").glob("*.c"), Path(__file__).with_name("read.c")]
    subprocess.run(["cc", "-Ihlac/src", *sources, "-o", "read"], check=True)
    for path, then in recorded(kind).items():
        frame = model.open_frame(path)
        printed = subprocess.check_output(["./read", str(frame.width)], input=frame.rows.tobytes())
        ways = 4 if model.is_conveyor else 3
        expected = in_c_terms(then, model.design)
        assert [json.loads(line) for line in printed.splitlines()] == [expected] * ways, path
