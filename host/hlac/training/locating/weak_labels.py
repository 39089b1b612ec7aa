"""Dots for pictures that have only totals.

Round blobs, or the dots that some pictures have, start a network off. It then learns from the
totals. In each picture, as many of its best peaks as the total says become the dots.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax

from hlac.engine.parallel import map_ahead
from hlac.frames import Frame
from hlac.progress import Progress
from hlac.training import tuning
from hlac.training.arrays import Floats, Indices, spread_out
from hlac.training.locating.blobs import Detector, rank_detectors
from hlac.training.locating.cells import SYMMETRIES, WINDOW, Sample, find_peaks, in_windows, join
from hlac.training.locating.descent import Descent, run_together
from hlac.training.locating.detections import peaks_in
from hlac.training.locating.gate import Gate, fit_gate
from hlac.training.locating.losses import dot_loss, total_loss
from hlac.training.locating.network import Network
from hlac.training.locating.pictures import DottedPictures, grid_of
from hlac.training.locating.search_space import Recipe, SearchSpace

_NO_DOTS = np.empty((0, 3))


class _Teacher(NamedTuple):
    recipe: Recipe
    gate: Gate
    network: Network
    samples: list[Sample]


def with_estimated_dots(
    frames: Sequence[Frame],
    totals: Floats,
    dots: Sequence[Floats | None],
    space: SearchSpace,
    effort: float,
    progress: Progress,
) -> DottedPictures:
    """The pictures, with dots in place of each None. Up to two sizes of cell are tried."""
    given = DottedPictures(frames, totals, [_NO_DOTS if own is None else own for own in dots])
    if all(own is not None for own in dots):
        return given
    shown = spread_out(len(frames), tuning.TEACHER_PICTURES)
    dotted = np.flatnonzero([len(own) for own in given.dots])
    teachers = []
    for recipe, detector in progress(_starting_points(given, space), "Finding objects"):
        if sum(map(len, given.dots)) >= tuning.DOTS_TO_START_FROM:
            teachers.append(_start(given, dotted, shown, recipe, space, effort))
        else:
            guessed = _with_blobs(given, shown, detector)
            teachers.append(_start(guessed, shown, shown, recipe, space, effort))

    loss, descents = total_loss(totals), []
    for teacher in teachers:
        # A batch holds at least one whole picture, however many of its cells are active.
        cells = np.mean([len(sample.inputs) for sample in teacher.samples])
        steps = tuning.TEACHER_STEPS / max(1, cells / tuning.BATCH_CELLS)
        if space.kinds > 1:
            steps *= tuning.KINDS_TEACHER_STEPS
        rate = tuning.TEACHER_RATE
        descents.append(Descent(teacher.network, loss, teacher.samples, steps=steps, rate=rate))
    run_together(descents, progress, "Learning from totals")
    best = min(teachers, key=lambda teacher: _mistakes(teacher, totals))

    def dots_of(picture: int) -> Floats:
        own = dots[picture]
        return _best_peaks(best, given, picture) if own is None else own

    return replace(given, dots=list(map_ahead(dots_of, range(len(frames)))))


def _starting_points(pictures: DottedPictures, space: SearchSpace) -> list[tuple[Recipe, Detector]]:
    """The best blob detector with a recipe to suit its size, and the best for another recipe."""
    shown = spread_out(len(pictures.frames), tuning.BLOB_PICTURES)
    frames = [pictures.frames[index] for index in shown]
    objects = pictures.totals[shown].sum(axis=1).astype(np.int64)
    recipes = space.first_recipes()
    starts: dict[Recipe, Detector] = {}
    for detector in rank_detectors(frames, objects):
        wanted = detector.size / tuning.BLOB_SIGMA_IN_CELLS
        misfits = [abs(np.log(recipe.cell / wanted)) for recipe in recipes]
        starts.setdefault(recipes[int(np.argmin(misfits))], detector)
    return list(starts.items())[: tuning.TEACHERS]


def _with_blobs(pictures: DottedPictures, shown: Indices, detector: Detector) -> DottedPictures:
    """Each picture's strongest blobs as its dots, with its kinds dealt among them at random."""

    def guess(picture: int) -> Floats:
        kinds = _kinds_in(pictures.totals[picture])
        places = detector.strongest(pictures.frames[picture], len(kinds))
        dealt = np.random.default_rng(picture).permutation(kinds)
        return np.column_stack([places, dealt[: len(places)]])

    dots = list(pictures.dots)
    for picture, guessed in zip(shown, map_ahead(guess, shown.tolist()), strict=True):
        dots[picture] = guessed
    return replace(pictures, dots=dots)


def _kinds_in(totals: Floats) -> Indices:
    """The kind of each of a picture's objects."""
    return np.repeat(np.arange(len(totals)), totals.astype(np.int64))


def _start(
    pictures: DottedPictures,
    dotted: Indices,
    shown: Indices,
    recipe: Recipe,
    space: SearchSpace,
    effort: float,
) -> _Teacher:
    """A network that has briefly learned the `dotted` pictures, and whole variants of `shown`."""
    grids = pictures.augmented(
        np.union1d(shown, dotted[spread_out(len(dotted), len(shown))]),
        round(effort * tuning.TEACHER_VARIANTS),
        lambda picture, augmenter: grid_of(recipe, picture, augmenter.whole()),
    )
    with_dots = set(dotted.tolist())
    gate = fit_gate([grid for grid in grids if grid.picture in with_dots] or grids)
    samples = list(map_ahead(gate.sample, grids))
    network = Network(space.networks(recipe)[0], np.random.default_rng(0))
    first_samples = [sample for sample in samples if sample.picture in with_dots]
    Descent(network, dot_loss, first_samples, steps=tuning.TEACHER_FIRST_STEPS).run()
    return _Teacher(recipe, gate, network, samples)


def _mistakes(teacher: _Teacher, totals: Floats) -> float:
    found = ((peaks_in(teacher.network, s), totals[s.picture]) for s in teacher.samples)
    return float(np.mean([peaks.expected_mistakes(total).sum() for peaks, total in found]))


def _best_peaks(teacher: _Teacher, pictures: DottedPictures, picture: int) -> Floats:
    sample = teacher.gate.sample(pictures.grid(teacher.recipe, picture))
    batch = join([sample])
    views = (batch.neighbours.take(symmetry, axis=1) for symmetry in SYMMETRIES)
    logits = np.mean([teacher.network.logits(batch.inputs, view) for view in views], axis=0)
    peaks = find_peaks(logits, batch.neighbours)
    kinds = _kinds_in(pictures.totals[picture])
    strongest = peaks[np.argsort(-logits[peaks].max(axis=1), kind="stable")[: len(kinds)]]
    if len(pictures.totals[picture]) > 1:
        rows, slots = linear_sum_assignment(logits[strongest][:, kinds], maximize=True)
        strongest, kinds = strongest[rows], kinds[slots]

    around = in_windows(logits.max(axis=1), batch.neighbours[strongest])
    offsets = softmax(around / tuning.CENTROID_TEMPERATURE, axis=1) @ WINDOW
    places = (sample.places[strongest - 1] + 0.5 + offsets) * teacher.recipe.cell
    return np.column_stack([places, kinds[: len(places)]])
