"""The trash of a file system other than the home folder's, and the guard for mount points."""

import os
from pathlib import Path

import pytest

from deskbrid import InvalidParams, NotSupported
from deskbrid.host.filesystem import moving, trash

UID = os.getuid()


@pytest.fixture
def victim(tmp_path):
    (tmp_path / "photos").mkdir()
    (tmp_path / "photos/a b").write_text("kept")
    return tmp_path / "photos/a b"


@pytest.mark.parametrize(
    ("shared_mode", "used"),
    [(None, f".Trash-{UID}"), (0o777, f".Trash-{UID}"), (0o1777, f".Trash/{UID}")],
)
def test_a_shared_trash_is_used_only_if_it_is_sticky(tmp_path, victim, shared_mode, used):
    if shared_mode:
        (tmp_path / ".Trash").mkdir()
        (tmp_path / ".Trash").chmod(shared_mode)
    now = Path(trash.discard_on_volume(str(victim), str(tmp_path)))
    assert (now, now.read_text()) == (tmp_path / used / "files/a b", "kept")
    assert "\nPath=photos/a%20b\n" in (tmp_path / used / "info/a b.trashinfo").read_text()


def test_a_trash_that_is_a_symlink_is_not_trusted(tmp_path, victim):
    (tmp_path / f".Trash-{UID}").symlink_to(victim.parent)
    with pytest.raises(NotSupported, match="permanent"):
        trash.discard_on_volume(str(victim), str(tmp_path))
    assert os.listdir(victim.parent) == [victim.name]


def test_a_folder_with_a_mount_below_it_is_vital():
    with pytest.raises(InvalidParams, match="mounted on /proc"):
        moving.refuse_if_vital("/proc")
