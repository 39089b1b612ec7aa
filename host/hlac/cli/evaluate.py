"""`hlac evaluate`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from hlac.cli import options
from hlac_spec.errors import HlacError

if TYPE_CHECKING:
    from hlac.evaluation import Evaluation

_LARGEST_MATRIX = 10  # classes
_LISTED = 15


@click.command("evaluate")
@options.model_argument
@options.data_argument
@options.split_option
@options.report_option
@click.option("--json", "as_json", is_flag=True, help="Print an object an image, with its truth.")
@click.option("--json-summary", is_flag=True, help="Print the figures as one JSON object.")
def command(
    model_name: str,
    data: Path,
    split: str | None,
    report: Path | None,
    as_json: bool,
    json_summary: bool,
) -> None:
    """Measure a model's error on labelled pictures.

    Use pictures that it was not trained on. DATA has any form that `hlac train` takes.

    \b
    Example:
      hlac evaluate seeds.hlac new-photos/ --report check.html
    """
    from hlac.cli.output import print_json, say
    from hlac.data import load_dataset
    from hlac.evaluation import evaluate
    from hlac.model import Model
    from hlac.progress import progress
    from hlac.report import START, write_report

    options.check_output(report, START, Path(model_name), data.parent if data.is_file() else data)
    model = options.open_model(model_name)
    if not isinstance(model, Model):
        raise HlacError(f"{model_name} is a plate reader; `hlac predict` runs it")
    task, scale = model.task, model.design.scale
    tones = model.design.notes.get("tones", {})
    dataset = load_dataset(
        data, task, scale, split=split, tones=tones, training=False, progress=progress
    )
    for notice in dataset.notices:
        say(notice)
    evaluation = evaluate(model, dataset, progress)
    if mismatch := _mismatch(list(model.design.names), dataset.names, evaluation):
        say(mismatch)

    for index, file in enumerate(dataset.files if as_json else ()):
        (truth,) = evaluation.answer(evaluation.truth, index).values()
        print_json({"file": file, **evaluation.reports[index], "truth": truth})
    if json_summary:
        print_json(evaluation.summary())
    else:
        _print_summary(evaluation, dataset.files, err=as_json)
    if report:
        write_report(report, Path(model_name).name, model, dataset, evaluation, progress)


def _mismatch(known: list[str], labelled: list[str], evaluation: Evaluation) -> str | None:
    from hlac.data.problems import some

    if evaluation.task == "classify":
        unknown = evaluation.names[len(known) :]
        return (
            f"The model does not know {some(unknown)}: those count as wrong." if unknown else None
        )
    if len(evaluation.names) < max(len(known), len(labelled)):
        return f"The model and the labels have only {some(evaluation.names)} in common."
    if len(known) == 1 and known[0].casefold() != labelled[0].casefold():
        return f"Comparing the model's {some(known)} with the labels' {some(labelled)}."
    return None


def _print_summary(evaluation: Evaluation, files: list[str], err: bool) -> None:
    from hlac.cli.output import print_facts, print_table
    from hlac.evaluation import error_table
    from hlac.wording import answer, percent

    summary = evaluation.summary()
    print_table(error_table(summary, "mean error"), err=err)
    lines = [("Images", f"{len(files):,}, of which {summary['unfamiliar']:,} unfamiliar")]
    if summary["exact_share"] is not None:
        lines.append(("Exact", f"on {percent(summary['exact_share'])} of them"))
    click.echo(err=err)
    print_facts(lines, err)
    if not (worst := evaluation.worst()):
        return
    click.echo(err=err)
    names = evaluation.names
    if evaluation.task != "classify":
        both = evaluation.truth, evaluation.predicted
        rows = [[files[i], *(answer(evaluation.answer(v, i)) for v in both)] for i in worst[:5]]
        print_table([["worst images", "labelled", "predicted"], *rows], "<", err)
    elif len(names) <= _LARGEST_MATRIX:
        matrix = zip(names, evaluation.confusion_matrix(), strict=True)
        rows = [[name, *(count or "." for count in row)] for name, row in matrix]
        print_table([["labelled \\ predicted", *names], *rows], err=err)
    else:
        confusions = evaluation.confusions()
        print_table([("labelled", "predicted", "images"), *confusions[:_LISTED]], "<<>", err)
        if rest := confusions[_LISTED:]:
            click.echo(f"and {len(rest)} rarer confusions, which --report shows", err=err)
