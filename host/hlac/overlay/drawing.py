"""A map of shares painted over its frame, with the sum of each patch and a caption."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

from hlac.frames import Frame, to_image
from hlac.overlay.shares import NEIGHBOURS, Map
from hlac.wording import number

ADDS, TAKES, INK, PAPER = (255, 140, 20), (40, 150, 255), (240, 242, 245), (24, 27, 32)
CAPTION_HEIGHT = 46
_LEAST_SIDE = 480  # smaller frames are enlarged, to make room for numbers
_MOST_NUMBERS = 120


@cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def enlarged(picture: Image.Image) -> Image.Image:
    zoom = -(-_LEAST_SIDE // max(picture.size))
    return picture.resize((picture.width * zoom, picture.height * zoom), Image.Resampling.NEAREST)


def _strong(shares: Map) -> float:
    """The share a pixel that gets the full colour: half of all the weight lies above it."""
    sizes = np.sort(np.abs(shares), axis=None)
    weight = sizes.cumsum()
    return float(sizes[np.searchsorted(weight, weight[-1] / 2)]) or 1.0


def _patches(shares: Map, strong: float, unit: float) -> Iterator[tuple[float, float, float]]:
    """The x, y and sum of each patch that comes to a quarter of `unit` or more."""
    patches, count = ndimage.label(np.abs(shares) > 0.15 * strong, NEIGHBOURS)
    areas = np.bincount(patches.ravel())
    y, x, sums = (
        np.bincount(patches.ravel(), v.ravel()) for v in (*np.indices(shares.shape), shares)
    )
    shown = [k for k in range(1, count + 1) if abs(sums[k]) >= unit / 4]
    if len(shown) <= _MOST_NUMBERS:
        yield from ((x[k] / areas[k] + 0.5, y[k] / areas[k] + 0.5, sums[k]) for k in shown)


def painted(
    frame: Frame, roi: Sequence[int] | None, shares: Map, unit: float | None, least: float = 0
) -> Image.Image:
    """Patches are numbered if there is a `unit`. Shares under `least` a pixel are always faint."""
    left, top, width, height = roi or (0, 0, frame.width, frame.height)
    grey = np.asarray(Image.fromarray(to_image(frame)).convert("L"), np.float32)
    grey *= min(
        3, 200 / max(1.0, float(np.quantile(grey[::4, ::4], 0.999)))
    )  # dim frames are lifted
    strong = max(_strong(shares), least)
    opacity = 0.62 * np.minimum(np.abs(shares) / strong, 1)[..., None].astype(np.float32)
    tint = np.where(shares[..., None] > 0, ADDS, TAKES).astype(np.float32)
    canvas = np.repeat(grey[..., None] * 0.4, 3, axis=2)  # what lies outside the region stays dim
    inside = np.s_[top : top + height, left : left + width]
    canvas[inside] = grey[inside][..., None] * (1 - opacity) + tint * opacity

    picture = enlarged(Image.fromarray(canvas.clip(0, 255).astype(np.uint8)))
    zoom = picture.width // frame.width
    pen = ImageDraw.Draw(picture)
    for x, y, total in _patches(shares, strong, unit) if unit else ():
        text = f"{total:.1f}" if unit == 1 else number(total)
        place = (left + x) * zoom, (top + y) * zoom
        pen.text(place, text, INK, font(12), "mm", stroke_width=2, stroke_fill=PAPER)
    return picture


def captioned(picture: Image.Image, title: str, *key: str) -> Image.Image:
    """`picture` above a title, and maybe what `ADDS` and `TAKES` stand for."""
    page = Image.new("RGB", (max(picture.width, 320), picture.height + CAPTION_HEIGHT), PAPER)
    page.paste(picture)
    pen, x, y = ImageDraw.Draw(page), 8.0, picture.height
    pen.text((x, y + 5), title, INK, font(16))
    for colour, words in zip((ADDS, TAKES), key, strict=False):
        pen.rounded_rectangle((x, y + 29, x + 10, y + 39), 2, colour)
        pen.text((x + 15, y + 27), words, INK, font(12))
        x += 30 + pen.textlength(words, font(12))
    return page


def side_by_side(pictures: Sequence[Image.Image], columns: int = 2, gap: int = 6) -> Image.Image:
    width, height = (max(sides) + gap for sides in zip(*(p.size for p in pictures), strict=True))
    columns = min(columns, len(pictures))
    size = columns * width - gap, -(-len(pictures) // columns) * height - gap
    sheet = Image.new("RGB", size, PAPER)
    for index, picture in enumerate(pictures):
        sheet.paste(picture, (index % columns * width, index // columns * height))
    return sheet
