"""`hlac train`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hlac.cli import options
from hlac_spec import formats

if TYPE_CHECKING:
    from hlac.data import Dataset
    from hlac.model import Model


def _region(ctx: click.Context, param: click.Parameter, text: str | None) -> list[int] | None:
    if text is None:
        return None
    parts = text.replace(",", " ").split()
    if len(parts) != 4 or not all(part.isdecimal() for part in parts):
        raise click.BadParameter(f"{text!r} is not left,top,width,height, such as 40,0,200,120")
    return [int(part) for part in parts]


@click.command("train")
@options.data_argument
@click.option("-o", "--output", required=True, type=options.FILE, help="The model file to write.")
@click.option(
    "--task",
    type=click.Choice(["count", "measure", "classify"], False),
    help="By default it follows from the labels.",
)
@click.option("--paper", is_flag=True, help="Use Otsu and Kurita's recipe as written.")
@click.option(
    "--budget", type=float, metavar="N", help="Cortex-M4 instructions a pixel.  [default: 16]"
)
@click.option("--board", metavar="NAME", help="Convert the pictures for this board's camera.")
@click.option("--width", type=int, metavar="N", help="Reduce the pictures to this frame width.")
@click.option(
    "--format", type=click.Choice(formats.NAMES, False), help="The camera's pixel format."
)
@click.option(
    "--roi", callback=_region, metavar="X,Y,W,H", help="Read only this part of each picture."
)
@click.option("--conveyor", is_flag=True, help="Count an endless stream of rows.")
@click.option("--max-width", type=int, metavar="N", help="Allow frames wider than those given.")
@click.option("--dimensions", type=int, metavar="N", help="Discriminant features for a classifier.")
@options.split_option
@options.report_option
@options.json_option
def command(
    data: Path,
    output: Path,
    task: str | None,
    split: str | None,
    report: Path | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Train a model on labelled pictures, and say how good it is.

    DATA is a folder with images and labels.csv (and dots.csv, if you marked the objects), with a
    sub-folder for each class, or with labels from YOLO, COCO, Pascal VOC or Labelme.

    \b
    Example:
      hlac train photos/ -o seeds.hlac --report seeds.html
      hlac train photos/ -o seeds.hlac --board pico --budget 8
    """
    from hlac.progress import progress
    from hlac.report import START, write_report
    from hlac.training import train_dataset
    from hlac.training.dispatch import check_options
    from hlac_spec.model import MAGIC

    if report and report.resolve() == output.resolve():
        raise click.UsageError("the model and the report need different files")
    folder = data.parent if data.is_file() else data
    options.check_output(output, MAGIC, folder)
    options.check_output(report, START, folder)
    check_options(settings)

    dataset = _load(data, task, split, settings["board"], settings["width"])
    model = train_dataset(dataset, progress=progress, **settings)
    model.save(output)
    _print_verdict(model, dataset, output, as_json)
    if report:
        write_report(report, output.name, model, dataset, progress=progress)


def _load(
    data: Path, task: str | None, split: str | None, board: str | None, asked: int | None
) -> Dataset:
    from hlac.cli.output import say
    from hlac.data import load_dataset
    from hlac.data.limits import MAX_IMAGE_SIDE
    from hlac.progress import progress
    from hlac.training.framing import frame_width

    # Photos are usually wider than any camera. Small ones may suit another of the board's sizes.
    width = frame_width(board, asked, MAX_IMAGE_SIDE)
    dataset = load_dataset(data, task, split=split, max_width=width, progress=progress)
    widest = round(max(dataset.sizes)[0] * dataset.scale[1] / dataset.scale[0])
    if (better := frame_width(board, asked, widest)) != width:
        dataset = load_dataset(data, task, split=split, max_width=better, progress=progress)
    for notice in dataset.notices:
        say(notice)
    return dataset


def _print_verdict(model: Model, dataset: Dataset, output: Path, as_json: bool) -> None:
    from hlac.cli.output import print_facts, print_json, print_table, say
    from hlac.data.problems import some
    from hlac.evaluation import cross_validated, error_table
    from hlac.report.description import facts
    from hlac.wording import percent, printable

    assert model.verdict
    about, verdict = model.describe(), model.verdict
    region = model.design.roi
    pixels = [width * height for width, height in ([region[2:]] if region else dataset.sizes)]
    suspects = [dataset.files[index] for index in cross_validated(model, dataset).suspects()]
    about |= {
        "file": str(output),
        "images": len(dataset.files),
        "expected_error": verdict.expected_error,
        "baseline_error": verdict.baseline_error,
        "exact_share": verdict.exact_share,
        "instructions_per_frame": round(verdict.instructions_per_pixel * sum(pixels) / len(pixels)),
        "advice": verdict.advice,
        "suspect_labels": suspects,
    }
    if as_json:
        print_json(about)
        return
    say(f"Trained on {about['images']:,} images, and saved {printable(output)}.\n")
    print_table(error_table(about | {"error": verdict.expected_error}, "expected error"))
    click.echo()
    lines = dict(facts(about))
    lines["Cost"] += f", {round(about['instructions_per_frame'], -3):,} a frame"
    if dataset.task == "count" and verdict.exact_share is not None:
        lines = {"Exact": f"on about {percent(verdict.exact_share)} of new images", **lines}
    print_facts(lines.items())
    doubt = f"Check the labels of {some(suspects)}: the other images disagree with them."
    if advice := [doubt] * bool(suspects) + verdict.advice:
        bullets = (click.wrap_text(printable(line), 100, "- ", "  ") for line in advice)
        click.echo("\n".join(["", *bullets]))
