"""Gradient descent on a network: AdamW, with a learning rate that rises, holds and falls."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from hlac.engine.parallel import map_ahead
from hlac.progress import Progress
from hlac.training import tuning
from hlac.training.locating.cells import SYMMETRIES, Batch, Sample, join
from hlac.training.locating.losses import Loss
from hlac.training.locating.network import Network

_MOMENTUM = 0.9
_SQUARE_MOMENTUM = 0.99
_PROGRESS_STEPS = 20


class Descent:
    """Trains `network` in place. The result does not depend on how the steps are shared out."""

    def __init__(
        self,
        network: Network,
        loss: Loss,
        samples: Sequence[Sample],
        *,
        steps: float,
        rate: float = tuning.LEARNING_RATE,
        decay: float = tuning.WEIGHT_DECAY,
    ) -> None:
        self.network = network
        self._loss = loss
        self._samples = [sample for sample in samples if len(sample.inputs)]
        self._steps = round(steps) if self._samples else 0
        self._rate = rate
        self._decay = decay
        self._rng = np.random.default_rng(0)
        self._done = 0
        self._mean = np.zeros_like(network.parameters)
        self._mean_square = np.zeros_like(network.parameters)

    def run(self, until: float = 1.0) -> Network:
        """Go on until this share of the steps is done."""
        while self._done < round(until * self._steps):
            self._step()
        return self.network

    def _next_batch(self) -> Batch:
        chosen, cells = [], 0
        for index in self._rng.integers(len(self._samples), size=tuning.MOST_BATCH_SAMPLES):
            chosen.append(self._samples[index])
            cells += len(chosen[-1].inputs)
            if cells >= tuning.BATCH_CELLS:
                break
        return join(chosen)

    def _step(self) -> None:
        symmetry = SYMMETRIES[self._done % len(SYMMETRIES)]
        gradient = self._loss(self.network, self._next_batch(), symmetry)
        self._done += 1
        self._mean += (1 - _MOMENTUM) * (gradient - self._mean)
        self._mean_square += (1 - _SQUARE_MOMENTUM) * (gradient**2 - self._mean_square)
        mean = self._mean / (1 - _MOMENTUM**self._done)
        spread = np.sqrt(self._mean_square / (1 - _SQUARE_MOMENTUM**self._done))

        rising = self._done / tuning.WARM_UP_STEPS
        falling = (1 - (self._done - 1) / self._steps) / tuning.COOLING_SHARE
        rate = self._rate * min(1, rising, falling)
        parameters = self.network.parameters
        parameters -= rate * (mean / (spread + 1e-7) + self._decay * parameters)


def run_together(descents: Sequence[Descent], progress: Progress, description: str) -> None:
    """Run them side by side, a little of each at a time, so that one bar shows all."""
    for part in progress(range(1, _PROGRESS_STEPS + 1), description):
        list(map_ahead(partial(Descent.run, until=part / _PROGRESS_STEPS), descents))
