import pytest

from support.virtual_boards import hide_other_boards


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hide_other_boards(tmp_path, monkeypatch)
