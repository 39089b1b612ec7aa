"""From labelled pictures to a model, through the trainer for their task."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict, Unpack

import numpy as np

from hlac.data.geometry import choose_scale
from hlac.data.images import reduce_image, scaled_size
from hlac.data.limits import FRAME_WIDTH
from hlac.deploy.boards import get_board
from hlac.frames import as_image
from hlac.model import Model
from hlac.progress import Progress, silent
from hlac.training import framing
from hlac.training.guards import without_spare_guards
from hlac.training.labels import Dots, Labels, Targets, as_dots, as_labels
from hlac_spec import formats, limits
from hlac_spec.design import Design, encode
from hlac_spec.errors import HlacError
from hlac_spec.model import TASK_NAMES

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from hlac.data import Dataset
    from hlac.frames import Frame, Image
    from hlac.training.verdict import Verdict

MIN_IMAGES = 4


class Options(TypedDict, total=False):
    """`docs/python.md` describes each. None stands for the default."""

    paper: bool
    budget: float | None
    dimensions: int | None
    conveyor: bool
    roi: Sequence[int] | None
    board: str | None
    width: int | None
    format: str | None
    max_width: int | None
    progress: Progress


class _Examples(NamedTuple):
    """Images and dots are already reduced by `scale`."""

    images: Sequence[Image]
    sizes: Sequence[tuple[int, int]]
    colour: bool
    labels: Labels
    dots: Dots | None
    scale: framing.Scale
    notes: dict[str, Any]


def train(
    images: Sequence[ArrayLike],
    targets: Targets,
    *,
    task: str | None = None,
    names: Sequence[str] | None = None,
    dots: Sequence[ArrayLike] | None = None,
    **options: Unpack[Options],
) -> Model:
    """Train on grey (h, w) or RGB (h, w, 3) arrays. `model.verdict` says what to expect of it.

    `targets` has a number, a row of numbers or a class for each image, or is a dict of columns.
    Unless `task` says otherwise, whole numbers are counts, other numbers are measurements and words
    are classes. `dots` gives each image's objects as rows of x, y and, with several outputs, the
    output's index. Images wider than 640 pixels are all reduced by one factor, which the model
    records; `dots` and `roi` are in the pixels of the arrays as given.
    """
    check_options(options)
    if isinstance(images, str) or not hasattr(images, "__iter__"):
        raise HlacError("`images` is a list of arrays; for a folder, use `hlac train`")
    images = images if isinstance(images, Sequence) else list(images)
    sizes = [_size(index, image) for index, image in enumerate(images)]
    _check_enough(len(sizes))
    labels = as_labels(targets, len(sizes), task, names)
    marks = None if dots is None else as_dots(dots, labels, sizes)
    width = framing.frame_width(options.get("board"), options.get("width"), max(sizes)[0])
    scale = choose_scale(sizes, width)
    pictures: Sequence[Image] = framing.Mapped(as_image, images)
    if scale != (1, 1):
        pictures = [reduce_image(image, scale) for image in images]
        sizes, factor = [scaled_size(size, scale) for size in sizes], scale[0] / scale[1]
        marks = marks and [rows * [factor, factor, 1] for rows in marks]
    colour = any(image.ndim == 3 and (image != image[..., :1]).any() for image in pictures)
    return _fit(_Examples(pictures, sizes, colour, labels, marks, scale, {}), options)


def train_dataset(dataset: Dataset, **options: Unpack[Options]) -> Model:
    """Train on a folder that `hlac.data.load_dataset` has read."""
    check_options(options)
    _check_enough(len(dataset.images))
    labels = Labels(dataset.task, dataset.names, dataset.targets)
    notes = {"tones": dataset.tones, "camera": dataset.camera}
    pictures = dataset.images, dataset.sizes, dataset.colour
    return _fit(_Examples(*pictures, labels, dataset.dots, dataset.scale, notes), options)


def _size(index: int, image: ArrayLike) -> tuple[int, int]:
    try:
        height, width = as_image(image).shape[:2]
    except ValueError as error:
        raise HlacError(f"image {index}: {error}") from error
    return width, height


def _check_enough(images: int) -> None:
    if images < MIN_IMAGES:
        raise HlacError(
            f"training needs at least {MIN_IMAGES} labelled images, not {images}; "
            "a few dozen are better"
        )


def check_options(options: Mapping[str, Any]) -> None:
    """Refuse what can be refused before any image is read."""
    if unknown := sorted(options.keys() - Options.__annotations__.keys()):
        raise TypeError(f"train() got an unexpected keyword argument {unknown[0]!r}")
    budget = options.get("budget")
    if budget is not None and not 0 < budget < np.inf:
        raise HlacError(f"the budget is a positive number of instructions a pixel, not {budget}")
    width, board = options.get("width"), options.get("board")
    if width is not None and width not in range(1, limits.MAX_WIDTH + 1):
        raise HlacError(f"the width is a whole number from 1 to {limits.MAX_WIDTH}, not {width}")
    offered = sorted({size[0] for size in get_board(board).sizes}) if board else []
    if width and offered and width not in offered:
        raise HlacError(
            f"the {board} camera's widths are {', '.join(map(str, offered))}, not {width}"
        )
    if options.get("paper") and (budget is not None or options.get("conveyor")):
        raise HlacError("the paper's recipe is fixed: it takes no budget and makes no conveyor")


def _run_trainer(
    frames: Sequence[Frame], labels: Labels, dots: Dots | None, options: Options
) -> tuple[Design, Verdict]:
    task, names, targets = labels
    paper, conveyor = options.get("paper", False), options.get("conveyor", False)
    common: dict[str, Any] = {"progress": options.get("progress", silent)}
    if options.get("budget") is not None:
        common["budget"] = options.get("budget")
    if conveyor and task != "count":
        raise HlacError(f"a conveyor model counts, but the task is to {task}")
    if task == "classify":
        from hlac.training.recognition import train_classifier

        dimensions = options.get("dimensions")
        return train_classifier(
            frames, targets, names, paper=paper, dimensions=dimensions, **common
        )
    if options.get("dimensions") is not None:
        raise HlacError(f"only a classifier has dimensions, but the task is to {task}")
    if paper:
        from hlac.training.paper import train_paper_regression

        return train_paper_regression(frames, targets, names, TASK_NAMES.index(task))
    if task == "measure":
        from hlac.training.measuring import train_measurer

        return train_measurer(frames, targets, names, **common)
    from hlac.training.counting import train_counter

    return train_counter(frames, targets, names, dots=dots, conveyor=conveyor, **common)


def _max_width(asked: int | None, widths: set[int]) -> int:
    if asked is None:
        return max(widths) if len(widths) == 1 else max(FRAME_WIDTH, *widths)
    if not max(widths) <= asked <= limits.MAX_WIDTH:
        raise HlacError(
            f"the greatest width must be from the frames' own, {max(widths)}, "
            f"to {limits.MAX_WIDTH}, not {asked}"
        )
    return int(asked)


def _brief(value: float) -> float:
    return float(f"{value:.3g}")


def _fit(examples: _Examples, options: Options) -> Model:
    images, sizes, colour, labels, dots, scale, notes = examples
    widths = {width for width, _ in sizes}
    board = get_board(name) if (name := options.get("board")) else None
    captured = notes.get("camera") if scale == (1, 1) else None  # else no longer its frames
    camera = framing.camera_notes(captured, board, max(widths))
    fmt = framing.pixel_format(options.get("format") or camera.get("format"), board, colour)
    camera = camera and {**camera, "format": formats.NAMES[fmt]}
    if options.get("width") or (board and board.sizes):
        widths = {framing.checked_width(name, options.get("width"), max(widths))}
    max_width = _max_width(options.get("max_width"), widths)

    roi = options.get("roi")
    region = None if roi is None else framing.scaled_region(roi, scale, sizes)
    if region and dots is not None:
        dots, counts = framing.within_region(dots, region, len(labels.names))
        labels = labels._replace(targets=counts)

    frames = framing.training_frames(images, np.array(sizes), fmt, region)
    design, verdict = _run_trainer(frames, labels, dots, options)
    notes = {
        "error": [_brief(error) for error in verdict.expected_error],
        "cost": _brief(verdict.instructions_per_pixel),
        **design.notes,
        **{key: value for key, value in {**notes, "camera": camera}.items() if value},
    }
    height = sizes[0][1] if len(set(sizes)) == 1 else 0
    design = replace(design, max_width=max_width, height=height, scale=scale, roi=region)
    return Model(encode(without_spare_guards(replace(design, notes=notes))), verdict)
