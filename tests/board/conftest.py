import pytest

from hlac.board import ports
from support.small_models import square_counter, squares
from support.virtual_boards import plugged_in, save_images


@pytest.fixture(autouse=True)
def no_other_boards(tmp_path, monkeypatch):
    """Boards that are really plugged in, or emulated by someone else, are never found."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.delenv("HLAC_PORT", raising=False)
    monkeypatch.setattr(ports, "comports", list)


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
