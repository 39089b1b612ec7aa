"""The rows of the regression: totals, windows around dots, changes of exposure and empty trays."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hlac.training.counting.evidence import K
from hlac.training.counting.features import FRAME_AREA, Pool
from hlac.training.counting.windows import Windows
from hlac.training.ridge import Floats

# A feature that is almost always zero must not earn a huge weight.
_LEAST_FEATURE = 0.5


class Rows:
    """`trust` is 1 / the error expected of each frame, up to a factor."""

    def __init__(self, pool: Pool, truth: Floats, trust: Floats, windows: Windows | None) -> None:
        self.pool, self.trust, self.has_windows = pool, trust, windows is not None
        frames, empties = np.arange(len(truth)), pool.empty.shape[1]
        drift_share = (
            K["ddrift" if windows else "drift"] * 2 * len(frames) / len(pool.relit)
        ) ** 0.5
        # Features, their frames, and their weight beside a total's. Frame -1 is never left out.
        parts = [(pool.features, frames, K["tot"] if windows else 1.0)]
        parts += [(windows.features, windows.frame, 1.0)] if windows else []
        self.observed = sum(len(part[1]) for part in parts)
        # A fixed object that is not counted makes an empty tray read below zero, which is no error.
        parts += [(pool.drift, pool.relit, drift_share)]
        parts += [(pool.empty[..., :FRAME_AREA], np.full(empties, -1), 1.0)]

        self.frame = np.concatenate([part[1] for part in parts])
        weight = np.concatenate([np.append(trust, trust.max())[f] * w for _, f, w in parts])
        self.table = np.zeros((len(pool.planes), FRAME_AREA + 1, len(weight)))
        start = 0
        for features, frame, _ in parts:
            span = slice(start, start := start + len(frame))
            np.multiply(features.mT, weight[span], out=self.table[:, : features.shape[2], span])
        self.targets = np.zeros((len(weight), truth.shape[1]))
        self.targets[: self.observed] = np.vstack([truth, windows.dots]) if windows else truth
        self.targets *= weight[:, None]
        self.grams = self.grams_of(np.arange(len(weight)))

    def grams_of(self, rows: NDArray[np.int64]) -> Floats:
        """Each plane's Gram matrix on those of `rows` that were observed, and on the others."""
        grams = []
        for some in np.split(rows, [np.searchsorted(rows, self.observed)]):
            whole = len(some) and some[-1] - some[0] == len(some) - 1
            part = self.table[..., some[0] : some[-1] + 1] if whole else self.table.take(some, 2)
            grams.append(part @ part.mT)
        return np.array(grams)


class Fold:
    """The rows that remain when some frames are left out, and their normal equations."""

    def __init__(self, rows: Rows, left_out: ArrayLike) -> None:
        self.rows = rows
        self._kept = ~np.isin(rows.frame, left_out)
        self.trust = rows.trust[self._kept[: len(rows.trust)]]
        self.observed = int(self._kept[: rows.observed].sum())
        seen, imagined = rows.grams - rows.grams_of(np.flatnonzero(~self._kept))
        self.gram = seen + imagined
        self.spread = seen + np.eye(seen.shape[1]) * (self.trust**2).sum() * _LEAST_FEATURE**2
        self.squares = self._kept @ rows.targets**2
        self.moments = self._products(rows.targets)
        self._shared: dict[int, Floats] = {}

    def shared_with(self, plane: int) -> Floats:
        """The products of every plane's features with this one's."""
        if plane not in self._shared:
            self._shared[plane] = self._products(self.rows.table[plane].T)
        return self._shared[plane]

    def _products(self, columns: Floats) -> Floats:
        table = self.rows.table
        products = table.reshape(-1, table.shape[2]) @ (columns * self._kept[:, None])
        return np.asarray(products.reshape(*table.shape[:2], -1))
