"""Locators trained through `hlac.train`, on generated scenes whose objects are known."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import hlac
from hlac import scenes
from hlac.frames import to_frame
from hlac.targets import open_target
from hlac.training import tuning

SIZE = 112, 80


@cache
def trays(count, seed, **options):
    made = scenes.trays(count, seed, **{"size": SIZE, "most": 8, **options})
    counts = np.array([list(scene.counts.values()) for scene in made])
    return [scene.image for scene in made], counts, [scene.dots for scene in made]


@cache
def model_from(labels):
    images, counts, dots = trays(24, 0)
    given = {"dots": dots, "totals": None, "some dots": dots[:6] + [None] * 18}[labels]
    return hlac.train(images, counts, dots=given, method="locate")


def share_found(model, images, dots, within=4):
    """F1: a dot is found if an object of its kind lies near it."""
    found = marked = listed = 0
    for image, own in zip(images, dots, strict=True):
        objects = model.predict(image).objects
        for kind, name in enumerate(model.design.names):
            places = [(each["x"], each["y"]) for each in objects if each["name"] == name]
            wanted = own[own[:, 2] == kind, :2]
            if places and len(wanted):
                found += (cdist(wanted, places).min(axis=1) <= within).sum()
        marked, listed = marked + len(own), listed + len(objects)
    return 2 * found / (marked + listed)


def discs(seed, count, radius, chain=1):
    """Dark discs in a frame 16 radii wide, in rows of `chain` that touch; and their centres."""
    rng, side = np.random.default_rng(seed), 16 * radius
    y, x = np.mgrid[:side, :side]
    places = []
    for slot in rng.permutation(4)[:count]:
        centre = (np.array(divmod(slot, 2)) * 8 + rng.uniform(3.5, 4.5, 2)) * radius
        angle = rng.uniform(0, np.pi)
        step = 1.95 * radius * np.array([np.cos(angle), np.sin(angle)])
        places += [centre + (k - (chain - 1) / 2) * step for k in range(chain)]
    inside = np.zeros((side, side), bool)
    for cx, cy in places:
        inside |= np.hypot(x - cx, y - cy) < radius
    return rng.normal(190 - 120 * inside, 3).astype(np.uint8), np.array(places)


@pytest.mark.parametrize("labels", ["dots", "totals", "some dots"])
def test_objects_are_found_where_they_lie(labels):
    images, counts, dots = trays(40, 1)
    model = model_from(labels)
    assert share_found(model, images, dots) > 0.97
    errors = np.abs([model.predict(image).raw for image in images] - counts)
    assert errors.mean() == pytest.approx(model.verdict.expected_error[0], abs=0.25)


@pytest.mark.parametrize("with_dots", [True, False])
def test_two_kinds_are_told_apart(with_dots):
    options = {"kinds": ("seeds", "beads"), "colour": True, "most": 5}
    images, counts, dots = trays(24, 0, **options)
    dots = dots if with_dots else None
    model = hlac.train(images, counts, dots=dots, method="locate", format="rgb565le")
    images, _, dots = trays(30, 1, **options)
    assert share_found(model, images, dots) > 0.95
    assert len(model.data) <= 4096


def test_an_empty_tray_has_no_objects():
    rng, tone = np.random.default_rng(0), np.median(trays(24, 0)[0])
    for noise in 0, 2, 4:
        empty = rng.normal(tone, noise, SIZE[::-1]).astype(np.uint8)
        assert model_from("totals").predict(empty).objects == []


def test_made_up_bars_teach_that_the_walls_of_a_tray_are_no_objects(monkeypatch):
    walled = np.array(trays(40, 1)[0][0])
    walled[:] = np.median(walled)
    walled[8:14, 8:-8] = walled[-14:-8, 8:-8] = walled[8:-8, 8:14] = walled[8:-8, -14:-8] = 190
    with_bars = model_from("dots")
    monkeypatch.setattr(tuning, "CLUTTERED_SHARE", 0)
    without_bars = model_from.__wrapped__("dots")
    false_objects = [len(model.predict(walled).objects) for model in (with_bars, without_bars)]
    assert 3 * false_objects[0] < false_objects[1]


def test_objects_are_found_under_a_light_that_was_seen_only_on_an_empty_tray():
    lamp, daylight = np.array([1, 0.7, 0.35]), np.array([0.6, 0.7, 0.9])

    def lit(image, light):
        return (image[..., np.newaxis] * light).astype(np.uint8)

    made = [discs(seed, 1 + seed % 4, 5) for seed in range(24)]
    images = [lit(image, lamp) for image, _ in made[:16]] + [lit(discs(0, 0, 5)[0], daylight)]
    dots = [places for _, places in made[:16]] + [np.empty((0, 2))]
    model = hlac.train(images, [len(own) for own in dots], dots=dots, method="locate")
    for image, places in made[16:]:
        assert len(model.predict(lit(image, daylight)).objects) == len(places)


def test_large_objects_get_large_cells_and_are_counted_when_they_touch_though_none_did():
    images, dots = zip(*(discs(seed, 1 + seed % 4, 16) for seed in range(12)), strict=True)
    model = hlac.train(images, [len(own) for own in dots], method="locate")
    assert model.design.locator.cell > model_from("totals").design.locator.cell
    chains = [discs(seed, 3, 16, chain=2)[0] for seed in range(20, 30)]
    assert np.mean([model.predict(image).raw[0] for image in chains]) == pytest.approx(6, abs=0.5)


def test_a_locator_is_small_and_reads_alike_on_a_core():
    model, frame = model_from("dots"), to_frame(trays(40, 1)[0][3])
    assert len(model.data) <= 4096
    with open_target("spec") as spec, open_target("cortex-m0") as core:
        assert core.run(model.data, frame) == spec.run(model.data, frame)


def test_the_same_pictures_give_the_same_bytes_with_any_threads(monkeypatch):
    expected = model_from("totals").data
    monkeypatch.setattr("concurrent.futures.ThreadPoolExecutor", lambda _: ThreadPoolExecutor(5))
    assert hlac.train(*trays(24, 0)[:2], method="locate").data == expected


def test_a_tight_budget_holds_on_an_emulated_core():
    images, counts, dots = trays(24, 0)
    budget = 0.6 * model_from("dots").verdict.instructions_per_pixel
    model = hlac.train(images, counts, dots=dots, method="locate", budget=budget)
    with open_target("cortex-m4") as core:
        reports = [core.run(model.data, to_frame(i), count_instructions=True) for i in images]
    assert np.mean([report["instructions"] for report in reports]) <= budget * images[0].size


def test_by_default_separate_objects_are_located():
    verdict = hlac.train(*trays(24, 0)[:2]).verdict
    assert verdict.method == "locate"
    assert "held out" in verdict.reason


def test_by_default_a_count_that_only_area_shows_is_summed():
    """Each picture has one bar, as long as its count."""
    counts = np.arange(20) % 10 + 1
    images = np.full((20, 48, 112), 40, np.uint8)
    for image, count in zip(images, counts, strict=True):
        image[20:30, 4 : 4 + 10 * count] = 200
    model = hlac.train(images, counts)
    assert (model.verdict.method, model.predict(images[0]).objects) == ("sum", None)
    assert "locator" in model.verdict.reason


def test_with_no_room_for_a_locator_the_sum_says_so():
    verdict = hlac.train(*trays(24, 0)[:2], budget=5).verdict
    assert (verdict.method, "budget" in verdict.reason) == ("sum", True)


@pytest.mark.parametrize(
    ("targets", "options", "message"),
    [
        ([1, 2, 3, 4], {"budget": 2}, "no locator fits the budget"),
        ([1, 2, 3, 4], {"roi": (0, 0, 60, 9)}, "at least 16 pixels"),
        ([1, 2, 3, 4], {"conveyor": True}, "needs whole frames"),
        ([1, 2, 3, 4], {"paper": True}, "does not locate"),
        ([0, 0, 0, 0], {}, "no picture has an object"),
        ([900, 800, 700, 600], {}, "too close together"),
        (np.ones((4, 33), int), {}, "at most 32 kinds"),
        (list("aabb"), {}, "the task is to classify"),
    ],
)
def test_a_locator_that_cannot_be_is_refused_with_the_cause(targets, options, message):
    with pytest.raises(hlac.HlacError, match=message):
        hlac.train(trays(4, 0)[0], targets, method="locate", **options)


def test_an_unknown_method_is_refused():
    with pytest.raises(hlac.HlacError, match="sum or locate, not 'peaks'"):
        hlac.train(*trays(4, 0)[:2], method="peaks")


@pytest.mark.parametrize("dots", [None, [[(8, 8)]] * 4])
def test_blank_pictures_train_and_say_what_is_wrong(dots):
    blank = [np.full((40, 40), 50, np.uint8)] * 4
    assert "same count" in hlac.train(blank, [1] * 4, dots=dots).verdict.advice[0]
