"""The heads: the ways from a frame's counts to an answer. Each is a module with a `fit`."""

from hlac.training.examples import Examples
from hlac.training.heads import classify, measure, paper, sum
from hlac.training.heads.interface import Head

_HEADS: dict[str, Head] = {
    "count": sum.fit,
    "measure": measure.fit,
    "classify": classify.fit,
}


def head_for(examples: Examples) -> Head:
    return paper.fit if examples.paper else _HEADS[examples.labels.task]
