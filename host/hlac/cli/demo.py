"""`hlac demo`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from hlac_spec.errors import HlacError

if TYPE_CHECKING:
    from hlac.model import Model
    from hlac.scenes import Scene

_BOARD = "pico"
_TRAINING, _NEW = 40, 6


@click.command("demo")
@click.option(
    "-o",
    "--output",
    "folder",
    default="hlac-demo",
    show_default=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the scenes, the model and the picture.",
)
def command(folder: Path) -> None:
    """See it all work in seconds, with no board and no pictures.

    It generates trays of seeds, trains a counter, and runs it on an emulated Cortex-M0+.

    \b
    Example:
      hlac demo
    """
    import shlex

    from hlac import scenes
    from hlac.atomic import write_folder
    from hlac.deploy.boards import get_board
    from hlac.progress import progress
    from hlac.training import train
    from hlac.wording import number

    width, height = get_board(_BOARD).sizes[0]
    taught = scenes.trays(_TRAINING, seed=1, size=(width, height))
    new = scenes.trays(_NEW, seed=2, size=(width, height))
    click.echo(f"1. Generated {_TRAINING} trays of seeds, {width}x{height}, labelled with totals.")
    targets = {"seeds": [scene.counts["seeds"] for scene in taught]}
    model = train([scene.image for scene in taught], targets, board=_BOARD, progress=progress)
    assert model.verdict
    click.echo(
        f"2. Trained a counter of {len(model.data)} bytes. It expects to be out by "
        f"{number(model.verdict.expected_error[0])}; guessing the mean is out by "
        f"{number(model.verdict.baseline_error[0])}."
    )
    _count_on_core(model, new)

    files = {"seeds.hlac": model.data, "demo.png": _picture(model, new)}
    for name, group in ("train", taught), ("new", new):
        files |= {f"{name}/{path}": data for path, data in scenes.dataset_files(group).items()}
    write_folder(folder, files)
    saved, pictures = (shlex.quote(str(folder / name)) for name in ("seeds.hlac", "new"))
    click.echo(
        f"\nLook at {folder / 'demo.png'} to see where it counted. Then try:\n"
        f"  hlac evaluate {saved} {pictures} --report report.html\n"
        f"  hlac verify {saved} {pictures}"
    )


def _count_on_core(model: Model, new: list[Scene]) -> None:
    from hlac.cli.output import print_table
    from hlac.deploy.boards import get_board
    from hlac.frames import to_frame
    from hlac.report.description import RATE_ASSUMPTION, estimated_frame_rate
    from hlac.targets import open_target
    from hlac.targets.verification import comparing
    from hlac.wording import number

    board = get_board(_BOARD)
    click.echo(f"3. Counted {len(new)} new trays with machine code on an emulated Cortex-M0+:\n")
    rows: list[list[object]] = [["", "seeds", "counted", "instructions", "same as the spec"]]
    frames, costs, faults = [to_frame(scene.image) for scene in new], [], []
    with (
        open_target(board.kernel) as core,
        comparing(model, ["host", board.kernel]) as compare,
    ):
        for index, (scene, frame) in enumerate(zip(new, frames, strict=True)):
            report = core.run(model, frame, count_instructions=True)
            found = [f"on {name}, {how}" for name, how in compare(frame).items() if how]
            counts = scene.counts["seeds"], report["outputs"]["seeds"]
            cost, parity = report["instructions"], "NO" if found else "yes"
            rows.append([f"   {index:03}.png", *counts, f"{cost:,}", parity])
            costs.append(cost)
            faults += found
    print_table(rows)
    if faults:
        raise HlacError(f"the results differ from the spec's: {faults[0]}")
    mean = sum(costs) / len(costs)
    summary = (
        "4. Every feature and accumulator is identical on the core, on this computer and in the "
        f"spec. A frame takes {model.describe()['state_bytes']:,} bytes of RAM and "
        f"{mean:,.0f} instructions, {number(mean / frames[0].rows.size)} a pixel. On a "
        f"{board.clock_mhz} MHz Pico that is an estimated "
        f"{number(estimated_frame_rate(mean, board.clock_mhz), 2)} frames a second, "
        f"{RATE_ASSUMPTION}."
    )
    click.echo("\n" + click.wrap_text(summary, 96, subsequent_indent="   "))


def _picture(model: Model, new: list[Scene]) -> bytes:
    """The fullest tray, beside its overlay."""
    from PIL import Image

    from hlac.frames import to_frame
    from hlac.report.overlay import draw_overlay, encoded
    from hlac.report.overlay.drawing import captioned, enlarged, side_by_side

    scene = max(new, key=lambda scene: scene.counts["seeds"])
    frame = to_frame(scene.image)
    title = f"A new tray, with {scene.counts['seeds']} seeds"
    photograph = captioned(enlarged(Image.fromarray(scene.image)), title)
    overlay = draw_overlay(model.design, frame, model.predict(frame).report())
    return encoded(side_by_side([photograph, overlay]), "PNG")
