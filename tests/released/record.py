"""Made `files/`, when run by hlac 0.1.0. Nothing that it recorded is to be recorded again.

Each folder has a model that `hlac train` saved, new pictures, and the reports that they gave.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

from hlac import scenes

FILES = Path(__file__).with_name("files")
NEW_PICTURES = 3


def trays(size=(64, 48), most=6, **options):
    return scenes.trays(16 + NEW_PICTURES, seed=100, size=size, most=most, **options)


def weighed():
    """Labelled with measurements, one of them negative."""
    return [
        tray._replace(counts={"area": round(tray.area, 2), "offset": round(-tray.area / 977, 4)})
        for tray in trays()
    ]


def shapes():
    return scenes.shapes(24 + NEW_PICTURES, seed=100, size=(48, 48))


COLOURED = {"kinds": ("beads", "seeds"), "most": 4, "colour": True}
#: Name -> scenes, whether dots are given, and the options of `hlac train`.
KINDS = {
    "count": (trays(), False, "--max-width 320"),
    "count-paper": (trays(), False, "--paper"),
    "count-dots": (trays(), True, "--budget 60"),
    "count-colour": (trays(**COLOURED), True, "--budget 100"),
    "count-rgb565": (trays(**COLOURED), True, "--budget 100 --format rgb565be"),
    "count-region": (trays(), True, "--roi 9,5,45,38"),
    "count-reduced": (trays(size=(96, 64)), False, "--width 60"),
    "count-pico": (trays(size=(164, 40)), False, "--board pico"),
    "conveyor": (trays(size=(128, 32)), False, "--conveyor"),
    "measure": (weighed(), False, "--task measure"),
    "measure-paper": (weighed(), False, "--task measure --paper"),
    "classify": (shapes(), False, ""),
    "classify-paper": (shapes(), False, "--paper"),
}


def command(*arguments):
    line = [sys.executable, "-m", "hlac", *map(str, arguments)]
    return subprocess.run(line, check=True, stdout=subprocess.PIPE, text=True).stdout


def record(folder, images):
    from hlac.cli.batch import frame_opener
    from hlac.targets import open_target

    model, reports = (folder / "model.hlac").read_bytes(), {}
    with open_target("host") as host:
        for index, image in enumerate(images):
            path = folder / f"{index}.png"
            Image.fromarray(image).save(path, optimize=True)
            reports[path.name] = host.run(model, frame_opener(model)(str(path)))
    (folder / "reports.json").write_text(json.dumps(reports) + "\n")


def main():
    from hlac.link.installation import launcher_source
    from hlac.link.trial import drawn_plate

    for name, (made, dots, options) in KINDS.items():
        with tempfile.TemporaryDirectory() as data:
            scenes.write_dataset(data, made[:-NEW_PICTURES], dots)
            command("train", data, "-o", FILES / name / "model.hlac", *options.split())
        images = [scene.image for scene in made[-NEW_PICTURES:]]
        record(FILES / name, [*images, 255 - images[0]])  # the negative is unfamiliar
    command("plate", "--save-model", FILES / "plate/model.hlac")
    record(FILES / "plate", [drawn_plate()])
    (FILES / "launcher.txt").write_bytes(launcher_source())


if __name__ == "__main__":
    main()
