"""Choosing planes one at a time, within the limits."""

from collections.abc import Sequence

import numpy as np

from hlac.training.counting.allowance import INSTRUCTIONS, STATE_BYTES, Prices
from hlac.training.counting.evidence import K
from hlac.training.counting.joint import Joint
from hlac.training.ridge import Floats
from hlac_spec.errors import HlacError

_SHORTLIST = 24  # for each basis
_BYTES_AN_INSTRUCTION = 500  # of state, at the same price


def select(outputs: Sequence[Joint], prices: Prices, limits: Floats) -> Floats:
    """Weights shaped (outputs, planes, 9), nonzero for a set of planes within `limits`.

    Each step takes the plane whose gain in likelihood, less its price, is greatest. So of planes
    that are equally good, the cheapest wins. It ends when no plane gains more than luck would.
    """
    chosen: list[int] = []
    hurdle = K["hurdle"] * outputs[0].row_worth
    rate = K["price"] if outputs[0].row_worth == 1 else K["dprice"]
    while True:
        added = prices.added_to(chosen)
        fits = (prices.total(chosen) + added <= limits).all(axis=1)
        fits[chosen] = False
        planes = np.flatnonzero(fits)
        if not len(planes):
            break
        price = rate * (added[:, INSTRUCTIONS] + added[:, STATE_BYTES] / _BYTES_AN_INSTRUCTION)
        rough = [output.rough_gains(planes) for output in outputs]
        rankings = np.vstack([*rough, sum(gains.max(axis=0).clip(0) for gains in rough)])
        planes = planes[
            np.unique(np.argsort(price[planes] - rankings, kind="stable")[:, :_SHORTLIST])
        ]
        gains = np.array([output.offers(planes).gain for output in outputs])
        gains -= hurdle * bool(chosen)
        total = gains.clip(0).sum(axis=0)
        ranked = np.argsort(price[planes] - total, kind="stable")
        worthy = (
            k for k in ranked if not chosen or total[k] > K["eager"] * price[planes[k]] + 1e-9
        )
        best = next(
            (k for k in worthy if (prices.total([*chosen, planes[k]]) <= limits).all()), None
        )
        if best is None:
            break
        chosen.append(int(planes[best]))
        for output, gain in zip(outputs, gains[:, best], strict=True):
            if gain > 0 or len(chosen) == 1:
                output.add(chosen[-1])
    if not chosen:
        least = added[:, INSTRUCTIONS].min() - limits[INSTRUCTIONS]
        raise HlacError(f"no model fits the budget; it needs {max(least, 0.1):.1f} more")
    return np.array([output.weights() for output in outputs])
