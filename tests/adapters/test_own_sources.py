"""The generic board's row source, and the virtual board's folder of frames."""

import json
from binascii import crc32

import pytest

from hlac.deploy.boards import get_board
from support.adapters import run_adapter

PIXELS = bytes(range(24))
SIZE = "WIDTH, HEIGHT = 4, 6\nPIXELS = bytes(range(24))\n"


def generic(folder, source, script):
    if source is not None:
        (folder / "row_source.py").write_text(source)
    return run_adapter(folder, "generic-x64", script)


@pytest.mark.parametrize(
    "rest",
    [
        "def rows(): yield PIXELS",
        "def rows(): return PIXELS[:4], b'', PIXELS[4:16], memoryview(PIXELS)[16:]",
        "STRIDE = 7\ndef rows():\n for at in 0, 8, 16:"
        " yield PIXELS[at:at+4] + b'...' + PIXELS[at+4:at+8]",
        "from array import array\ndef rows(): yield memoryview(array('b', PIXELS))",
    ],
)
def test_rows_come_in_any_pieces(tmp_path, rest):
    assert generic(tmp_path, SIZE + rest, "say(checksum(open_camera(None)))") == [crc32(PIXELS)]


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("yield PIXELS[:20]", "gave 5 of 6 rows"),
        ("yield PIXELS + PIXELS", "more than HEIGHT rows"),
        ("yield PIXELS[:23]", "23 bytes: not whole rows"),
        ("yield None", "gave no rows"),
        ("yield [0] * 24", "must yield bytes"),
        ("yield __import__('array').array('H', range(24))", "must yield bytes"),
        ("raise OSError(110)", "failed: OSError(110,)"),
    ],
)
def test_a_bad_frame_is_a_failed_capture(tmp_path, body, complaint):
    script = "say(attempt(checksum, open_camera(None)))"
    (message,) = generic(tmp_path, f"{SIZE}def rows(): {body}", script)
    assert message.startswith("CaptureError: row_source.rows() ")
    assert complaint in message


@pytest.mark.parametrize(
    ("source", "advice"),
    [
        (None, "no camera: copy a row_source.py to the board"),
        ("import my_driver", "cannot be imported: no module named 'my_driver'"),
        ("WIDTH = 4", "must set HEIGHT"),
        (SIZE, "must define rows()"),
        (SIZE + "rows = print; FORMAT = 'jpeg'", "FORMAT must be one of grey, mono"),
        (SIZE + "rows = print; STRIDE = 3", "STRIDE must be at least 4"),
    ],
)
def test_a_bad_source_says_what_to_do(tmp_path, source, advice):
    assert advice in generic(tmp_path, source, "say(attempt(open_camera, None))")[0]


def test_the_source_locks_itself_and_gets_its_settings_back(tmp_path):
    source = (
        SIZE
        + "rows = print\ndef lock(locked):\n print(locked and 1 or 0)\n return locked or {'t': 7}"
    )
    script = "say(open_camera(open_camera(None).settings).settings['locked'])"
    assert generic(tmp_path, source, script) == [0, 1, {"t": 7}]


def test_the_example_in_the_manifest_runs(tmp_path):
    source = "\n".join(line[4:] for line in get_board("generic-x64").setup.splitlines()[1:])
    assert generic(tmp_path, source, "say(checksum(open_camera(None)))") == [crc32(bytes(128 * 96))]


@pytest.mark.parametrize("rows", [0, 4])
def test_the_virtual_camera_plays_in_order_and_round_again(tmp_path, rows):
    (tmp_path / "camera.json").write_text(
        json.dumps({"size": [4, 6], "formats": ["grey"], "rows": rows})
    )
    (tmp_path / "grey").mkdir()
    for name, data in {"2": PIXELS[::-1], "0": PIXELS, "1": PIXELS[:-1]}.items():
        (tmp_path / "grey" / f"{name}.raw").write_bytes(data)
    script = """
        camera = open_camera(None)
        say(camera.continuous, *[attempt(checksum, camera) for _ in range(4)])
    """
    continuous, *frames = run_adapter(tmp_path, "virtual", script, HLAC_FRAMES=".")
    lost = "CaptureError: the camera gave no frame"
    assert frames == [crc32(PIXELS), lost, crc32(PIXELS[::-1]), crc32(PIXELS)]
    assert continuous == bool(rows)
