"""How the runtime answers a caller who gets the protocol wrong. Its results are in tests/parity."""

import numpy as np
import pytest

from euler import EULER_WEIGHTS
from hlac import native
from hlac_device.plan import Plan
from hlac_device.scanner import Scanner
from hlac_spec import formats
from hlac_spec.design import Design, Output, encode
from hlac_spec.errors import HlacError
from hlac_spec.planes import LUMA, MEDIAN, RANKS, Channel, Level, Meter, plain_plane

ROWS = np.pad(np.full((2, 3), 200, np.uint8), ((1, 1), (2, 3))).tobytes()  # 8 wide, 4 high
FOLLOWING = {
    "planes": [plain_plane()._replace(level=Level(40, ((MEDIAN, 256),), MEDIAN, 0))],
    "meters": [Meter(LUMA, 1, 4, RANKS)],
}


def scanner(fmt=None, stride=0, **changes):
    fields = {"planes": [plain_plane()], "outputs": [Output([EULER_WEIGHTS], [0], 0)], **changes}
    data = encode(Design(task=0, names=["parts"], max_width=8, **fields))
    return Scanner(data, 8, 0, fmt, stride, native.kernel())


@pytest.mark.parametrize(("rows", "offset"), [(5, 0), (4, 1), (1, -1)])
def test_rows_outside_the_buffer_are_refused(rows, offset):
    with pytest.raises(HlacError, match="too short"):
        scanner().read(ROWS, rows, offset)


def test_a_stride_shorter_than_a_row_is_refused():
    with pytest.raises(HlacError, match="stride"):
        scanner(stride=7)


def test_scanning_without_measuring_gives_no_count():
    reader = scanner(**FOLLOWING)
    reader.scan(ROWS, 4)
    with pytest.raises(HlacError, match="measure"):
        reader.finish()


def test_a_finished_frame_takes_no_more_rows():
    reader = scanner()
    reader.scan(ROWS, 4)
    assert reader.finish().outputs == {"parts": 1}
    with pytest.raises(HlacError, match="begin"):
        reader.scan(ROWS, 4)


def test_only_the_first_live_frame_has_no_result():
    reader, results = scanner(**FOLLOWING), []
    for _ in range(2):
        reader.begin()
        reader.feed(ROWS, 4)
        results.append(reader.finish())
    assert results[0] is None
    assert results[1].outputs == {"parts": 1}


def test_a_frame_that_ends_inside_the_region_is_refused():
    with pytest.raises(HlacError, match="region"):
        scanner(roi=(0, 2, 8, 3)).read(ROWS, 4)


def test_a_colour_model_refuses_grey_frames():
    red = plain_plane()._replace(channel=Channel(256, 0, 0, 0))
    with pytest.raises(HlacError, match="colour"):
        scanner(formats.GREY, planes=[red], format=formats.RGB888)


def test_planes_share_their_common_stages():
    first = plain_plane(140)._replace(shrink=2, radius=8)
    alone = Plan([first], (), formats.GREY, 320).size
    both = Plan([first, first._replace(erode=1)], (), formats.GREY, 320).size
    assert both - alone < alone / 10
