"""Generated pictures with known answers, for the demo and for tests. A seed fixes each one."""

from collections.abc import Iterable, Sequence
from io import BytesIO
from os import PathLike
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image as Pillow
from PIL import ImageDraw

from hlac.atomic import write_folder
from hlac.frames import Image

#: The kinds of object on a tray: half length and half width in pixels, and colour.
KINDS = {"seeds": (6.5, 4.2, (226, 190, 120)), "beads": (3.0, 3.0, (130, 200, 250))}
SHAPES = ("disc", "square", "triangle")
_TRAY = 44, 52, 60
_FINENESS = 4  # outlines are drawn this much larger, then averaged


class Scene(NamedTuple):
    image: Image
    counts: dict[str, int]
    dots: NDArray[np.float64]  # a row an object: x, y and the index of its kind
    area: float  # pixels that objects cover
    label: str = ""


class _Canvas:
    def __init__(self, size: tuple[int, int]) -> None:
        self.size = size
        self._paint = Pillow.new("RGBA", (size[0] * _FINENESS, size[1] * _FINENESS))

    def polygon(self, corners: NDArray[np.complex128], colour: Iterable[float]) -> None:
        points = [(p.real, p.imag) for p in corners * _FINENESS]
        fill, rim = (tuple(int(c * shade) for c in colour) for shade in (1, 0.7))
        ImageDraw.Draw(self._paint).polygon(points, fill, rim)

    def photograph(self, rng: np.random.Generator, colour: bool) -> tuple[Image, float]:
        """The objects on a tray, unevenly lit and with sensor noise; and the area they cover."""
        paint = self._paint.reduce(_FINENESS)
        tray = Pillow.new("RGB", self.size, _TRAY)
        tray.paste(paint, mask=paint)
        pixels = np.atleast_3d(np.asarray(tray if colour else tray.convert("L")))
        x, y = np.meshgrid(*(np.linspace(-1, 1, side) for side in self.size))
        light = rng.uniform(0.9, 1.05) - 0.08 * (x * x + y * y)
        lit = pixels * light[..., None] + rng.normal(0, 2.5, pixels.shape)
        image = lit.round().clip(0, 255).astype(np.uint8)
        return image if colour else image[..., 0], float(np.asarray(paint)[..., 3].sum() / 255)


def _ring(corners: int) -> NDArray[np.complex128]:
    return np.exp(2j * np.pi * np.arange(corners) / corners)


def _tray(
    rng: np.random.Generator, size: tuple[int, int], kinds: Sequence[str], most: int, colour: bool
) -> Scene:
    canvas, counts = _Canvas(size), dict.fromkeys(kinds, 0)
    placed = np.empty((0, 4))  # x, y, kind, reach
    for index, kind in enumerate(kinds):
        length, width, tint = KINDS[kind]
        reach, wanted = 0.85 * length, rng.integers(most + 1)  # close enough to touch at times
        for x, y in rng.uniform(length + 2, np.subtract(size, length + 2), (20 * wanted, 2)):
            gaps = np.hypot(placed[:, 0] - x, placed[:, 1] - y) - placed[:, 3] - reach
            if counts[kind] < wanted and (gaps > 0).all():
                outline = length * _ring(24).real + 1j * width * _ring(24).imag
                pose = rng.uniform(0.88, 1.12) * np.exp(1j * rng.uniform(0, np.pi))
                canvas.polygon(
                    complex(x, y) + outline * pose, np.multiply(tint, rng.uniform(0.85, 1))
                )
                placed = np.vstack([placed, [x, y, index, reach]])
                counts[kind] += 1
    image, area = canvas.photograph(rng, colour)
    return Scene(image, counts, placed[:, :3].round(1), area)


def trays(
    number: int,
    seed: int = 0,
    size: tuple[int, int] = (160, 120),
    *,
    kinds: Sequence[str] = ("seeds",),
    most: int = 20,
    colour: bool = False,
) -> list[Scene]:
    """Trays of `size` (width, height), each holding from none to `most` objects of each kind."""
    return [
        _tray(np.random.default_rng([seed, index]), size, kinds, most, colour)
        for index in range(number)
    ]


def shapes(number: int, seed: int = 0, size: tuple[int, int] = (64, 64)) -> list[Scene]:
    """One of `SHAPES` a picture, taken in turn, at any place and angle. `label` names it."""
    scenes = []
    for index in range(number):
        rng, canvas = np.random.default_rng([seed, index]), _Canvas(size)
        radius = min(size) * rng.uniform(0.27, 0.3)
        x, y = rng.uniform(radius + 2, np.subtract(size, radius + 2))
        outline = _ring((48, 4, 3)[index % 3]) * np.exp(2j * np.pi * rng.random())
        canvas.polygon(complex(x, y) + radius * outline, KINDS["seeds"][2])
        image, area = canvas.photograph(rng, False)
        scenes.append(Scene(image, {}, np.array([[x, y, 0]]), area, SHAPES[index % 3]))
    return scenes


def dataset_files(scenes: Sequence[Scene], dots: bool = False) -> dict[str, bytes]:
    """The files of a dataset: `images/000.png` and so on, `labels.csv`, and maybe `dots.csv`."""
    kinds = list(scenes[0].counts)
    files, labels = {}, [["file", *(kinds or ["label"])]]
    marks = [["file", "x", "y", "class"]]
    for index, scene in enumerate(scenes):
        name, png = f"{index:03}.png", BytesIO()
        Pillow.fromarray(scene.image).save(png, "PNG", compress_level=1)
        files[f"images/{name}"] = png.getvalue()
        labels.append([name, *map(str, scene.counts.values() or [scene.label])])
        marks += [[name, str(x), str(y), kinds[int(kind)]] for x, y, kind in scene.dots if dots]
    tables = {"labels.csv": labels, "dots.csv": marks} if dots else {"labels.csv": labels}
    for name, rows in tables.items():
        files[name] = "".join(",".join(row) + "\n" for row in rows).encode()
    return files


def write_dataset(folder: str | PathLike[str], scenes: Sequence[Scene], dots: bool = False) -> None:
    write_folder(folder, dataset_files(scenes, dots))
