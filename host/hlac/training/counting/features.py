"""What regression sees of each candidate plane.

The 25 counts are summed into the 8 classes that flips and quarter turns preserve. The features are
then the area of the foreground and, for each other class, the pixels at which its masks fail; these
are far less collinear than the counts. A ninth feature is the area of the frame.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hlac.counts import Counter
from hlac.data.images import map_ahead
from hlac.frames import Frame, to_frame, to_image
from hlac.progress import Progress, silent
from hlac.training.empty_scenes import empty_scene, exposed
from hlac.training.ridge import Floats
from hlac_spec.masks import SYMMETRY_CLASSES
from hlac_spec.planes import Meter, Plane

Indices = NDArray[np.int64]

#: Counts times this are features; this times the features' weights are the masks' weights.
FROM_COUNTS = np.array(
    [[1 if j == 0 else -(j in masks) / len(masks) for masks in SYMMETRY_CLASSES] for j in range(25)]
)
#: The weights that give objects minus holes, averaged over both ways of joining diagonals.
EULER = np.array([0, 2, 1, 0, 0, 0, -2, 0, 0.0])
FRAME_AREA = 8

_GAINS = 0.8, 1.2


def spread_out(count: int, most: int) -> Indices:
    return np.linspace(0, count - 1, min(most, count)).round().astype(np.int64)


def count_features(counter: Counter, frames: Iterable[Frame]) -> Floats:
    """Shaped (planes, frames, 9). The last feature is in pixels."""

    def one(frame: Frame) -> Floats:
        features = np.full((len(counter.planes), 9), float(frame.width * frame.height))
        features[:, :FRAME_AREA] = counter.counts(frame) @ FROM_COUNTS
        return features

    return np.stack(list(map_ahead(one, frames)), axis=1)


def empty_trays(frames: Sequence[Frame], totals: Floats, count: int) -> list[Frame]:
    """The backgrounds of the sparsest frames, and plain ones in the colours of any, with noise."""
    rng = np.random.default_rng(0)
    sources = [frames[i] for i in np.argsort(totals, kind="stable")[: count // 2]]
    for index in spread_out(len(frames), count // 2):
        image = to_image(frames[index])
        colour = np.median(image[::4, ::4], axis=(0, 1)).astype(np.uint8)
        sources.append(to_frame(np.broadcast_to(colour, image.shape), frames[index].format))
    return [empty_scene(frame, rng) for frame in sources]


@dataclass(frozen=True)
class Pool:
    """Candidate planes with their features, each table shaped (planes, rows, 9)."""

    planes: Sequence[Plane]
    meters: Sequence[Meter]
    features: Floats
    #: How the features of the frames `relit` change with the exposure.
    drift: Floats
    relit: Indices
    #: The features of empty trays.
    empty: Floats

    def only(self, kept: NDArray[Any]) -> "Pool":
        planes = [self.planes[index] for index in kept.tolist()]
        tables = self.features[kept], self.drift[kept], self.relit, self.empty[kept]
        return Pool(planes, self.meters, *tables)


def build_pool(
    planes: Sequence[Plane],
    meters: Sequence[Meter],
    frames: Sequence[Frame],
    empties: Sequence[Frame],
    most_relit: int,
    progress: Progress = silent,
) -> Pool:
    relit = spread_out(len(frames), most_relit).repeat(len(_GAINS))

    def all_frames() -> Iterable[Frame]:
        yield from frames
        yield from (exposed(frames[i], _GAINS[k % len(_GAINS)]) for k, i in enumerate(relit))
        yield from empties

    ends = np.cumsum([len(frames), len(relit), len(empties)])
    shown = progress(all_frames(), "Trying planes", int(ends[-1]))
    features, lit, empty = np.split(count_features(Counter(planes, meters), shown), ends[:2], 1)
    return Pool(planes, meters, features, lit - features[:, relit], relit, empty)
