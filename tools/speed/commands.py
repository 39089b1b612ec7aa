"""The CLI, timed as whole processes."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from hlac.data.images import list_images
from speed.cases import fastest, show

_DECODE_ONLY = """
import sys
from hlac.data.images import read_image
from hlac.engine.parallel import map_ahead
for image in map_ahead(read_image, sys.argv[1:]): pass
"""


def _seconds(*command: object) -> float:
    run = partial(subprocess.run, list(map(str, command)), check=True, capture_output=True)
    # Training is long enough for one run to be steady.
    return fastest(run, 1.0, least_runs=1 if command[1] == "train" else 3)


def report(data: Path) -> None:
    hlac, rows = Path(sys.executable).with_name("hlac"), []
    with tempfile.TemporaryDirectory() as folder:
        page, out = Path(folder, "report.html"), Path(folder, "out")
        rows.append(["--help", _seconds(hlac, "--help")])
        rows.append(["plate, one", _seconds(hlac, "plate", list_images(data / "plates/scan38")[0])])
        for name in "dsb", "beans":
            dataset, model = data / "count" / name, Path(folder, f"{name}.hlac")
            images = list_images(dataset)
            one, thousand = images[0], (images * 1000)[:1000]
            commands: dict[str, list[object]] = {
                "train --method sum": ["train", dataset, "-o", model, "--method", "sum"],
                f"train, {len(images)} images": ["train", dataset, "-o", model],
                "info": ["info", model],
                "features, one": ["features", one],
                "predict, one": ["predict", model, one],
                "predict --overlay, one": ["predict", model, one, "--overlay", out / "overlays"],
                "predict --on cortex-m4, one": ["predict", model, one, "--on", "cortex-m4"],
                "verify, one": ["verify", model, one],
                "evaluate --report": ["evaluate", model, dataset, "--report", page],
                "export --board": [
                    "export",
                    model,
                    "--board",
                    "generic-cortex-m4",
                    "-o",
                    out / "b",
                ],
                "export --format c": ["export", model, "--format", "c", "-o", out / "c"],
                "predict, 1,000": ["predict", model, "--json", *thousand],
            }
            rows += [[f"{name}: {title}", _seconds(hlac, *c)] for title, c in commands.items()]
            decoding = _seconds(sys.executable, "-c", _DECODE_ONLY, *thousand)
            rows.append([f"{name}: only decoding those 1,000", decoding])
    show("The CLI, as a whole process", ["hlac ...", "seconds"], rows)
