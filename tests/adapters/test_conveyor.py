"""Running totals over an endless stream of rows."""

import os
from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

import hlac
from hlac import native
from hlac.frames import to_frame
from hlac.targets.spec import SpecTarget
from hlac_device.conveyor import Conveyor
from hlac_spec import formats, limits
from hlac_spec.design import Output, encode
from hlac_spec.errors import HlacError
from hlac_spec.planes import plain_plane
from support import belts
from support.adapters import micropython

ENDLESS_ROWS = int(os.environ.get("HLAC_BELT_ROWS", 3_000_000))


def conveyor(design):
    return Conveyor(encode(design), design.max_width, kernel=native.kernel())


def feed(belt, rows):
    belt.feed(rows.ravel(), len(rows))


@pytest.mark.parametrize("seed", range(6))
def test_each_reading_is_the_oracles_for_the_rows_so_far(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    design, picture = belts.layered_design(rng, 80), belts.belt(rng, 80, 15)
    with monkeypatch.context() as patch:
        patch.setattr(limits, "MAX_PIXELS", 80 * (41 + seed))  # so that counts move out often
        belt = conveyor(design)
    done = 0
    for piece in belts.pieces(rng, picture):
        feed(belt, piece)
        done += len(piece)
        if done == len(picture) or (done and rng.random() < seed / 20):
            assert belt.raw() == SpecTarget().run(encode(design), to_frame(picture[:done]))["raw"]


def test_each_object_counts_once_at_every_possible_cut():
    picture = belts.belt(np.random.default_rng(0), 64, 5)
    belt = conveyor(belts.euler_design(64))
    for cut in range(belts.RUN_OUT, len(picture) - belts.RUN_OUT):
        belt.reset()
        feed(belt, picture[:cut])
        assert belt.totals() == {"part 0": ndimage.label(picture[:cut])[1]}
        feed(belt, picture[cut:])
        assert belt.totals() == {"part 0": 5}


def test_an_empty_belt_adds_exactly_nothing():
    rng = np.random.default_rng(1)
    belt = conveyor(belts.layered_design(rng, 80))
    feed(belt, belts.belt(rng, 80, 4))
    loaded = belt.raw()
    for _ in range(50):
        feed(belt, rng.integers(0, 8, (999, 80), np.uint8))
        assert belt.raw() == loaded != [0, 0]


def test_a_region_limits_only_the_columns():
    picture = belts.belt(np.random.default_rng(2), 64, 9)
    belt = conveyor(belts.euler_design(64, roi=(32, 3, 32, 10)))
    feed(belt, picture)
    assert belt.totals() == {"part 0": 4}


def test_an_endless_full_belt_does_not_overflow():
    """It is never read on the way. HLAC_BELT_ROWS=1000000000 runs the whole distance."""
    width, block = 1024, np.full((10_000, 128), 255, np.uint8)
    outputs = [Output([[1] + [0] * 24], [0], 0), Output([[32767] + [0] * 24], [10], 0)]
    belt = conveyor(belts.belt_design([plain_plane()], outputs, width, format=formats.MONO))
    for _ in range(ENDLESS_ROWS // len(block)):
        feed(belt, block)
    pixels = ENDLESS_ROWS * width
    assert pixels > 2**31
    assert belt.totals() == {"part 0": pixels, "part 1": pixels * 32767 << 10}


def test_micropython_counts_the_same_with_the_heap_locked(tmp_path):
    rng = np.random.default_rng(3)
    design, picture = belts.layered_design(rng, 80), belts.belt(rng, 80, 7)
    (tmp_path / "model").write_bytes(encode(design))
    (tmp_path / "rows").write_bytes(picture.tobytes())
    script = """if 1:
        import micropython
        from hlac_device.conveyor import Conveyor
        def main(belt, rows):
            for row in range(len(rows) // 80):
                micropython.heap_lock()
                belt.feed(rows, 1, 80 * row)
                micropython.heap_unlock()
                if row % 11 == 0:
                    belt.totals()
            print(belt.raw())
        main(Conveyor(open("model", "rb").read(), 80), open("rows", "rb").read())
    """
    wanted = SpecTarget().run(encode(design), to_frame(picture))["raw"]
    assert micropython(tmp_path, script).strip() == str(wanted)


def test_a_model_for_frames_is_refused():
    with pytest.raises(HlacError, match="train one with --conveyor"):
        conveyor(replace(belts.euler_design(64), flags=0))


def test_a_trained_model_totals_a_long_belt_and_ignores_an_empty_one():
    rng = np.random.default_rng(4)

    def seen(picture):
        return np.clip(rng.normal(40 + 0.7 * picture, 5), 0, 255).astype(np.uint8)

    counts = [0, *rng.integers(1, 9, 23)]
    pictures = [seen(belts.belt(rng, 64, count)[belts.RUN_OUT - 8 :][:112]) for count in counts]
    model = hlac.train(pictures, counts, names=["discs"], conveyor=True)
    belt = Conveyor(model.data, 64, kernel=native.kernel())
    feed(belt, seen(belts.belt(rng, 64, 500)))
    total = belt.totals()
    assert total["discs"] == pytest.approx(500, rel=0.02)
    feed(belt, seen(np.zeros((50_000, 64))))
    assert belt.totals() == total
