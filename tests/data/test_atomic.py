import itertools
import os

import pytest

from hlac.atomic import MANIFEST, write_file, write_folder
from hlac_spec.errors import HlacError

OLD = {"main.py": b"old", "lib/kept.mpy": b"same", "lib/stale.mpy": b"stale"}
NEW = {"main.py": b"new", "lib/kept.mpy": b"same", "extra/added.mpy": b"added"}


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and path.name != MANIFEST]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def fail_once(patch, step, error):
    """Make the `step`th call that commits something to the disk raise `error`."""
    calls = itertools.count()
    for name in ("fsync", "replace", "rename"):

        def call(*args, real=getattr(os, name)):  # noqa: B008
            if next(calls) == step:
                raise error
            return real(*args)

        patch.setattr(os, name, call)


def test_a_file_keeps_its_link_and_permissions(tmp_path):
    write_file(tmp_path / "models/a", b"old")
    (tmp_path / "models/a").chmod(0o600)
    (tmp_path / "link").symlink_to(tmp_path / "models/a")
    write_file(tmp_path / "link", b"new")
    assert contents(tmp_path) == {"link": b"new", "models/a": b"new"}
    assert (tmp_path / "models/a").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("step", [0, 1])
def test_a_full_disk_leaves_the_old_file(tmp_path, monkeypatch, step):
    write_file(tmp_path / "a", b"old")
    fail_once(monkeypatch, step, OSError(28, "No space left on device"))
    with pytest.raises(HlacError, match=r"cannot write .*a: No space left"):
        write_file(tmp_path / "a", b"new")
    assert contents(tmp_path) == {"a": b"old"}


def test_a_file_and_a_folder_do_not_replace_each_other(tmp_path):
    write_folder(tmp_path / "out", OLD)
    with pytest.raises(HlacError, match="cannot write"):
        write_file(tmp_path / "out", b"new")
    with pytest.raises(HlacError, match="cannot write"):
        write_folder(tmp_path / "out/main.py", NEW)
    assert contents(tmp_path / "out") == OLD


@pytest.mark.parametrize("before", [{}, OLD], ids=["first", "again"])
def test_an_export_interrupted_at_any_step_changes_nothing(tmp_path, before):
    if before:
        write_folder(tmp_path / "out", before)
    for step in itertools.count():
        with pytest.MonkeyPatch.context() as patch:
            fail_once(patch, step, KeyboardInterrupt())
            try:
                write_folder(tmp_path / "out", NEW)
            except KeyboardInterrupt:
                assert contents(tmp_path) == {f"out/{name}": data for name, data in before.items()}
            else:
                break
    assert step > len(NEW)
    assert contents(tmp_path / "out") == NEW


def test_the_users_files_are_never_removed(tmp_path):
    write_folder(tmp_path, OLD)
    own = {"notes.txt": b"mine", "lib/stale.mpy": b"edited"}
    for name, data in own.items():
        (tmp_path / name).write_bytes(data)
    write_folder(tmp_path, NEW)
    assert contents(tmp_path) == NEW | own


@pytest.mark.parametrize("exported", [False, True])
def test_the_users_files_are_never_overwritten(tmp_path, exported):
    if exported:
        write_folder(tmp_path, OLD)
    (tmp_path / "main.py").write_bytes(b"mine")
    before = contents(tmp_path)
    with pytest.raises(HlacError, match=r"holds main\.py, which hlac did not write"):
        write_folder(tmp_path, NEW)
    assert contents(tmp_path) == before
