"""From nothing to live results on the virtual board, with the commands that a user types."""

import json
import subprocess
import sys

import pytest

from hlac import scenes
from hlac.board.self_test import drawn_plate
from support.virtual_boards import monitored, plugged_in, save_images, succeed


def lines_of(*arguments):
    return [json.loads(line) for line in succeed(*arguments, "--json").stdout.splitlines()]


@pytest.mark.parametrize("key", ["outputs", "label"])
def test_capture_train_flash_reset_monitor(tmp_path, key):
    shown = scenes.trays(12, most=8) if key == "outputs" else scenes.shapes(12)
    answers = [scene.label or str(scene.counts["seeds"]) for scene in shown]
    folder = save_images(tmp_path / "scenes", [scene.image for scene in shown])
    dataset, model = tmp_path / "dataset", tmp_path / "model.hlac"

    with plugged_in(folder) as port:
        succeed("capture", dataset, answers="\n".join(answers))
        succeed("train", dataset, "-o", model)
        assert "exposure as in the training pictures" in succeed("flash", model).stderr
        subprocess.run([sys.executable, "-m", "mpremote", "connect", port, "reset"], check=True)
        live = monitored(24)
        on_host = lines_of("predict", model, folder)
        assert lines_of("predict", model, folder, "--on", port) == on_host
        first = folder / "000.png"
        assert lines_of("features", first, "--on", port) == lines_of("features", first)
        assert "12 of 12" in succeed("verify", model, folder, "--on", port).stdout

    assert {record["frame"] % 12 for record in live} == set(range(12))
    for record in live:
        expected = on_host[record["frame"] % 12]
        assert all(record[name] == expected[name] for name in (key, "raw", "unfamiliar"))
    said = [str(line.get("label") or line["outputs"]["count"]) for line in on_host]
    assert sum(a == b for a, b in zip(said, answers, strict=True)) >= 10


def test_the_plate_reader(tmp_path):
    folder = save_images(tmp_path / "plates", [drawn_plate()])
    with plugged_in(folder) as port:
        succeed("flash", "plates")
        assert monitored(1)[0]["figure"] == "7"
        assert lines_of("plate", folder, "--on", port) == lines_of("plate", folder)
