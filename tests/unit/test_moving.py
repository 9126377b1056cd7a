"""A move between file systems, while the source changes."""

import os
import tempfile
from pathlib import Path

import pytest

from deskbrid import BackendError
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
