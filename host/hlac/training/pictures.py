"""Labelled pictures, whether they come as arrays or as a dataset that was read from a folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from hlac.data import Dataset
from hlac.data.geometry import choose_scale
from hlac.data.images import reduce_image, scaled_size
from hlac.frames import Image, as_image
from hlac.training import framing
from hlac.training.labels import Dots, Labels, Targets, as_dots, as_labels
from hlac_spec.errors import HlacError

MIN_IMAGES = 4


@dataclass(frozen=True)
class LabelledPictures:
    """Images, sizes and dots are already reduced by `scale`."""

    images: Sequence[Image]
    sizes: Sequence[tuple[int, int]]
    colour: bool
    labels: Labels
    dots: Dots | None
    scale: framing.Scale
    #: How the files' tones were brought to 8 bits, and the camera's settings, where known.
    tones: Any = None
    camera: dict[str, Any] | None = None


def from_dataset(dataset: Dataset) -> LabelledPictures:
    _check_enough(len(dataset.images))
    return LabelledPictures(
        images=dataset.images,
        sizes=dataset.sizes,
        colour=dataset.colour,
        labels=Labels(dataset.task, dataset.names, dataset.targets),
        dots=dataset.dots,
        scale=dataset.scale,
        tones=dataset.tones,
        camera=dataset.camera,
    )


def from_arrays(
    images: Sequence[ArrayLike],
    targets: Targets,
    *,
    task: str | None = None,
    names: Sequence[str] | None = None,
    dots: Sequence[ArrayLike | None] | None = None,
    board: str | None = None,
    width: int | None = None,
) -> LabelledPictures:
    """The arguments of `hlac.train`, checked, and reduced to `width` or to the board's."""
    if isinstance(images, str) or not hasattr(images, "__iter__"):
        raise HlacError("`images` is a list of arrays; for a folder, use `hlac train`")
    if not isinstance(images, Sequence):
        images = list(images)
    sizes = [_size(index, image) for index, image in enumerate(images)]
    _check_enough(len(sizes))
    labels = as_labels(targets, len(sizes), task, names)
    marks = None if dots is None else as_dots(dots, labels, sizes)

    widest = max(sizes)[0]
    scale = choose_scale(sizes, framing.frame_width(board, width, widest))
    reduced: Sequence[Image] = framing.Mapped(as_image, images)
    if scale != (1, 1):
        reduced = [reduce_image(image, scale) for image in images]
        sizes = [scaled_size(size, scale) for size in sizes]
        if marks is not None:
            factor = scale[0] / scale[1]
            marks = [None if rows is None else rows * [factor, factor, 1] for rows in marks]
    colour = any(_has_colour(image) for image in reduced)
    return LabelledPictures(reduced, sizes, colour, labels, marks, scale)


def _has_colour(image: Image) -> bool:
    return image.ndim == 3 and bool((image != image[..., :1]).any())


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
