"""`hlac plate`: read colour-blindness plates, or save the reader as a model file."""

from pathlib import Path

import click

from hlac_spec.errors import HlacError

FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("plate")
@click.argument("images", metavar="IMAGE...", nargs=-1)
@click.option("--on", "target", default="host", metavar="TARGET", help="Where to run the reader.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object an image.")
@click.option("--picture", type=FILE, help="Save the clusters, templates and scores as a PNG.")
@click.option("--templates", type=FILE, help="Add the symbols drawn in this text file.")
@click.option("--no-digits", is_flag=True, help="Know only the symbols in --templates.")
@click.option("--save-model", type=FILE, help="Save the reader, to export or flash.")
def command(
    images: tuple[str, ...],
    target: str,
    as_json: bool,
    picture: Path | None,
    templates: Path | None,
    no_digits: bool,
    save_model: Path | None,
) -> None:
    """Read the figure on colour-blindness plates. This is no medical test.

    \b
    Examples:
      hlac plate photo.jpg --picture why.png
      hlac plate --templates letters.txt --save-model plates.hlac
    """
    if not images and not save_model:
        raise click.UsageError("give an IMAGE to read, or --save-model FILE")
    if no_digits and not templates:
        raise click.UsageError("--no-digits needs --templates FILE")
    if picture and (len(images) != 1 or picture.suffix.lower() != ".png"):
        raise click.UsageError("--picture takes a .png file, and explains one IMAGE at a time")
    inputs = {Path(path).resolve() for path in (*images, templates) if path}
    for output in filter(None, (picture, save_model)):
        if output.resolve() in inputs:
            raise HlacError(f"{output} is also an input; choose another name")

    from hlac import plates
    from hlac.atomic import write_file

    model = plates.build_model(templates, not no_digits)
    if save_model:
        write_file(save_model, model)
        click.echo(f"Saved {save_model} ({len(model):,} bytes).", err=True)
    if images:
        _read(model, images, target, as_json)
    if picture:
        from hlac.plates.picture import explain

        write_file(picture, explain(model, plates.open_frame(images[0])))


def _read(model: bytes, images: tuple[str, ...], target: str, as_json: bool) -> None:
    import json

    from hlac import plates
    from hlac.data.decoding import upright_size
    from hlac.targets import open_target

    failed = False
    with open_target(target) as runner:
        for image in images:
            try:
                frame = plates.open_frame(image)
            except HlacError as error:
                click.echo(f"Error: {error}", err=True)
                failed = True
                continue
            report = plates.in_picture(
                runner.run(model, frame, as_json), frame, upright_size(image)[0]
            )
            line = f"{image}: {plates.summary(report)}"
            click.echo(json.dumps({"file": image, **report}) if as_json else line)
    if failed:
        raise click.exceptions.Exit(1)
