"""What a network in floating point finds in a frame, and how that compares with its totals."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from hlac.training.arrays import Floats, Indices
from hlac.training.locating.cells import Sample, find_peaks, join
from hlac.training.locating.network import Network


class Peaks(NamedTuple):
    """Every local maximum of a frame, however weak. One whose logit reaches 0 is an object."""

    kinds: Indices
    logits: Floats
    kind_count: int

    def counts(self, thresholds: Floats | float = 0.0) -> Floats:
        """The objects of each kind, with the logit that each kind needs in place of 0."""
        needed = np.broadcast_to(thresholds, self.kind_count)[self.kinds]
        found = self.kinds[self.logits >= needed]
        return np.bincount(found, minlength=self.kind_count).astype(float)

    def expected_mistakes(self, totals: Floats) -> Floats:
        """For each kind, the objects missed and invented, if the strongest peaks are the true ones.

        It moves more smoothly than the error in the count, and so ranks networks more steadily.
        """
        mistakes = np.zeros(self.kind_count)
        for kind, total in enumerate(totals.astype(int)):
            chances = np.sort(expit(self.logits[self.kinds == kind]))[::-1]
            mistakes[kind] = total - chances[:total].sum() + chances[total:].sum()
        return mistakes


def peaks_in(network: Network, sample: Sample) -> Peaks:
    batch = join([sample])
    logits = network.logits(batch.inputs, batch.neighbours)
    at_peaks = logits[find_peaks(logits, batch.neighbours)].astype(float)
    return Peaks(at_peaks.argmax(axis=1), at_peaks.max(axis=1), logits.shape[1])
