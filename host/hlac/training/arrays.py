"""Array types and index spacing that the trainers share."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def spread_out(count: int, most: int) -> NDArray[np.int64]:
    """At most `most` indices, evenly spaced over `count` items."""
    return np.linspace(0, count - 1, min(most, count)).round().astype(np.int64)
