"""What the reader reads, and what it refuses."""

import numpy as np
import pytest

import hlac
from hlac.frames import to_frame
from hlac.plates import default_model
from hlac.targets import open_target
from hlac_spec import formats
from plate_conditions import CONDITIONS
from support.plates import PALETTES, draw_plate


@pytest.mark.parametrize("palette", PALETTES)
def test_every_digit_and_some_pairs(palette):
    figures = [*"0123456789", "12", "29", "45", "57", "74", "86", "30"]
    read = [hlac.plate(draw_plate(f, palette, seed)).figure for seed, f in enumerate(figures)]
    assert read == figures


@pytest.mark.parametrize("condition", CONDITIONS)
def test_as_a_camera_sees_it(condition):
    rng = np.random.default_rng(1)
    for figure, palette in zip(["6", "73", "42", "5"], PALETTES, strict=True):
        assert hlac.plate(CONDITIONS[condition](draw_plate(figure, palette), rng)).figure == figure


@pytest.mark.parametrize("fmt", range(len(formats.NAMES)))
def test_only_colour_formats_give_a_figure(fmt):
    with open_target("host") as target:
        report = target.run(default_model(), to_frame(draw_plate("26", size=255), fmt))
    assert report["figure"] == ("26" if formats.has_colour(fmt) else None)


def test_black_paper():
    assert hlac.plate(draw_plate("8", paper="black")).figure == "8"


def test_the_plate_is_placed_in_the_pixels_of_a_large_picture():
    photo = np.full((1500, 2000, 3), 200, np.uint8)
    photo[600:1400, 100:900] = draw_plate("9", size=800)
    result = hlac.plate(photo)
    assert result.figure == "9"
    assert result.plate == pytest.approx([120, 620, 760, 760], abs=35)


@pytest.mark.parametrize("shown", ["8", ""])
def test_a_faint_second_figure_is_an_interpretation_only(shown):
    stripes = np.sin(np.add.outer(np.arange(200), np.arange(200)) / 9) > 0
    result = hlac.plate(draw_plate(shown or stripes, hidden="2"))
    assert result.figure == (shown or None)
    assert "2" in [each["reading"] for each in result.interpretations if each["legible"]]


def _winding_path():
    y, x = np.mgrid[-100:100, -100:100]
    return abs(y - 45 * np.sin(x / 18)) < 14


@pytest.mark.parametrize("figure", ["", "305", "128", "K", _winding_path()], ids=range(5))
def test_plates_without_a_number_of_one_or_two_digits(figure):
    assert hlac.plate(draw_plate(figure)).figure is None


def test_pictures_that_are_no_colour_plates():
    rng = np.random.default_rng(0)
    grey = draw_plate("5", "pink on black")[..., 0]
    sepia = (grey[..., None] * [1, 0.85, 0.6]).astype(np.uint8)
    pictures = [grey, np.dstack([grey] * 3), sepia, np.full((99, 99, 3), (200, 30, 30), np.uint8)]
    washer = np.full((240, 240, 3), (170, 120, 60)) + rng.normal(0, 5, (240, 240, 1))
    y, x = np.mgrid[-120:120, -120:120]
    washer[abs(np.hypot(1.4 * x, y) - 60) < 14] *= 0.5, 0.8, 1.7
    pictures.append(washer.astype(np.uint8))
    for shape in (1, 1), (2, 300), (300, 3), (40, 40), (240, 320):
        pictures.append(rng.integers(0, 256, (*shape, 3), np.uint8))
    assert [hlac.plate(picture).figure for picture in pictures] == [None] * len(pictures)
