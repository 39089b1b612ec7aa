"""What the counts must be, whatever the oracle says."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import ndimage

from euler import EULER_WEIGHTS
from hlac.frames import to_frame
from hlac_spec import model
from hlac_spec.design import Design, Output, encode
from hlac_spec.planes import plain_plane
from support.parity import Case, laid_out

SHAPES = arrays(bool, st.tuples(st.integers(1, 12), st.integers(1, 40)), fill=st.nothing())
GAPS = st.tuples(st.integers(0, 9), st.integers(0, 70))
PLANES = [plain_plane(), plain_plane()._replace(erode=1), plain_plane()._replace(displacement=3)]
EULER = Output([EULER_WEIGHTS, [0] * 25, [0] * 25], [0] * 3, 0)
MODEL = encode(Design(model.COUNT, ["euler"], PLANES, [EULER], 256))
few = settings(max_examples=25)


def read(kernel, image):
    return kernel.play(Case(MODEL, *laid_out(to_frame(image)), [("read", len(image), 0)], []))[0]


@few
@given(shape=SHAPES, before=GAPS, after=GAPS)
def test_moving_a_shape_changes_nothing_right_up_to_the_edge(kernel, shape, before, after):
    assert read(kernel, np.pad(shape, list(zip(before, after, strict=True)))) == read(kernel, shape)


@few
@given(first=SHAPES, second=SHAPES, gap=st.integers(3, 40))
def test_the_counts_of_separate_shapes_add(kernel, first, second, gap):
    both = np.zeros((12, first.shape[1] + gap + second.shape[1]), bool)
    both[: len(first), : first.shape[1]] = first
    both[-len(second) :, -second.shape[1] :] = second
    parts = np.add(read(kernel, first)["features"], read(kernel, second)["features"])
    assert read(kernel, both)["features"] == parts.tolist()


@few
@given(shape=SHAPES)
def test_the_euler_weights_give_objects_minus_holes(kernel, shape):
    joined = [[0, 1, 1], [1, 1, 1], [1, 1, 0]]
    holes = ndimage.label(~np.pad(shape, 1), joined)[1] - 1
    assert read(kernel, shape)["raw"] == [ndimage.label(shape, joined)[1] - holes]
