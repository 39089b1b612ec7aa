"""Array types and index spacing that the trainers share."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Item = TypeVar("Item")

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Indices = NDArray[np.int64]
Mask = NDArray[np.bool_]
#: The kernel's mask counts, with a plane's 25 on the last axis.
Counts = NDArray[np.int32]


def spread_out(count: int, most: int) -> Indices:
    """At most `most` indices, evenly spaced over `count` items."""
    return np.linspace(0, count - 1, min(most, count)).round().astype(np.int64)


def some_of(items: Sequence[Item], most: int) -> Iterator[Item]:
    """At most `most` evenly spaced items, each read only when it is reached."""
    return (items[index] for index in spread_out(len(items), most).tolist())
