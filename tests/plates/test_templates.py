"""Template files, generalization and the reader's file."""

import struct

import numpy as np
import pytest
from scipy import ndimage

import hlac
from hlac.plates import build_model, default_model
from hlac.plates.generalization import PENS, generalize, thin
from hlac.plates.templates import parse_templates
from hlac_device.plate.memory import Memory
from hlac_spec import plate
from hlac_spec.envelope import seal
from hlac_spec.errors import HlacError
from support.plates import draw_plate

K = "K line 0,0 0,100 line 60,0 0,62 line 22,42 65,100\n"


def model_of(tmp_path, text, encoding="utf-8", digits=True):
    (tmp_path / "shapes.txt").write_bytes(text.encode(encoding))
    return build_model(tmp_path / "shapes.txt", digits)


def test_a_users_letter_is_read_beside_the_digits(tmp_path):
    model = model_of(tmp_path, K)
    assert [hlac.plate(draw_plate(f), model).figure for f in ("K", "4")] == ["K", "4"]
    assert hlac.plate(draw_plate("K"), model_of(tmp_path, K, digits=False)).figure == "K"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("\r\n# mine\r\n" + K.replace("\n", " # tall\r\n"), "utf-8-sig"),
        (K.replace(" ", "\t"), "utf-16"),
        ("K: LINE (0, 0) (0, 100); Line (60, 0) (0, 62); line (22, 42) (65, 100)", "ascii"),
        ("K line 10,-8 10,192 line 130,-8 10,116 line 54,76 140,192.0", "ascii"),
    ],
)
def test_other_ways_to_write_a_shape(tmp_path, text, encoding):
    assert model_of(tmp_path, text, encoding) == model_of(tmp_path, K)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# nothing", "holds no templates"),
        (K + "L 0,0 0,9", "line 2: expected a symbol"),
        ("L line 0,0 0", "two or more x,y points"),
        ("L line 0,0 nan,9", "'nan' is not a number"),
        ("L line 0,0 0,5,1,5", "decimal"),
        ("- line 0,0 9,0", "needs a height"),
        ("L line " + "0,0 1,9 " * 51, "at most 100 points"),
        (K * 60, "too many shapes"),
    ],
)
def test_mistakes_are_named(tmp_path, text, message):
    with pytest.raises(HlacError, match=message):
        model_of(tmp_path, text)


def test_growth_stops_before_close_strokes_merge():
    bar, ladder = parse_templates(
        "1 line 0,0 0,9\nE line 4,0 0,0 0,2 4,2 4,4 0,4 0,6 4,6 4,8 0,8", ""
    )
    assert len(generalize(bar)) == len(PENS)
    assert len(generalize(ladder)) < len(PENS)


def test_thinning_keeps_a_ring_whole_and_on_its_centre_line():
    radius = np.hypot(*np.mgrid[-15:16, -15:16])
    skeleton = thin((abs(radius - 10) < 4)[None])[0]
    assert abs(radius[skeleton] - 10).max() < 1.5
    assert ndimage.label(~skeleton)[1] == 2


def test_a_damaged_file_is_refused():
    model = default_model()
    for length in (*range(60), len(model) - 1):
        with pytest.raises(HlacError):
            Memory(model[:length])
    contents = model[10:-4]
    for bad in b"", contents[:-1], struct.pack("<H", 999) + contents[2:], bytes(len(contents)):
        with pytest.raises(HlacError, match="invalid"):
            Memory(seal(bad, plate.MAGIC, plate.VERSION))
