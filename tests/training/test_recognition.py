"""Classifiers trained through `hlac.train`, on generated pictures."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import hlac
from hlac import scenes
from hlac.engine import cost
from hlac.engine.features import FeatureExtractor
from hlac.frames import to_frame
from hlac.progress import silent
from hlac.targets import open_target
from hlac.training.budget import default_budget
from hlac.training.examples import make_examples
from hlac.training.heads.classify import best_recogniser
from hlac.training.heads.paper import recogniser
from hlac.training.pictures import from_arrays
from hlac.training.recognition.feature_maps import kernel_features
from hlac.training.recognition.tables import integer_design
from hlac_spec import limits
from hlac_spec.design import encode
from paper_images.characters import characters
from paper_images.triangles import triangles


@cache
def shapes(number, seed, size=(64, 64)):
    made = scenes.shapes(number, seed, size)
    return [scene.image for scene in made], [scene.label for scene in made]


@cache
def shape_model():
    return hlac.train(*shapes(30, 1))


def error(model, images, labels):
    return np.mean([model.predict(i).label != str(k) for i, k in zip(images, labels, strict=True)])


def lit(images, gain):
    return [(image * gain).clip(0, 255).astype(np.uint8) for image in images]


def unguarded(model):
    return hlac.Model(encode(replace(model.design, guards=())))


@pytest.mark.parametrize("gain", [1, 0.7, 1.3])
def test_shapes_are_recognised_at_any_angle_and_exposure(gain):
    images, labels = shapes(90, 2)
    assert error(shape_model(), lit(images, gain), labels) <= 0.02


def test_training_is_deterministic():
    assert hlac.train(*shapes(30, 1)).data == shape_model().data


@pytest.mark.parametrize("target", ["spec", "cortex-m0"])
def test_a_trained_model_reads_alike_on_other_targets(target):
    data, frame = shape_model().data, to_frame(shapes(90, 2)[0][0])
    with open_target("host") as host, open_target(target) as other:
        assert other.run(data, frame) == host.run(data, frame)


@pytest.mark.parametrize("fmt", ["rgb888", "rgb565be", "yuv422"])
def test_colours_of_equal_brightness_are_told_apart(fmt):
    tints = np.array([[1.4, 0.84, 0.8], [0.7, 1.2, 0.8], [0.8, 0.96, 1.7]]) * 0.6

    def tinted(number, seed):
        labels = np.arange(number) // 3 % 3
        images = [
            i[..., None] * tints[k] for i, k in zip(shapes(number, seed)[0], labels, strict=True)
        ]
        return lit(images, 1), labels

    model = hlac.train(*tinted(18, 1), task="classify", format=fmt)
    assert error(model, *tinted(45, 2)) == 0


def test_a_shape_of_no_class_is_out_of_reach_and_others_are_not():
    known = [pair for pair in zip(*shapes(60, 3), strict=True) if pair[1] != "triangle"]
    model = unguarded(hlac.train(*map(list, zip(*known, strict=True))))
    images, labels = shapes(90, 2)
    flags = np.array([model.predict(image).unfamiliar for image in images])
    strangers = np.array(labels) == "triangle"
    assert flags[strangers].mean() > 0.9
    assert flags[~strangers].mean() < 0.1


def test_a_blank_frame_is_unfamiliar():
    assert shape_model().predict(np.full((64, 64), 50, np.uint8)).unfamiliar


def test_the_search_cannot_talk_itself_into_meaningless_labels():
    images, rng = shapes(30, 1)[0], np.random.default_rng(0)
    draws = [rng.permutation(30) % 2 for _ in range(3)]
    models = [hlac.train(images, labels, task="classify") for labels in draws]
    assert np.mean([model.verdict.expected_error for model in models]) > 0.35
    assert error(models[0], images, draws[0]) < 0.25


@pytest.mark.parametrize("budget", [4, 9])
def test_the_budget_holds_on_an_emulated_core(budget):
    images = shapes(18, 1, (160, 120))[0]
    labels = np.arange(18) // 3 % 2  # they mean nothing, so the search spends all that it may
    model = hlac.train(images, labels, task="classify", budget=budget)
    measured = cost.measure(model.data, map(to_frame, images))
    assert budget / 2 < measured <= budget
    assert model.verdict.instructions_per_pixel == pytest.approx(measured, rel=0.05)


def test_the_budget_holds_when_the_estimates_are_far_too_low(monkeypatch):
    estimate = cost.estimate
    monkeypatch.setattr(cost, "estimate", lambda *args: estimate(*args) / 3)
    images = shapes(12, 1, (96, 72))[0]
    model = hlac.train(images, np.arange(12) // 3 % 2, task="classify", budget=12)
    assert cost.measure(model.data, map(to_frame, images)) <= 12


@pytest.mark.parametrize("paper", [True, False])
@pytest.mark.parametrize("kind", ["characters", "large triangles"])
def test_the_integer_model_decides_as_the_floating_point_one(kind, paper):
    if kind == "characters":
        (images, labels), fresh = characters(3, 1), characters(12, 2)[0]
    else:  # labels that mean little put many pictures near a boundary
        large = [image.repeat(3, 0).repeat(3, 1) for image in triangles(112, 1)[0]]
        images, labels, fresh = large[:36], np.arange(36) // 3 % 4, large
    examples = make_examples(from_arrays(images, labels, task="classify"), {})
    fitted = (
        recogniser(examples)
        if paper
        else best_recogniser(examples, default_budget(examples), silent)
    )
    model = hlac.Model(encode(integer_design(fitted)))
    extractor = FeatureExtractor(fitted.design.planes, fitted.design.meters)
    counts = np.array([extractor.counts(to_frame(image)) for image in fresh])
    features = kernel_features(counts, bool(fitted.design.flags)).reshape(len(fresh), -1)
    nearest = fitted.discriminant.distances(features).argmin(axis=1)
    # Far from every class the integers saturate, and the frame is unfamiliar in any case.
    in_range = np.abs(fitted.discriminant.project(features)).max(axis=1) < (
        limits.MAX_COORDINATE / model.design.notes["deviation"]
    )
    assert in_range.mean() > 0.5
    kept = [image for image, fits in zip(fresh, in_range, strict=True) if fits]
    assert error(model, kept, np.array(fitted.design.names)[nearest[in_range]]) <= 0.005


@pytest.mark.parametrize("paper", [True, False])
def test_two_pictures_a_class_are_enough_to_train(paper):
    model = hlac.train(*shapes(6, 1), paper=paper)
    assert error(model, *shapes(6, 1)) == 0
    assert "only 2 images" in model.verdict.advice[0]


@pytest.mark.parametrize("paper", [True, False])
def test_copies_of_one_picture_a_class_have_no_spread_at_all(paper):
    images, labels = shapes(3, 1)
    assert error(hlac.train(images * 4, labels * 4, paper=paper), images, labels) == 0


def test_a_rare_class_is_not_swamped():
    pairs = enumerate(zip(*shapes(90, 4), strict=True))
    kept = [pair for index, pair in pairs if pair[1] != "square" or index < 9]
    model = hlac.train(*map(list, zip(*kept, strict=True)))
    assert error(model, shapes(90, 2)[0][1::3], ["square"] * 30) <= 0.2


@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (40, 1), (8, 8)])
def test_tiny_frames(shape):
    images = [np.full(shape, tone, np.uint8) for tone in (20, 200, 25, 210, 30, 220)]
    assert error(hlac.train(images, ["dark", "light"] * 3), images, ["dark", "light"] * 3) == 0


@pytest.mark.parametrize("paper", [True, False])
def test_dimensions_limits_the_axes(paper):
    assert len(hlac.train(*shapes(12, 1), paper=paper, dimensions=1).design.outputs) == 1


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ("aaaaaa", {}, "only one class, 'a'"),
        ("aaabbc", {}, "'c' has only one image"),
        ("aaabbb", {"dimensions": 0}, "whole number from 1"),
        ("aaabbb", {"budget": 0.1}, "the cheapest needs"),
    ],
)
def test_refusals_name_the_cause(labels, options, message):
    with pytest.raises(hlac.HlacError, match=message):
        hlac.train(shapes(6, 1)[0], list(labels), **options)


@pytest.mark.parametrize("paper", [True, False])
@pytest.mark.parametrize("image", [np.zeros((32, 32), np.uint8), shapes(3, 1)[0][0]])
def test_classes_that_look_the_same_are_refused(image, paper):
    with pytest.raises(hlac.HlacError, match="look the same"):
        hlac.train([image] * 6, list("aaabbb"), paper=paper)
