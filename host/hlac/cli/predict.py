"""`hlac predict`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hlac.cli import options

if TYPE_CHECKING:
    from hlac.frames import Frame
    from hlac_spec.design import Design

Printer = Callable[[dict[str, Any]], None]


@click.command("predict")
@options.model_argument
@options.images_argument
@options.on_option
@options.json_option
@click.option(
    "--overlay",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Draw where each answer came from, as DIR/NAME.overlay.png.",
)
def command(
    model_name: str, images: tuple[str, ...], target: str, as_json: bool, overlay: Path | None
) -> None:
    """Count, measure or recognise what is in images, or folders of them.

    An image marked unfamiliar is unlike those that the model was trained on: do not trust its
    answer. A file that cannot be read is reported, and the rest go on.

    \b
    Example:
      hlac predict seeds.hlac new/ --overlay seen/
      hlac predict seeds.hlac tray.jpg --on cortex-m0 --json
    """
    from hlac.cli.batch import Batch
    from hlac.cli.output import print_json
    from hlac.model import Model
    from hlac.targets import CORES, open_target

    model = options.open_model(model_name)
    if not isinstance(model, Model):
        from hlac.cli.plate import read_plates

        if overlay:
            raise click.UsageError("a plate reader has no overlay; see `hlac plate --picture`")
        read_plates(model, images, target, as_json)
        return
    design, batch = model.design, Batch(images)
    show = print_json if as_json else _table(design, batch.names, target.lower() in CORES)
    draw = overlay and _overlay_writer(design, overlay, batch.names)
    with open_target(target) as runner:
        for name, frame in _minding_size(design, batch.frames(model.open_frame)):
            report = runner.run(model, frame, count_instructions=True)
            del report["features"]
            show({"file": name, **report})
            if draw:
                draw(name, frame, report)
    batch.finish()


def _minding_size(
    design: Design, frames: Iterator[tuple[str, Frame]]
) -> Iterator[tuple[str, Frame]]:
    """Warns once of a picture that looks like a smaller copy of those used in training."""
    from hlac.cli.output import say
    from hlac.wording import printable

    for name, frame in frames:
        yield name, frame
        share = frame.width / design.max_width
        if share < 0.9 and abs(frame.height - share * design.height) < 1:
            say(
                f"{printable(name)} is {share:.0%} as wide and as high as the training pictures. "
                "If it was resized and not cropped, its answer is wrong."
            )
            break
    yield from frames


def _table(design: Design, files: list[str], on_core: bool) -> Printer:
    from hlac.cli.output import Table
    from hlac.wording import number
    from hlac_spec.model import CLASSIFY

    classify = design.task == CLASSIFY
    columns = ["label", "margin"] if classify else list(design.names)
    widest = [max(design.names, key=len), 10**9] if classify else [10**6] * len(columns)
    headings = ["file", *columns, *["instructions"] * on_core, ""]
    sample = [max(files, key=len, default=""), *widest, *[""] * on_core, ""]
    table = Table(headings, [sample], "<<>" if classify else "<>")

    def show(record: dict[str, Any]) -> None:
        cells = map(record.get("outputs", record).get, columns)
        table.add(
            [
                record["file"],
                *(number(cell, 5) if isinstance(cell, float) else cell for cell in cells),
                *([f"{record['instructions']:,}"] if on_core else []),
                "unfamiliar" * record["unfamiliar"],
            ]
        )

    return show


def _overlay_writer(
    design: Design, folder: Path, files: list[str]
) -> Callable[[str, Frame, dict[str, Any]], None]:
    """Files of one name, from different folders, get numbered overlays."""
    from hlac.atomic import write_file
    from hlac.cli.batch import OVERLAY_ENDING
    from hlac.report.overlay import draw_overlay, encoded

    taken = {str(Path(name).resolve()).casefold() for name in files}

    def draw(name: str, frame: Frame, report: dict[str, Any]) -> None:
        stem, copy = Path(name).stem, 1
        path = folder / f"{stem}{OVERLAY_ENDING}"
        while (key := str(path.resolve()).casefold()) in taken:
            copy += 1
            path = folder / f"{stem}-{copy}{OVERLAY_ENDING}"
        taken.add(key)
        write_file(path, encoded(draw_overlay(design, frame, report), "PNG"))

    return draw
