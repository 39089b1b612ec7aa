"""Measurers trained through `hlac.train`, against what the pictures are known to hold."""

from functools import cache

import numpy as np
import pytest
from skimage.measure import perimeter

import hlac
from hlac import scenes
from hlac.engine import cost
from hlac.frames import to_frame
from hlac.targets import open_target
from paper_images import INK, blobs


@cache
def trays(number, seed):
    made = scenes.trays(number, seed)
    return [scene.image for scene in made], np.array([scene.area for scene in made])


def readings(model, images):
    return np.array([list(model.predict(image).outputs.values()) for image in images])


@pytest.mark.parametrize("paper", [True, False])
def test_area_is_exact_beside_a_perimeter(paper):
    def measured(count, seed):
        images = blobs.objects(count, seed)[0]
        return images, np.array([[(i == INK).sum(), perimeter(i == INK)] for i in images])

    model = hlac.train(*measured(40, 1), task="measure", paper=paper)
    images, truth = measured(15, 2)
    assert (readings(model, images)[:, 0] == truth[:, 0]).all()
    np.testing.assert_allclose(readings(model, images)[:, 1], truth[:, 1], rtol=0.01)


@pytest.mark.parametrize(("level", "dark"), [(128, False), (97, True)])
def test_the_area_on_one_side_of_a_level_is_exact_in_noisy_pictures(level, dark):
    def areas(images):
        return np.array([[((image >= level) != dark).sum()] for image in images])

    images, fresh = trays(12, 1)[0], trays(30, 2)[0]
    model = hlac.train(images, areas(images) * [1, 0.0137], task="measure")
    assert (readings(model, fresh)[:, :1] == areas(fresh)).all()
    np.testing.assert_allclose(readings(model, fresh)[:, 1:], 0.0137 * areas(fresh), rtol=4e-5)
    assert model.verdict.expected_error[0] == 0


def test_outputs_may_be_tiny_huge_negative_or_offset():
    def outputs(area):
        return np.column_stack([area * 1e-12, area * 1e6, 5 - area / 100, 500 + area / 100])

    (images, area), (fresh, fresh_area) = trays(30, 1), trays(30, 2)
    model = hlac.train(images, outputs(area), task="measure")
    truth = outputs(fresh_area)
    errors = np.abs(readings(model, fresh) - truth).mean(axis=0)
    assert (errors < 0.02 * truth.std(axis=0)).all()
    assert (np.abs(np.log(errors / model.verdict.expected_error)) < np.log(3)).all()
    with open_target("host") as host, open_target("spec") as spec:
        assert host.run(model.data, to_frame(fresh[0])) == spec.run(model.data, to_frame(fresh[0]))


def test_the_budget_holds_with_an_exact_area_and_a_searched_output():
    images, area = trays(30, 1)
    truth = np.column_stack([[(image >= 128).sum() for image in images], area])
    model = hlac.train(images, truth, task="measure", budget=10)
    assert model.verdict.expected_error[0] == 0
    assert cost.measure(model.data, map(to_frame, images)) <= 10


def test_advice_names_the_outputs_that_cannot_be_learned():
    images, area = trays(30, 1)
    columns = {"area": area, "luck": np.random.default_rng(0).random(30), "fixed": [0.1] * 30}
    advice = " ".join(hlac.train(images, columns, task="measure").verdict.advice)
    assert "For luck" in advice
    assert "same fixed" in advice
    assert "For area" not in advice


def test_small_frames_get_a_budget_that_a_model_fits():
    made = scenes.shapes(40, 1, (20, 20))
    model = hlac.train([s.image for s in made], [s.area for s in made], task="measure")
    assert model.verdict.expected_error[0] < 0.2 * model.verdict.baseline_error[0]
