"""Training rows from dots: the features and the number of dots in overlapping soft windows."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from hlac.engine.features import FeatureExtractor
from hlac.engine.parallel import map_ahead
from hlac.frames import Frame
from hlac.progress import Progress
from hlac.training import tuning
from hlac.training.arrays import Floats, Indices
from hlac.training.candidates import with_own_meters
from hlac.training.labels import Dots
from hlac.training.regression.problem import FRAME_AREA, FROM_COUNTS, CandidatePool


class Windows(NamedTuple):
    features: Floats  # (planes, windows, 8)
    dots: Floats  # (windows, outputs)
    frame: Indices  # which frame each window is in


class _Profile(NamedTuple):
    """The heights of a row of windows, along one side of a frame."""

    on_tiles: Floats  # (windows, tiles)
    on_dots: Floats  # (windows, dots)


def _object_size(dots: Iterable[Floats]) -> float:
    """The distance between close neighbours, which is about an object's width."""
    gaps = []
    for rows in dots:
        if len(rows) > 1:
            places = rows[:, 0] + 1j * rows[:, 1]
            distances = np.abs(places[: tuning.DOTS_FOR_SIZE, None] - places)
            gaps.append(np.partition(distances, 1)[:, 1])  # the nearest of all is the dot itself
    if not gaps:
        return tuning.LONE_OBJECT_SIZE
    close = float(np.quantile(np.concatenate(gaps), tuning.CLOSE_NEIGHBOUR_QUANTILE))
    return max(tuning.LEAST_OBJECT_SIZE, close)


def _window_deviation(frame: Frame, object_size: float) -> float:
    """Windows are a few objects wide, as an object's counts lie on its outline, not at its dot."""
    half_side = (frame.width * frame.height) ** 0.5 / 2
    narrowest = half_side / tuning.MOST_WINDOWS_ALONG
    widest = half_side / tuning.FEWEST_WINDOWS_ALONG
    deviation = np.clip(tuning.WINDOW_OBJECTS * object_size, narrowest, widest)
    return float(max(tuning.LEAST_WINDOW_DEVIATION, deviation))


def _profile(
    length: int, dots: Floats, *, tile: int, deviation: float, object_size: float
) -> _Profile:
    """Gaussian windows whose squares sum to 1 everywhere."""
    count = max(1, round(length / (2 * deviation)))
    centres = (np.arange(count) + 0.5) * length / count
    edges = np.arange(0, length + tile, tile)
    tile_centres = edges[:-1] + tile / 2
    heights = np.exp(-0.5 * ((centres[:, None] - tile_centres) / deviation) ** 2)
    heights /= np.linalg.norm(heights, axis=0)

    # A dot is shared among the tiles that its object covers.
    blur = tuning.DOT_BLUR * object_size
    share_before_edge = 0.5 + 0.5 * np.tanh((edges[:, None] - dots - 0.5) / blur)
    share_before_edge[0] = 0
    share_before_edge[-1] = 1
    return _Profile(heights, heights @ np.diff(share_before_edge, axis=0))


def build_windows(
    pool: CandidatePool, frames: Sequence[Frame], dots: Dots, outputs: int, progress: Progress
) -> Windows:
    extractors = []
    for first in range(0, len(pool.planes), tuning.PLANES_A_BATCH):
        batch = pool.planes[first : first + tuning.PLANES_A_BATCH]
        extractors.append(FeatureExtractor(*with_own_meters(batch, pool.meters)))
    dotted = {index: rows for index, rows in enumerate(dots) if rows is not None}
    object_size = _object_size(dotted.values())
    from_counts = FROM_COUNTS.astype(np.float32)

    def windows_of(index: int) -> Windows:
        frame = frames[index]
        x, y, output = dotted[index].T
        deviation = _window_deviation(frame, object_size)
        tile = 32 if deviation >= 32 else 16
        down = _profile(frame.height, y, tile=tile, deviation=deviation, object_size=object_size)
        across = _profile(frame.width, x, tile=tile, deviation=deviation, object_size=object_size)

        on_tiles = np.kron(down.on_tiles, across.on_tiles).astype(np.float32)
        features = []
        for extractor in extractors:
            tiles = extractor.tiles(frame, tile).reshape(-1, 25).astype(np.float32) @ from_counts
            features.append(on_tiles @ tiles.reshape(len(extractor.planes), -1, FRAME_AREA))
        count = len(on_tiles)
        on_dots = (down.on_dots[:, None] * across.on_dots).reshape(count, len(output))
        one_hot = np.eye(outputs)[output.astype(int)]
        return Windows(np.concatenate(features), on_dots @ one_hot, np.full(count, index))

    each = list(map_ahead(windows_of, progress(dotted, "Matching dots")))
    return Windows(
        features=np.concatenate([windows.features for windows in each], axis=1),
        dots=np.concatenate([windows.dots for windows in each]),
        frame=np.concatenate([windows.frame for windows in each]),
    )
