import numpy as np
import pytest

import hlac
from euler import EULER_WEIGHTS
from hlac_spec import formats
from hlac_spec.design import Design, Output, decode, encode
from hlac_spec.planes import plain_plane
from support.random_models import random_design

# Format version 1, as released: counts objects minus holes at level 100. It must always open.
VERSION_1 = bytes.fromhex(
    "484c4143010097000000000000000100010000004001f0000100010000000000000000004d0096001d000000"
    "01010000000000016400000000000000000000ff00001000000000000000000002004000c000c000c0000000"
    "0000000000000000000000000000000000000000000000004000000000000000400000000000000570617274"
    "730c007b22636f7374223a322e327d4615bbb5"
)


def test_a_version_1_file_opens_whole_and_counts():
    model = hlac.Model(VERSION_1)
    assert (model.design.names, model.design.notes) == (("parts",), {"cost": 2.2})
    assert model.design.planes == (plain_plane(100),)
    image = np.zeros((9, 20), np.uint8)
    image[1:4, 1:4] = image[4:8, 10:19] = 100
    assert model.predict(image).outputs == {"parts": 2}


@pytest.mark.parametrize("seed", range(20))
def test_decoding_loses_nothing(seed):
    design = random_design(np.random.default_rng(seed), formats.RGB888)
    decoded = decode(encode(design))
    assert list(decoded.planes) == design.planes
    assert list(decoded.guards) == design.guards
    assert encode(decoded) == encode(design)


@pytest.mark.parametrize(
    ("planes", "weight", "message"), [(65, 1, "plane count"), (1, 1 << 15, "does not fit")]
)
def test_a_design_past_the_limits_is_refused(planes, weight, message):
    output = Output([[weight * w for w in EULER_WEIGHTS]] * planes, [0] * planes, 0)
    with pytest.raises(hlac.HlacError, match=message):
        encode(Design(0, ["parts"], [plain_plane()] * planes, [output], 64))
