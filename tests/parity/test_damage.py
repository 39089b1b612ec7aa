"""A damaged model or an unfit frame is refused, or else read safely and by the definition."""

import struct
from contextlib import closing
from functools import cache

import numpy as np
import pytest

from hlac.targets import CORES, EMULATED
from hlac_spec import model as model_file
from hlac_spec.design import encode
from hlac_spec.envelope import ENVELOPE, seal
from hlac_spec.errors import HlacError
from support.locators import locator_with_objects, textured_frame
from support.parity import Case, Kernel, Viper, laid_out, opened, oracle, viper_source
from support.random_models import between, pick, random_design, random_frame, random_zoned_design
from support.viper32 import Viper32
from support.watched_core import WatchedCore

_RNG = np.random.default_rng(14)
MODEL, FRAME = encode(random_design(_RNG, 0, max_width=40)), random_frame(_RNG, 0, 40, 6)


def contents_of(model):
    return model[struct.calcsize(ENVELOPE) : -4]


@pytest.mark.parametrize("name", EMULATED)
def test_every_target_names_the_cause_and_goes_on(name):
    newer = seal(contents_of(MODEL), model_file.MAGIC, model_file.VERSION + 1)
    corrupted = MODEL[:60] + bytes([MODEL[60] ^ 4]) + MODEL[61:]
    refusals = [
        (MODEL[:-1], FRAME, "truncated"),
        (MODEL[:7], FRAME, "truncated"),
        (corrupted, FRAME, "corrupted"),
        (newer, FRAME, "upgrade hlac"),
        (MODEL, random_frame(_RNG, 0, 41, 6), "41 pixels wide, but the model allows 40"),
    ]
    with opened(name) as target:
        for _ in "ab":  # before and after the target has read a frame
            for model, frame, message in refusals:
                with pytest.raises(HlacError, match=message):
                    target.run(model, frame)
            assert target.run(MODEL, FRAME) == oracle(MODEL, FRAME)


def test_micropython_refuses_every_truncation_and_a_flip_in_every_byte():
    flips = [MODEL[:k] + bytes([MODEL[k] ^ 1 << k % 8]) + MODEL[k + 1 :] for k in range(len(MODEL))]
    with closing(Viper()) as device:
        for model in [MODEL[:size] for size in range(len(MODEL))] + flips:
            with pytest.raises(HlacError, match=r"not an hlac model|truncated|corrupted|upgrade"):
                device.play(Case(model, *laid_out(FRAME), [("read", 6, 0)], []))


def damaged(rng, model):
    """A few bytes changed, mostly among the planes and meters, under a fresh checksum."""
    contents = bytearray(contents_of(model))
    file = model_file.ModelFile(model)
    before_weights = min(len(contents), file.head_at + (40 if file.locates else -10))
    reach = pick(rng, (before_weights,) * 3 + (len(contents),))
    for _ in range(between(rng, 1, 3)):
        at = between(rng, 0, reach - 1)
        near = contents[at] ^ 1 << between(rng, 0, 7), contents[at] + 1, contents[at] - 1
        contents[at] = pick(rng, (*near, 0, 127, 128, 255)) & 255
    return seal(bytes(contents), model_file.MAGIC, file.version)


def sound_models(rng):
    """Each with a frame that it reads."""
    for fmt in [*range(6)] * 60:
        design = random_design(rng, fmt, roi=pick(rng, (None, (1, 1, 17, 4))))
        yield encode(design), random_frame(rng, fmt, between(rng, 18, 40), 9)
    for fmt in [*range(6)] * 2:
        frame = textured_frame(rng, fmt, 38, 21)
        yield from [(encode(locator_with_objects(rng, frame, 4)), frame)] * 15
        yield from [(encode(random_zoned_design(rng, fmt, 38, 21, 3)), frame)] * 5


@cache
def damaged_cases():
    """Those that the oracle reads, and those that it refuses."""
    rng, read, refused = np.random.default_rng(15), [], []
    for sound, frame in sound_models(rng):
        model = damaged(rng, sound)
        case = Case(model, *laid_out(frame, between(rng, 0, 3)), [], [])
        case.calls.append(("read", frame.height, len(case.pixels) - frame.rows.size))
        try:
            read.append(case._replace(expected=[oracle(model, frame)]))
        except HlacError:
            refused.append(case)
    assert min(len(read), len(refused)) > 100
    return read, refused


def test_damage_under_a_repaired_checksum_is_refused_or_read_exactly(kernel):
    read, refused = damaged_cases()
    kernel.check(read)
    for case in refused:
        with pytest.raises(HlacError, match=r"^the (model|frame) "):
            kernel.play(case)


@pytest.mark.parametrize("name", [*CORES, "viper"])
def test_damage_under_a_repaired_checksum_causes_no_stray_access(name):
    run = Viper32(viper_source()) if name == "viper" else WatchedCore(name)
    Kernel(run).check(damaged_cases()[0][[*CORES, "viper"].index(name) :: 6])
