"""`hlac features`."""

import click

from hlac.cli import options


@click.command("features")
@options.images_argument
@click.option(
    "--threshold",
    type=click.IntRange(0, 256),
    default=128,
    show_default=True,
    metavar="N",
    help="The least luma of a foreground pixel.",
)
@options.on_option
@options.json_option
def command(images: tuple[str, ...], threshold: int, target: str, as_json: bool) -> None:
    """Print the 25 HLAC features of images, or folders of them.

    Images are read at their full size, and everything outside them is background.

    \b
    Example:
      hlac features tray.png --threshold 100
      hlac features scans/ --on rv32 --json
    """
    from hlac.cli.batch import Batch
    from hlac.cli.output import Table, print_json
    from hlac.model import Model
    from hlac.targets import open_target
    from hlac_spec import formats, limits
    from hlac_spec.design import Design, Output, encode
    from hlac_spec.model import COUNT
    from hlac_spec.planes import plain_plane

    # Every target runs models, so this is one whose only plane is the plain one.
    nothing = Output([[0] * 25], [0], 0)
    data = encode(
        Design(
            COUNT,
            ["none"],
            [plain_plane(threshold)],
            [nothing],
            limits.MAX_WIDTH,
            format=formats.GREY,
        )
    )
    model = Model(data)
    batch, table = Batch(images), None
    with open_target(target) as runner:
        for name, frame in batch.frames(model.open_frame):
            report = runner.run(model, frame, count_instructions=True)
            counts = report["features"][0]
            cost = {key: report[key] for key in report.keys() & {"instructions"}}
            if as_json:
                print_json({"file": name, "features": counts, **cost})
                continue
            if table is None:
                sample = [max(batch.names, key=len), *[frame.width * frame.height] * 25, *cost]
                table = Table(["file", *(f"x{j}" for j in range(25)), *cost], [sample])
            table.add([name, *counts, *cost.values()])
    batch.finish()
