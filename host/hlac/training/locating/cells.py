"""The active cells of frames, as tables with a row a cell. The network never sees the others."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hlac.training.arrays import Floats, Indices, Mask, Singles

#: The cells of a 3x3 window as steps in column and row, in raster order.
WINDOW = np.array([(dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1)])
CENTRE = 4
_SQUARE = np.arange(9).reshape(3, 3)
#: The orders of a window's cells under each flip and quarter turn of the frame.
SYMMETRIES = [np.rot90(side, turns).ravel() for side in (_SQUARE, _SQUARE.T) for turns in range(4)]
#: The index of a cell that is not active. It stays negative when tables are joined, and
#: `take(..., mode="clip")` then reads a batch's row 0, which stands for every such cell.
INACTIVE = -(1 << 30)


class Targets(NamedTuple):
    """A row for each dot. An object's peak may be at any of the four cells around its dot."""

    cells: Indices
    #: The squared distance from the dot to each of those cells' centres, in cells.
    distances: Singles
    kinds: Indices


class Sample(NamedTuple):
    """The active cells of one frame."""

    #: Which of the training pictures it shows.
    picture: int
    inputs: Singles
    #: The row of each cell of `WINDOW`.
    neighbours: NDArray[np.int32]
    #: Each cell's column and row in the grid.
    places: Indices
    targets: Targets


class Batch(NamedTuple):
    """Samples one after another, behind a row for the inactive cell."""

    samples: Sequence[Sample]
    #: The row at which each sample starts.
    starts: Indices
    inputs: Singles
    neighbours: Indices

    def targets(self) -> Targets:
        own = [sample.targets for sample in self.samples]
        cells = [targets.cells + start for targets, start in zip(own, self.starts, strict=True)]
        return Targets(
            cells=np.concatenate(cells).clip(0),
            distances=np.concatenate([targets.distances for targets in own]),
            kinds=np.concatenate([targets.kinds for targets in own]),
        )


def dilated(cells: Mask) -> Mask:
    """The cells that are set, or next to one that is."""
    padded = np.pad(cells, 1)
    columns = padded[:-2] | padded[1:-1] | padded[2:]
    return columns[:, :-2] | columns[:, 1:-1] | columns[:, 2:]


def make_sample(picture: int, inputs: Singles, active: Mask, dots: Floats) -> Sample:
    """`inputs` has a row for each `active` cell. `dots` are x and y in cells, and the kind."""
    rows, columns = np.nonzero(active)
    # With a margin of one cell, so that every window lies inside.
    index = np.full((active.shape[0] + 2, active.shape[1] + 2), INACTIVE, np.int32)
    index[rows + 1, columns + 1] = np.arange(len(rows))
    neighbours = index[rows[:, None] + 1 + WINDOW[:, 1], columns[:, None] + 1 + WINDOW[:, 0]]

    dots = dots[((dots[:, :2] >= 0) & (dots[:, :2] < active.shape[::-1])).all(axis=1)]
    points = dots[:, None, :2]
    around = np.floor(points - 0.5).astype(np.int64) + np.array([(0, 0), (1, 0), (0, 1), (1, 1)])
    cells = index[around[..., 1] + 1, around[..., 0] + 1].astype(np.int64)
    distances = ((around + 0.5 - points) ** 2).sum(axis=2).astype(np.float32)
    seen = (cells >= 0).any(axis=1)
    targets = Targets(cells[seen], distances[seen], dots[seen, 2].astype(np.int64))
    return Sample(picture, inputs, neighbours, np.column_stack([columns, rows]), targets)


def join(samples: Sequence[Sample]) -> Batch:
    starts = np.cumsum([1] + [len(sample.inputs) for sample in samples])
    no_inputs = np.zeros((1, samples[0].inputs.shape[1]), np.float32)
    inputs = np.concatenate([no_inputs] + [sample.inputs for sample in samples])
    neighbours = np.full((starts[-1], len(WINDOW)), INACTIVE)
    for sample, start, end in zip(samples, starts, starts[1:], strict=False):
        np.add(sample.neighbours, start, out=neighbours[start:end])
    return Batch(samples, starts[:-1], inputs, neighbours)


def in_windows(values: Singles, neighbours: Indices) -> Singles:
    """For each row of `neighbours`, the rows of `values` that it names."""
    return values.take(neighbours, axis=0, mode="clip")


def find_peaks(logits: Singles, neighbours: Indices) -> Indices:
    """The rows at which the best kind's logit is the first greatest of its window."""
    strengths = logits.max(axis=1)
    return np.flatnonzero(in_windows(strengths, neighbours).argmax(axis=1) == CENTRE)
