"""Redraws the manual's pictures of the demo and of a report. Needs Chromium on PATH."""

import os
import subprocess
import tempfile
from pathlib import Path

from PIL import Image

from hlac import scenes
from hlac.cli import main as hlac

IMAGES = Path(__file__).parents[1] / "docs" / "images"
_BROWSER = (
    "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync "
    "--disable-background-networking --disable-component-update --hide-scrollbars "
    "--window-size=1140,1340"
)


def _report(work: Path) -> Path:
    """Crowded trays. One of the new ones has a mistyped label, for the page to find."""
    new = scenes.trays(60, seed=4, most=60)
    new[7].counts["seeds"] += 20
    new[7] = new[7]._replace(dots=new[7].dots[:0])  # or they would contradict it
    scenes.write_dataset(work / "train", scenes.trays(60, seed=3, most=60), dots=True)
    scenes.write_dataset(work / "new", new, dots=True)
    model, page, picture = (work / name for name in ("seeds.hlac", "report.html", "report.png"))
    _run("train", work / "train", "-o", model)
    _run("evaluate", model, work / "new", "--report", page)
    options = [f"--user-data-dir={work / 'profile'}", f"--screenshot={picture}"]
    options += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    subprocess.run([*_BROWSER.split(), *options, page.as_uri()], check=True, capture_output=True)
    return picture


def _run(*arguments: object) -> None:
    hlac(list(map(str, arguments)), standalone_mode=False)


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        _run("demo", "-o", work / "demo")
        for path in work / "demo" / "demo.png", _report(work):
            picture = Image.open(path).convert("RGB").quantize(64, Image.Quantize.FASTOCTREE)
            picture.save(IMAGES / path.name, optimize=True)


if __name__ == "__main__":
    main()
