import pytest

from support.small_models import square_counter, squares
from support.virtual_boards import hide_other_boards, plugged_in, save_images


@pytest.fixture(autouse=True)
def no_other_boards(tmp_path, monkeypatch):
    hide_other_boards(tmp_path, monkeypatch)


@pytest.fixture
def pictures(tmp_path):
    """Picture n shows n + 1 squares."""
    return save_images(tmp_path / "pictures", map(squares, range(1, 9)))


@pytest.fixture
def port(pictures):
    with plugged_in(pictures) as port:
        yield port


@pytest.fixture
def model_file(tmp_path):
    def save(*arguments, **changes):
        path = tmp_path / "model.hlac"
        path.write_bytes(square_counter(*arguments, **changes))
        return path

    return save
