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

from hlac.engine.features import FeatureExtractor
from hlac.engine.parallel import map_ahead
from hlac.frames import Frame, to_frame, to_image
from hlac.progress import Progress
from hlac.training.arrays import Floats, spread_out
from hlac.training.empty_scenes import exposed
from hlac_spec.masks import SYMMETRY_CLASSES
from hlac_spec.planes import Meter, Plane

Indices = NDArray[np.int64]

#: Counts times this are features; this times the features' weights are the masks' weights.
FROM_COUNTS = np.array(
    [[1 if j == 0 else -(j in masks) / len(masks) for masks in SYMMETRY_CLASSES] for j in range(25)]
)
FRAME_AREA = 8

_UNIT = np.eye(FRAME_AREA + 1)
# Objects minus holes, averaged over both ways of joining diagonal neighbours.
_EULER = 2 * _UNIT[1] + _UNIT[2] - 2 * _UNIT[6]
#: A basis has a column for each combination of features that a fit may use.
FULL_BASIS = _UNIT[:, :FRAME_AREA]
OUTLINE_BASIS = np.column_stack([_UNIT[0], _UNIT[1] + _UNIT[2], _EULER])
EULER_BASIS = _EULER[:, None]

GAINS = 0.8, 1.2
_MOVES = 3  # pixels, at most


def with_frame_area(basis: Floats) -> Floats:
    return np.column_stack([basis, _UNIT[FRAME_AREA]])


def count_features(counter: FeatureExtractor, frames: Iterable[Frame]) -> Floats:
    """Shaped (planes, frames, 9). The last feature is in pixels."""

    def one(frame: Frame) -> Floats:
        features = np.full((len(counter.planes), 9), float(frame.width * frame.height))
        features[:, :FRAME_AREA] = counter.counts(frame) @ FROM_COUNTS
        return features

    return np.stack(list(map_ahead(one, frames)), axis=1)


def _retaken(frame: Frame, number: int) -> Frame:
    """The same scene at another exposure, moved a little and perhaps turned half round."""
    image = to_image(exposed(frame, GAINS[number % len(GAINS)]))
    turned = image[::-1, ::-1] if number // 2 % 2 else image
    margins = [(1 + number % _MOVES, 0), (1 + number // _MOVES % _MOVES, 0), (0, 0)]
    return to_frame(np.pad(turned, margins[: image.ndim], mode="edge"), frame.format)


@dataclass(frozen=True)
class Pool:
    """Candidate planes with their features, each table shaped (planes, rows, 9)."""

    planes: Sequence[Plane]
    meters: Sequence[Meter]
    features: Floats
    #: How the features of the frames `relit` change with the exposure and a small move.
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
    progress: Progress,
    description: str = "Trying planes",
) -> Pool:
    relit = spread_out(len(frames), most_relit).repeat(len(GAINS))

    def all_frames() -> Iterable[Frame]:
        yield from frames
        yield from (_retaken(frames[index], number) for number, index in enumerate(relit.tolist()))
        yield from empties

    # Laying out thousands of planes is slow, and is done again for each wider frame.
    counter, first = FeatureExtractor(planes, meters), frames[0]
    counter.counts(to_frame(np.zeros((1, first.width + _MOVES), np.uint8), first.format))
    ends = np.cumsum([len(frames), len(relit), len(empties)])
    shown = progress(all_frames(), description, int(ends[-1]))
    features, lit, empty = np.split(count_features(counter, shown), ends[:2], axis=1)
    drift = lit - features[:, relit]
    drift[..., FRAME_AREA] = 0
    return Pool(planes, meters, features, drift, relit, empty)
