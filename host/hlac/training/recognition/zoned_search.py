"""The search for zones, so that where things lie in the frame counts.

Zones give far more features than there are pictures. Reframed copies of each picture and a strong
ridge keep the fit from learning them by heart. A model with zones reads frames of one size only,
and only objects placed as in training, so it has to be clearly better than one without.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np
import scipy

from hlac.frames import Frame
from hlac.progress import Progress
from hlac.training import augmentation, tuning
from hlac.training.arrays import Floats, Indices, Mask
from hlac.training.candidates import with_own_meters
from hlac.training.examples import Examples
from hlac.training.recognition.discriminant import Discriminant, analyse_with_ridge, class_reaches
from hlac.training.recognition.feature_maps import kernel_features, zoned_basis
from hlac.training.recognition.search import WholeFrameSearch, count_planes
from hlac.training.recognition.selection import ClassifierCosts
from hlac.training.recognition.tables import Recogniser
from hlac.training.recognition.zones import Layout, layouts
from hlac_spec.model import LOGARITHMIC


class _Score(NamedTuple):
    """How a classifier did on each picture, when it was fitted without it."""

    mistakes: Mask
    losses: Floats


class _Trial(NamedTuple):
    """One kind of layout, cross-validated."""

    layout: Layout  # as chosen with all the pictures
    distances: Floats  # (pictures, classes)
    score: _Score
    price: float  # its loss is multiplied by this, so that of equal layouts the cheapest wins


def _score(distances: Floats, classes: Indices) -> _Score:
    """The loss is Brier's, from 0 to 1, once the distances are calibrated as probabilities.

    Close calls add to it, so it ranks classifiers far more surely than their few mistakes do.
    """
    truth = np.eye(distances.shape[1])[classes]

    def losses(temperature: float) -> Floats:
        chances = scipy.special.softmax(-distances / temperature, axis=1)
        return np.asarray(((chances - truth) ** 2).sum(axis=1) / 2)

    calibrated = min(map(losses, tuning.TEMPERATURES), key=np.sum)
    return _Score(mistakes=distances.argmin(axis=1) != classes, losses=calibrated)


class _ZonedAnalyser:
    """Fits discriminants to layouts that were counted on each picture and on its copies."""

    def __init__(
        self,
        examples: Examples,
        candidates: Sequence[Layout],
        costs: ClassifierCosts,
        progress: Progress,
    ) -> None:
        self._size = _size_of(examples)
        self._classes = examples.classes
        self._costs = costs
        self._rows_a_picture = 1 + _copies_a_picture(examples)
        planes = [plane for layout in candidates for plane in layout.zoned_planes(self._size)]
        frames = progress(examples.frames, "Trying zones")
        self._counted = count_planes(planes, self._with_copies(frames), costs)

    def _with_copies(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        rng = np.random.default_rng(0)
        for frame in frames:
            yield frame
            for _ in range(self._rows_a_picture - 1):
                yield augmentation.reframed(frame, rng)

    def cost(self, layout: Layout) -> float:
        return self._costs.total(layout.zoned_planes(self._size), layout.logarithmic)

    def cut(self, layout: Layout, limit: float) -> Layout:
        """The layout with as many planes as cost at most `limit`, which may be none."""
        while layout.planes and self.cost(layout) > limit:
            layout = layout.halved()
        return layout

    def fit(self, layout: Layout, pictures: Mask) -> tuple[Discriminant, Floats]:
        """The analysis of these pictures and their copies, and every picture's own features."""
        planes = layout.zoned_planes(self._size)
        shape = (len(layout.planes), -1, len(pictures), self._rows_a_picture, 25)
        # From here on the axes are pictures, their copies, planes, zones and masks.
        counts = self._counted.counts_of(planes).reshape(shape).transpose(2, 3, 0, 1, 4)
        training = kernel_features(np.ascontiguousarray(counts[pictures]), layout.logarithmic)
        if layout.either_polarity:
            # A negative has the same counts, but with each bright plane's and dark one's swapped.
            partners = np.arange(len(layout.planes)) ^ 1
            training[:, 1::2] = training[:, 1::2, partners]
        rows = training.reshape(-1, *training.shape[2:])
        classes = self._classes[pictures].repeat(self._rows_a_picture)

        basis = zoned_basis(layout.logarithmic)
        blocks = (rows.reshape(-1, 25) @ basis).reshape(rows.shape)
        # A plane's zones share one scale, or the ridge would favour those that are nearly blank.
        spreads = blocks.std(axis=0).mean(axis=(1, 2)) + tuning.LEAST_ZONE_SPREAD
        blocks /= spreads[:, None, None]
        table = blocks.reshape(len(rows), -1)
        blank = np.zeros(table.shape[1])
        _, axes, means = analyse_with_ridge(table, classes, tuning.ZONED_RIDGE, stranger=blank)
        axes = basis @ axes.reshape(*rows.shape[1:], -1) / spreads[:, None, None, None]
        analysis = Discriminant(rows.mean(axis=0).ravel(), axes.reshape(len(blank), -1), means)
        features = kernel_features(counts[:, 0], layout.logarithmic).reshape(len(pictures), -1)
        return analysis.first(self._costs.most_axes(len(planes))), features

    def cross_validate(self, final: Layout, by_fold: Sequence[Layout], folds: Mask) -> _Trial:
        """Judge each fold by the layout that was chosen without it, in place of the `final`."""
        distances = np.zeros((len(self._classes), self._classes.max() + 1))
        for layout, fold in zip(by_fold, folds, strict=True):
            analysis, features = self.fit(layout, ~fold)
            distances[fold] = analysis.distances(features[fold])
        price = 1 + tuning.ZONED_COST_PENALTY * self.cost(final) / self._costs.budget
        return _Trial(final, distances, _score(distances, self._classes), price)


def _size_of(examples: Examples) -> tuple[int, int]:
    width, height = examples.sizes[0].tolist()
    return width, height


def _has_one_size(examples: Examples) -> bool:
    """Whether every frame, in training and later from the camera, is of the same size."""
    design, size = examples.blank_design, _size_of(examples)
    if design.roi:
        return True
    camera_size = design.notes.get("camera", {}).get("size", size)
    return (design.max_width, design.height) == size == tuple(camera_size)


def _copies_a_picture(examples: Examples) -> int:
    rows = min(tuning.ZONED_ROWS, tuning.ZONED_PIXELS // int(examples.pixels[0]))
    return min(max(rows // len(examples.frames) - 1, 1), tuning.MOST_REFRAMED_COPIES)


def _winner(trials: Sequence[_Trial], without_zones: _Score, pictures: Mask) -> _Trial | None:
    """The best trial on these pictures, if it is clearly better than no zones."""

    def priced_loss(trial: _Trial) -> float:
        return trial.price * float(trial.score.losses[pictures].mean() + tuning.NEGLIGIBLE_LOSS)

    best = min(trials, key=priced_loss, default=None)
    if best is None:
        return None
    if best.score.mistakes[pictures].sum() > without_zones.mistakes[pictures].sum():
        return None
    gains = (without_zones.losses - best.score.losses)[pictures]
    standard_error = np.linalg.norm(gains)  # of their sum, if zones gained nothing
    return best if gains.sum() > tuning.ZONES_LEAD * standard_error else None


def with_zones(examples: Examples, whole: WholeFrameSearch, progress: Progress) -> Recogniser:
    """A classifier with zones if that is clearly better, or else the `whole` frame's."""
    classes, costs, folds = examples.classes, whole.costs, whole.folds
    everything = np.ones(len(classes), bool)
    whole_score = _score(whole.recogniser.held_out_distances, classes)
    if whole_score.mistakes.sum() < tuning.MISTAKES_FOR_ZONES or not _has_one_size(examples):
        return whole.recogniser

    size = _size_of(examples)
    by_subset = [layouts(planes, costs.meters, size) for planes in whole.upright_planes]
    analyser = _ZonedAnalyser(examples, list(chain(*by_subset)), costs, progress)

    def recogniser(limit: float) -> Recogniser:
        trials = []
        for of_one_kind in progress(list(zip(*by_subset, strict=True)), "Choosing zones"):
            *by_fold, final = (analyser.cut(layout, limit) for layout in of_one_kind)
            if final.planes and all(layout.planes for layout in by_fold):
                trials.append(analyser.cross_validate(final, by_fold, folds))

        # Each fold is classified by what the other folds prefer, so that the choice is judged too.
        held_out = whole.recogniser.held_out_distances.copy()
        for fold in folds:
            if preferred := _winner(trials, whole_score, ~fold):
                held_out[fold] = preferred.distances[fold]
        best = _winner(trials, whole_score, everything)
        if best is None:
            return replace(whole.recogniser, held_out_distances=held_out)

        layout = best.layout
        discriminant, features = analyser.fit(layout, everything)
        planes, meters = with_own_meters(layout.zoned_planes(size), costs.meters)
        flags = LOGARITHMIC if layout.logarithmic else 0
        return Recogniser(
            design=replace(examples.blank_design, planes=planes, meters=meters, flags=flags),
            discriminant=discriminant,
            features=features,
            held_out_distances=held_out,
            reaches=class_reaches(best.distances, classes, discriminant.axes.shape[1]),
            cheaper=lambda share: recogniser(share * analyser.cost(layout)),
        )

    return recogniser(costs.budget)
