"""Training rows from dots: the features and the number of dots in overlapping soft windows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hlac.engine.features import FeatureExtractor
from hlac.engine.parallel import map_ahead
from hlac.frames import Frame
from hlac.progress import Progress
from hlac.training.arrays import Floats
from hlac.training.counting.candidates import with_own_meters
from hlac.training.counting.features import FROM_COUNTS, Indices, Pool

_WINDOWS_ALONG = 2.5, 5.5  # the side of a square frame, at least and at most
_BATCH = 100  # planes, whose tiles then stay in the processor's cache
_MEASURED_DOTS = 200  # of a frame


class Windows(NamedTuple):
    features: Floats  # (planes, windows, 8)
    dots: Floats  # (windows, outputs)
    frame: Indices  # which frame each window is in


def _object_size(dots: Sequence[Floats]) -> float:
    """The distance between close neighbours, which is about an object's width."""
    places = (rows[:, 0] + 1j * rows[:, 1] for rows in dots if len(rows) > 1)
    gaps = [np.partition(np.abs(z[:_MEASURED_DOTS, None] - z), 1)[:, 1] for z in places]
    return max(2.0, float(np.quantile(np.concatenate(gaps), 0.4))) if gaps else 32.0


def _along(
    length: int, tile: int, spread: float, size: float, dots: Floats
) -> tuple[Floats, Floats]:
    """Gaussian windows along one side: their heights on each tile, and on each dot.

    Their squares sum to 1 everywhere. A dot is shared among the tiles that its object covers.
    """
    count, edges = max(1, round(length / (2 * spread))), np.arange(0, length + tile, tile)
    centres, tiles = (np.arange(count) + 0.5) * length / count, edges[:-1] + tile / 2
    heights = np.exp(-0.5 * ((centres[:, None] - tiles) / spread) ** 2)
    heights /= np.linalg.norm(heights, axis=0)
    before = 0.5 + 0.5 * np.tanh((edges[:, None] - dots - 0.5) / (0.4 * size))
    before[0], before[-1] = 0, 1
    return heights, heights @ np.diff(before, axis=0)


def build_windows(
    pool: Pool, frames: Sequence[Frame], dots: Sequence[Floats], outputs: int, progress: Progress
) -> Windows:
    """Windows are a few objects wide, as an object's counts lie on its outline, not at its dot."""
    batches = (pool.planes[k : k + _BATCH] for k in range(0, len(pool.planes), _BATCH))
    counters = [FeatureExtractor(*with_own_meters(planes, pool.meters)) for planes in batches]
    size = _object_size(dots)
    from_counts = FROM_COUNTS.astype(np.float32)

    def one(index: int) -> tuple[Floats, Floats]:
        frame, (x, y, output) = frames[index], dots[index].T
        widest, narrowest = (frame.width * frame.height) ** 0.5 / 2 / np.array(_WINDOWS_ALONG)
        spread = max(8, np.clip(2 * size, narrowest, widest))
        tile = 32 if spread >= 32 else 16
        down, dots_down = _along(frame.height, tile, spread, size, y)
        across, dots_across = _along(frame.width, tile, spread, size, x)
        heights, parts = np.kron(down, across).astype(np.float32), []
        for counter in counters:
            tiles = counter.tiles(frame, tile).reshape(-1, 25).astype(np.float32) @ from_counts
            parts.append(heights @ tiles.reshape(len(counter.planes), -1, 8))
        features = np.concatenate(parts)
        covers = (dots_down[:, None] * dots_across).reshape(features.shape[1], len(output))
        return features, covers @ np.eye(outputs)[output.astype(int)]

    indices = progress(range(len(frames)), "Matching dots")
    features, counts = zip(*map_ahead(one, indices), strict=True)
    frame = np.arange(len(frames)).repeat([len(rows) for rows in counts])
    return Windows(np.concatenate(features, axis=1), np.concatenate(counts), frame)
