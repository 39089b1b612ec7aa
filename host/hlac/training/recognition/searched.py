"""The default recogniser: it finds its planes, then fits a regularised discriminant to them.

The whole search is repeated without each fifth of the pictures, and judged on that fifth. The error
of the planes that won on all the pictures would flatter them.
"""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from hlac.engine.features import FeatureExtractor
from hlac.frames import Frame
from hlac.progress import Progress
from hlac.training.arrays import Floats, spread_out
from hlac.training.counting.candidates import with_own_meters
from hlac.training.empty_scenes import exposed
from hlac.training.framing import Mapped
from hlac.training.recognition import candidates, validation
from hlac.training.recognition.budget import Budget
from hlac.training.recognition.discriminant import Discriminant, Labels
from hlac.training.recognition.search import Choice, Pool, affordable, choose_planes, choose_views
from hlac.training.recognition.separation import greatest_drift, loss_of
from hlac.training.recognition.styles import kernel_features
from hlac.training.recognition.tables import Recogniser
from hlac_spec import model
from hlac_spec.design import Design
from hlac_spec.planes import Plane

_FOLDS = 5
_SMALL_LOSS = 0.03  # among styles that lose much less than this, the handicap decides
# Each picture is also seen at one of these exposures, so that fragile planes lose.
_GAINS = np.array([0.75, 1.25, 0.9, 1.1, 0.82, 1.18, 1.0])
# The search looks at no more than this. The final fit uses every picture.
_MOST_CLASSES, _MOST_PICTURES, _MOST_PIXELS, _LEAST_EACH = 100, 800, 120e6, 5


def _sample(labels: Labels, pixels: float) -> Labels:
    """Pictures for the search, spread evenly over the classes and within each."""
    classes = spread_out(labels.max() + 1, _MOST_CLASSES)
    members = [np.flatnonzero(labels == label) for label in classes]
    room = min(_MOST_PICTURES, _MOST_PIXELS / pixels)
    each = max(map(len, members))
    while each > _LEAST_EACH and sum(min(each, len(own)) for own in members) > room:
        each -= 1
    picks = [own[spread_out(len(own), each)] for own in members]
    return np.sort(np.concatenate(picks))


def _measure(planes: Iterable[Plane], frames: Iterable[Frame], budget: Budget) -> Pool:
    distinct = list(dict.fromkeys(planes))
    counter = FeatureExtractor(distinct, budget.meters)
    counts = np.stack([counter.counts(frame) for frame in frames], axis=1)
    budget.learn(dict(zip(distinct, counts.mean(axis=1), strict=True)))
    return Pool(distinct, counts)


def _choices(
    frames: Sequence[Frame],
    labels: Labels,
    subsets: Sequence[Labels],
    views: Sequence[Plane],
    budget: Budget,
    progress: Progress,
) -> list[list[Choice]]:
    """What each subset of the frames would choose in each style. It takes two passes in all."""
    side = budget.pixels**0.5

    def within(pool: Pool, planes: Sequence[Plane], rows: Labels) -> tuple[Pool, Labels, Budget]:
        kept = affordable(planes, budget)
        classes = np.unique(labels[rows], return_inverse=True)[1]
        return Pool(kept, pool.of(kept)[:, rows]), classes, budget

    tried = [probe for view in views for probe in candidates.probes(view, side)]
    probes = _measure(tried, progress(frames, "Trying views"), budget)
    best = [choose_views(*within(probes, probes.planes, rows)) for rows in subsets]
    variants = {
        view: affordable(candidates.variants(view, side), budget)
        for view in dict.fromkeys(chain(*best))
    }
    pool = _measure(chain(*variants.values()), progress(frames, "Trying scales"), budget)
    return [
        choose_planes(*within(pool, [plane for view in own for plane in variants[view]], rows))
        for own, rows in zip(best, progress(subsets, "Choosing planes"), strict=True)
    ]


def fit_searched(
    frames: Sequence[Frame],
    labels: Labels,
    names: Sequence[str],
    limit: float | None,
    dimensions: int | None,
    progress: Progress,
) -> Recogniser:
    count, fmt = len(labels), frames[0].format
    sizes = np.array([(frame.width, frame.height) for frame in frames], float)
    budget = Budget(limit, sizes, fmt, len(names), dimensions)
    sample = _sample(labels, budget.pixels)
    gains = _GAINS[validation.places_in_class(labels) % len(_GAINS)]
    gains[sample] = _GAINS[validation.places_in_class(labels[sample]) % len(_GAINS)]

    folds = validation.folds(labels, _FOLDS)
    *trials, finals = choices = _choices(
        Mapped(lambda index: exposed(frames[index], gains[index]), sample.tolist()),
        labels[sample],
        [*(np.flatnonzero(~out[sample]) for out in folds), np.arange(len(sample))],
        candidates.views(frames, budget.meters),
        budget,
        progress,
    )
    pairs = zip(progress(frames, "Measuring"), gains, strict=True)
    twice = (seen for frame, gain in pairs for seen in (frame, exposed(frame, gain)))
    pool = _measure(chain(*(choice.planes for choice in chain(*choices))), twice, budget)

    def fit(choice: Choice, rows: Labels) -> tuple[Discriminant, Floats]:
        """The analysis of these pictures at both exposures, and every picture's own features."""
        features = kernel_features(pool.of(choice.planes), choice.style.logarithmic)
        both, axes = np.concatenate([2 * rows, 2 * rows + 1]), budget.axes(len(choice.planes))
        analysis = choice.style.fit(features[:, both], labels[both // 2], axes)
        return analysis, np.hstack(list(features[:, ::2]))

    def held_out(fold_choices: Sequence[Choice]) -> tuple[Floats, Floats]:
        """Each picture's distances to the classes; and each fold's loss."""
        distances, losses = np.zeros((count, len(names))), []
        for choice, out in zip(fold_choices, folds, strict=True):
            analysis, features = fit(choice, np.flatnonzero(~out))
            distances[out] = analysis.distances(features[out])
            drift = greatest_drift(distances[out], analysis.means, labels[out])
            losses.append(choice.style.handicap * (loss_of(drift) + _SMALL_LOSS).sum())
        return distances, np.array(losses)

    distances, losses = map(np.array, zip(*map(held_out, zip(*trials, strict=True)), strict=True))
    best = int(losses.sum(axis=1).argmin())
    final = finals[best]
    # Each fold is scored in the style that the other folds prefer.
    styles = (losses.sum(axis=1, keepdims=True) - losses).argmin(axis=0)[folds.argmax(axis=0)]
    guesses = distances.argmin(axis=2)[styles, np.arange(count)]
    # The folds' own planes give honest distances, but of other models. The final planes flatter.
    honest, alike = distances[best], held_out([final] * len(folds))[0]
    axes = budget.axes(len(final.planes))
    reaches = np.maximum(*(validation.reaches(d, labels, axes) for d in (honest, alike)))
    planes, meters = with_own_meters(final.planes, budget.meters)
    flags = model.LOGARITHMIC if final.style.logarithmic else 0
    width = int(sizes[:, 0].max())
    design = Design(model.CLASSIFY, names, planes, (), width, 0, fmt, flags, meters)
    return Recogniser(
        design, *fit(final, np.arange(count)), guesses, reaches, budget.cost(final.planes)
    )
