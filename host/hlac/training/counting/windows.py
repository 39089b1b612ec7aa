"""Training rows from dots: the features and the number of dots in overlapping soft windows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hlac.counts import Counter
from hlac.data.images import map_ahead
from hlac.frames import Frame
from hlac.progress import Progress
from hlac.training.counting.evidence import K
from hlac.training.counting.features import FROM_COUNTS, Indices, Pool
from hlac.training.ridge import Floats


class Windows(NamedTuple):
    features: Floats  # (planes, windows, 8)
    dots: Floats  # (windows, outputs)
    frame: Indices  # which frame each window is in


def _profiles(length: int, spread: float, places: Floats) -> Floats:
    """Gaussian windows along one side, at `places`. Their squares sum to 1 everywhere."""
    count = max(1, round(length / (2 * spread)))
    centres = (np.arange(count) + 0.5) * length / count
    heights = np.exp(-0.5 * ((centres[:, None] - places.clip(0, length)) / spread) ** 2)
    return np.asarray(heights / np.linalg.norm(heights, axis=0))


def build_windows(
    pool: Pool, frames: Sequence[Frame], dots: Sequence[Floats], outputs: int, progress: Progress
) -> Windows:
    counter = Counter(pool.planes, pool.meters)

    def one(index: int) -> tuple[Floats, Floats]:
        frame, (x, y, output) = frames[index], dots[index].T
        spread = max(16, (frame.width * frame.height) ** 0.5 / K["wide"])
        size = 32 if spread >= 28 else 16
        tiles = counter.tiles(frame, size)
        down, across = (
            _profiles(length, spread, (np.arange(count) + 0.5) * size)
            for length, count in zip((frame.height, frame.width), tiles.shape[1:3], strict=True)
        )
        features = np.kron(down, across).astype(np.float32) @ (
            tiles.reshape(-1, 25).astype(np.float32) @ FROM_COUNTS.astype(np.float32)
        ).reshape(len(tiles), -1, 8)
        covers = _profiles(frame.height, spread, y + 0.5)[:, None] * _profiles(
            frame.width, spread, x + 0.5
        )
        return features, covers.reshape(features.shape[1], -1) @ np.eye(outputs)[output.astype(int)]

    indices = progress(range(len(frames)), "Matching dots")
    features, counts = zip(*map_ahead(one, indices), strict=True)
    frame = np.arange(len(frames)).repeat([len(rows) for rows in counts])
    return Windows(np.concatenate(features, axis=1), np.concatenate(counts), frame)
