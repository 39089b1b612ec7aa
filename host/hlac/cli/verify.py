"""`hlac verify`."""

import click

from hlac.cli import options
from hlac_spec.errors import HlacError


@click.command("verify")
@options.model_argument
@options.images_argument
@click.option(
    "--on",
    "targets",
    multiple=True,
    metavar="TARGET",
    help=f"{options.TARGETS}. May be repeated.  [default: all that need no board]",
)
@options.json_option
def command(
    model_name: str, images: tuple[str, ...], targets: tuple[str, ...], as_json: bool
) -> None:
    """Check that every target computes exactly what the spec defines.

    Every feature, accumulator and answer is compared, on each image. Any difference is a failure.

    \b
    Example:
      hlac verify seeds.hlac photos/
      hlac verify seeds.hlac tray.jpg --on /dev/ttyACM0
    """
    from hlac.cli.batch import Batch
    from hlac.cli.output import print_json, print_table, say
    from hlac.targets import EMULATED
    from hlac.targets.verification import REFERENCE, comparing
    from hlac.wording import printable

    names = [name for name in dict.fromkeys(targets or EMULATED) if name.lower() != REFERENCE]
    names = names or ["host"]  # the spec alone would prove nothing
    model, batch = options.open_model(model_name), Batch(images)
    checked, identical = 0, dict.fromkeys(names, 0)
    with comparing(model, names) as compare:
        for file, frame in batch.frames(model.open_frame, prints_rows=as_json):
            checked += 1
            differences = {name: how for name, how in compare(frame).items() if how}
            for name in names:
                identical[name] += name not in differences
            if as_json:
                print_json({"file": file, "identical": not differences, "differences": differences})
                continue
            for name, how in differences.items():
                say(printable(f"{file}: on {name}, {how}"))
    if checked and not as_json:
        rows = [(name, f"{count:,} of {checked:,} images") for name, count in identical.items()]
        print_table([("target", f"identical to {REFERENCE} on"), *rows], "<")
    if wrong := [name for name, count in identical.items() if count < checked]:
        raise HlacError(f"results differ from the spec's on {', '.join(wrong)}")
    batch.finish()
