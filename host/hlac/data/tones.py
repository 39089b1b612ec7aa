"""Turning deep and transparent pixels into 8-bit opaque ones, alike for a whole dataset."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray


class Tones(TypedDict, total=False):
    """What a single file does not say about itself. A model keeps it in its notes."""

    bit_depth: int  # how many bits of a deep sample the camera uses
    backdrop: int  # the grey level behind transparent pixels


class Evidence(NamedTuple):
    """What one picture suggests about its dataset's tones."""

    depth: int = 0  # bits that hold its brightest spot; 0 for an 8-bit file
    widened_to: int = 0  # 12 or 16 if it is plainly an 8-bit picture scaled up to that depth
    lightness: float | None = None  # above 0 if what is visible is light; None if opaque


def _widened_to(samples: NDArray[Any]) -> int:
    if samples.max() > 65535:
        return 0
    levels = np.flatnonzero(np.bincount(samples.ravel()))
    if not (levels % 257).any():
        return 16
    if levels[-1] > 4095:
        return 0 if (levels % 256).any() else 16
    stretched = np.abs(levels - (levels >> 4) * (4095 / 255)) < 1
    return 12 if stretched.all() or not (levels % 16).any() else 0


def _depth(samples: NDArray[Any]) -> int:
    # A lone hot pixel must not darken everything else, so a bright spot is two pixels wide.
    pairs = np.minimum(samples[:, 1:], samples[:, :-1]) if samples.shape[1] > 1 else samples
    bits = int(pairs.max()).bit_length()
    return max(8, bits + bits % 2)


def _eight_bit(samples: NDArray[Any], depth: int) -> NDArray[np.uint8]:
    if samples.dtype == np.uint8:
        return samples
    return np.asarray(np.minimum(samples >> (depth - 8), 255), np.uint8)


def examine(samples: NDArray[Any], alpha: NDArray[np.uint8] | None) -> Evidence:
    """Weigh one picture: unsigned `samples`, and its `alpha` unless it is opaque."""
    deep = samples.dtype != np.uint8
    depth, widened_to = (_depth(samples), _widened_to(samples)) if deep else (0, 0)
    if alpha is None:
        return Evidence(depth, widened_to)
    visible = _eight_bit(samples, widened_to or depth)[alpha > alpha.max() // 2]
    return Evidence(depth, widened_to, float(visible.mean()) - 128 if visible.size else 0.0)


def decide(pictures: Sequence[Evidence]) -> Tones:
    """The tones of a dataset. They are empty when every file speaks for itself."""
    tones: Tones = {}
    if any(picture.depth and not picture.widened_to for picture in pictures):
        tones["bit_depth"] = max(picture.depth for picture in pictures)
    if lightness := [picture.lightness for picture in pictures if picture.lightness is not None]:
        tones["backdrop"] = 0 if sum(lightness) > 0 else 255
    return tones


def flatten(
    samples: NDArray[Any], alpha: NDArray[np.uint8] | None, tones: Tones
) -> NDArray[np.uint8]:
    """8-bit opaque pixels. What `tones` leaves open is judged from this picture alone."""
    if samples.dtype == np.uint8 and alpha is None:
        return samples
    own = examine(samples, alpha)
    tones = {"bit_depth": own.widened_to} | decide([own]) | tones  # type: ignore[assignment]
    pixels = _eight_bit(samples, tones["bit_depth"])
    if alpha is None:
        return pixels
    cover = (alpha if pixels.ndim == 2 else alpha[..., None]).astype(np.uint16)
    return np.asarray((pixels * cover + tones["backdrop"] * (255 - cover) + 127) // 255, np.uint8)
