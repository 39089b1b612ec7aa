"""The rows of the regression: totals, windows around dots, retaken frames and empty trays."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hlac.training.arrays import Floats
from hlac.training.counting.features import FRAME_AREA, GAINS, Indices, Pool
from hlac.training.counting.windows import Windows

# What squared errors weigh. Beside windows, a total's is small: it repeats what they say.
_TOTAL_BESIDE_WINDOWS = 0.16
# A change in a retaken frame's count, and again the part of it that grows with the count.
_DRIFT, _DRIFT_BESIDE_WINDOWS = (0.11, 0.05), (0.03, 0.015)
# A feature that is almost always zero must not earn a huge weight.
_LEAST_FEATURE = 0.5
_NO_FRAME = -1


class _Part(NamedTuple):
    features: Floats
    frame: Indices
    weight: Floats


def _quiet_parts(
    pool: Pool, sizes: Floats, trust: Floats, drift: tuple[float, float]
) -> list[_Part]:
    """Rows whose target is zero. `sizes` is how much of the objects each frame holds."""
    weight = trust[pool.relit] * (len(GAINS) * len(trust) / len(pool.relit)) ** 0.5
    gains = np.arange(len(weight)) % len(GAINS) == np.arange(len(GAINS))[:, None]
    trends = gains * sizes[pool.relit] * weight
    trends /= np.linalg.norm(trends, axis=1, keepdims=True) + 1e-30

    def anywhere(features: Floats, weight: float) -> _Part:
        return _Part(
            features, *(np.full(features.shape[1], value) for value in (_NO_FRAME, weight))
        )

    return [
        _Part(pool.drift, pool.relit, weight * drift[0] ** 0.5),
        anywhere(trends * weight @ pool.drift, drift[1] ** 0.5),
        # A fixed object that is not counted makes an empty tray read below zero, which is no error.
        anywhere(pool.empty[..., :FRAME_AREA], trust.max()),
    ]


class Rows:
    """The first `observed` rows have labels. `trust` is 1 / the error expected of each frame."""

    def __init__(self, pool: Pool, truth: Floats, trust: Floats, windows: Windows | None) -> None:
        self.pool, self.trust, self.has_windows = pool, trust, windows is not None
        share = _TOTAL_BESIDE_WINDOWS if windows else 1
        parts = [_Part(pool.features, np.arange(len(truth)), trust * share**0.5)]
        if windows:
            parts.append(_Part(windows.features, windows.frame, trust[windows.frame]))
        labels = np.vstack([truth, windows.dots]) if windows else truth
        drift = _DRIFT_BESIDE_WINDOWS if windows else _DRIFT
        parts += _quiet_parts(pool, np.abs(truth).sum(axis=1), trust, drift)

        self.observed = len(labels)
        self.frame = np.concatenate([part.frame for part in parts])
        self.targets = np.pad(labels, ((0, len(self.frame) - len(labels)), (0, 0)))
        self.targets *= np.concatenate([part.weight for part in parts])[:, None]
        dtype = np.float32 if windows else np.float64  # windows are many, and noisy anyway
        self.table = np.zeros((len(pool.planes), FRAME_AREA + 1, len(self.frame)), dtype)
        start = 0
        for features, frame, weight in parts:
            span = slice(start, start := start + len(frame))
            np.multiply(features.mT, weight, out=self.table[:, : features.shape[2], span])
        self.grams = self.grams_of(np.ones(len(self.frame), bool))
        # Rounding must not make the equations indefinite.
        self.grams[1] += 20 * np.finfo(dtype).eps * np.eye(FRAME_AREA + 1) * self.grams.sum(axis=0)

    def grams_of(self, which: NDArray[np.bool_]) -> Floats:
        """Each plane's Gram matrix on those of the rows `which` with labels, and on the rest."""
        table = self.table if which.all() else self.table.compress(which, axis=2)
        parts = np.split(table, [which[: self.observed].sum()], axis=2)
        return np.array([part @ part.mT for part in parts], float)


class Fold:
    """The rows that remain when some frames are left out, and their normal equations."""

    def __init__(self, rows: Rows, left_out: ArrayLike = ()) -> None:
        self.rows = rows
        self._kept = ~np.isin(rows.frame, left_out)
        self.trust = rows.trust[self._kept[: len(rows.trust)]]
        self.observed = int(self._kept[: rows.observed].sum())
        labelled, quiet = rows.grams - rows.grams_of(~self._kept)
        self.gram = labelled + quiet
        self.spread = labelled + np.eye(FRAME_AREA + 1) * (self.trust**2).sum() * _LEAST_FEATURE**2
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
        kept = (columns * self._kept[:, None]).astype(table.dtype)
        return np.asarray(table.reshape(-1, len(kept)) @ kept, float).reshape(*table.shape[:2], -1)
