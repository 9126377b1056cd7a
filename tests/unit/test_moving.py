"""Moving a source that changes, and file systems that lack a call."""

import errno
import os
import tempfile
from pathlib import Path

import pytest

from deskbrid import BackendError
from deskbrid.host.files import write_atomically
from deskbrid.host.filesystem import moving


def test_what_was_not_copied_is_not_removed(tmp_path, monkeypatch):
    (source := tmp_path / "box").mkdir()
    for name in ("still", "log"):
        (source / name).write_text("old")
    rename = moving.rename

    def rename_and_meddle(*names, **options):
        rename(*names, **options)
        (source / "log").write_text("old and new")
        (source / "late").write_text("new")

    monkeypatch.setattr(moving, "rename", rename_and_meddle)
    with tempfile.TemporaryDirectory(dir="/dev/shm") as other:
        with pytest.raises(BackendError, match="log has changed"):
            moving.move(str(source), f"{other}/box", overwrite=False)
        assert {each.name: each.read_text() for each in Path(other, "box").iterdir()} == {
            "still": "old",
            "log": "old",
        }
    assert sorted(os.listdir(source)) == ["late", "log"]


def test_nothing_is_replaced_where_there_are_no_hard_links(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EOPNOTSUPP, "Operation not supported")

    monkeypatch.setattr(os, "link", refuse)
    write_atomically(str(tmp_path / "a"), b"first", overwrite=False)
    with pytest.raises(FileExistsError):
        write_atomically(str(tmp_path / "a"), b"second", overwrite=False)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"first"]
