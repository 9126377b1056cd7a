"""What the daemon keeps: files, layout profiles, screenshots, the history, held keys."""

import errno
import json
import os
from unittest.mock import Mock

import pytest

from deskbrid import BackendError, InvalidParams, NotFound, PermissionDenied, locations
from deskbrid.control import profiles
from deskbrid.control.events import EventHub
from deskbrid.control.gestures import Gestures
from deskbrid.control.history import ClipboardHistory
from deskbrid.host.files import write_atomically
from deskbrid.vision.screenshots import Screenshots
from tests.rigs.poll import becomes

# As the first release writes it. Every later one must read it.
VERSION_1 = {
    "version": 1,
    "name": "work",
    "saved_at": 1798900000.5,
    "windows": [
        {
            "app_id": "XTerm",
            "title": "żółw",
            "workspace_id": None,
            "geometry": {"x": -5, "y": 0, "width": 300, "height": 200},
            "is_minimized": False,
            "is_maximized": True,
            "is_fullscreen": False,
        }
    ],
}


@pytest.fixture
def layouts(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    (folder := tmp_path / "deskbrid/layouts").mkdir(parents=True)
    return folder


def test_format_version_1_opens_whole(layouts):
    (layouts / "work.json").write_text(json.dumps(VERSION_1), encoding="utf-8-sig")
    assert profiles.load("work") == VERSION_1


@pytest.mark.parametrize("name", ["../escape", "a/b", "a%2Fb", ".", "-rf", "Büro 🏠", "x.json"])
def test_any_name_stays_in_the_folder(layouts, name):
    profiles.save({**VERSION_1, "name": name}, overwrite=False)
    assert (profiles.names(), len(list(layouts.iterdir()))) == ([name], 1)
    with pytest.raises(InvalidParams, match="overwrite"):
        profiles.save({**VERSION_1, "name": name, "windows": []}, overwrite=False)
    assert profiles.load(name) == {**VERSION_1, "name": name}
    profiles.delete(name)
    with pytest.raises(NotFound):
        profiles.load(name)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json.dumps({**VERSION_1, "version": 2}), "Upgrade"),
        (json.dumps(VERSION_1)[:-20], "damaged"),
        (json.dumps(VERSION_1).replace('"title"', '"name"'), "lacks 'title'"),
        (json.dumps(VERSION_1).replace("300", '"300"'), "width"),
        ("[]", "damaged"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_and_kept(layouts, content, cause):
    (layouts / "work.json").write_text(content)
    with pytest.raises(BackendError, match=f"work.json.*{cause}"):
        profiles.load("work")
    assert (layouts / "work.json").read_text() == content


def test_a_full_disk_leaves_the_old_profile_whole(layouts, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    profiles.save(VERSION_1, overwrite=False)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(BackendError, match="No space"):
        profiles.save({**VERSION_1, "windows": []}, overwrite=True)
    assert (profiles.load("work"), os.listdir(layouts)) == (VERSION_1, ["work.json"])


def test_a_profile_is_never_rewritten_in_place(layouts, tmp_path):
    profiles.save(VERSION_1, overwrite=False)
    (backup := tmp_path / "backup").hardlink_to(layouts / "work.json")
    profiles.save({**VERSION_1, "windows": []}, overwrite=True)
    assert (json.loads(backup.read_text()), profiles.load("work")["windows"]) == (VERSION_1, [])


def test_replacing_follows_links_keeps_the_mode_and_spares_special_files(tmp_path):
    (tmp_path / "real").touch(0o600)
    (tmp_path / "link").symlink_to("real")
    write_atomically(str(tmp_path / "link"), b"new", overwrite=True)
    assert (tmp_path / "link").is_symlink()
    assert ((tmp_path / "real").read_bytes(), (tmp_path / "real").stat().st_mode & 0o777) == (
        b"new",
        0o600,
    )
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InvalidParams):
        write_atomically(str(tmp_path / "pipe"), b"", overwrite=True)
    assert (tmp_path / "pipe").is_fifo()


def test_only_the_daemons_own_screenshots_are_evicted(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    first = Screenshots(budget=250).keep("shot-000000000000", "png", bytes(100))
    folder = os.path.dirname(first)
    write_atomically(f"{folder}/mine.png", bytes(1000), overwrite=False)
    after_restart = Screenshots(budget=250)
    for number in (1, 2):
        after_restart.keep(f"shot-{number:012}", "png", bytes(100))
    assert sorted(os.listdir(folder)) == [
        "mine.png",
        "shot-000000000001.png",
        "shot-000000000002.png",
    ]


def test_a_folder_that_others_could_have_prepared_is_refused(tmp_path):
    (tmp_path / "open").mkdir()
    (tmp_path / "open").chmod(0o777)
    (tmp_path / "link").symlink_to(locations.private_folder(str(tmp_path / "good")))
    for name in ("open", "link"):
        with pytest.raises(PermissionDenied):
            locations.private_folder(str(tmp_path / name))


def test_the_history_is_bounded_in_entries_and_bytes():
    history = ClipboardHistory(EventHub(raw_input_events=False), enabled=True)
    for number in range(300):
        history.add(b"%d" % number)
    history.add(bytes(5 << 20))
    assert [entry["text"] for entry in history.entries()] == [str(n) for n in range(299, 99, -1)]
    for letter in b"abc":
        history.add(bytes([letter]) * (2 << 20))
    assert [entry["text"][0] for entry in history.entries()] == ["c", "b"]


def test_a_held_key_is_released_when_its_time_is_up():
    gestures, changes = Gestures(Mock(), hold_seconds=0.05), []
    with gestures:
        gestures.hold("shift", changes.append)
    becomes(lambda: changes, [True, False])
    gestures.stop()
    assert changes == [True, False]
