"""Turning deep and transparent pixels into 8-bit opaque ones, alike for a whole dataset."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from hlac_spec.errors import HlacError

_VALID = {"bit_depth": range(8, 33), "backdrop": range(256)}


class Tones(TypedDict, total=False):
    """What a single file does not say about itself. A model keeps it in its notes."""

    bit_depth: int  # how many bits of a deep sample the camera uses
    backdrop: int  # the grey level behind transparent pixels


class ToneHints(NamedTuple):
    """What one picture suggests about its dataset's tones."""

    depth: int = 0  # bits that hold its brightest spot; 0 for an 8-bit file
    widened_to: int = 0  # 12 or 16 if it is plainly an 8-bit picture scaled up to that depth
    visible: tuple[int, ...] = ()  # if partly transparent: visible pixels a quarter of the greys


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


def examine(samples: NDArray[Any], alpha: NDArray[np.uint8] | None) -> ToneHints:
    """Weigh one picture: unsigned `samples`, and its `alpha` unless it is opaque."""
    deep = samples.dtype != np.uint8
    depth, widened_to = (_depth(samples), _widened_to(samples)) if deep else (0, 0)
    if alpha is None:
        return ToneHints(depth, widened_to)
    visible = _eight_bit(samples, widened_to or depth)[alpha > alpha.max() // 2]
    greys = visible if visible.ndim == 1 else visible.sum(axis=1, dtype=np.uint16) // 3
    return ToneHints(depth, widened_to, tuple(np.bincount(greys >> 6, minlength=4).tolist()))


def _backdrop(visible: list[tuple[int, ...]]) -> int:
    """The grey that the objects stand out from."""
    black, dark, light, white = np.sum(visible, axis=0)
    if min(black, white) > 0.1 * (black + dark + light + white):
        return 128
    return 0 if light + white > black + dark else 255


def decide(pictures: Sequence[ToneHints]) -> Tones:
    """The tones of a dataset. They are empty when every file speaks for itself."""
    tones: Tones = {}
    if any(picture.depth and not picture.widened_to for picture in pictures):
        tones["bit_depth"] = max(picture.depth for picture in pictures)
    if visible := [picture.visible for picture in pictures if picture.visible]:
        tones["backdrop"] = _backdrop(visible)
    return tones


def _own_tones(picture: ToneHints) -> Tones:
    """The tones of a picture that is judged alone."""
    return {"bit_depth": picture.widened_to} | decide([picture])


def is_changed_by(picture: ToneHints, tones: Tones) -> bool:
    """Whether a dataset's `tones` may give the picture other pixels than it has alone."""
    own = _own_tones(picture)
    return picture != ToneHints() and own | tones != own


def _check(tones: object) -> None:
    if not isinstance(tones, dict) or not all(
        isinstance(value, int) and value in _VALID.get(key, ()) for key, value in tones.items()
    ):
        raise HlacError("the model is invalid: bad tones in its notes")


def flatten(
    samples: NDArray[Any], alpha: NDArray[np.uint8] | None, tones: Tones
) -> NDArray[np.uint8]:
    """8-bit opaque pixels. What `tones` leaves open is judged from this picture alone."""
    if samples.dtype == np.uint8 and alpha is None:
        return samples
    _check(tones)
    tones = _own_tones(examine(samples, alpha)) | tones
    pixels = _eight_bit(samples, tones["bit_depth"])
    if alpha is None:
        return pixels
    cover = (alpha if pixels.ndim == 2 else alpha[..., None]).astype(np.uint16)
    return np.asarray((pixels * cover + tones["backdrop"] * (255 - cover) + 127) // 255, np.uint8)
