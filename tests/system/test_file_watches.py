"""File watches, with changes made behind the daemon's back."""

import itertools
import os
import shutil
from pathlib import Path

import pytest

from deskbrid import Client, InvalidParams, NotFound
from tests.rigs.poll import PATIENCE, becomes
from tests.rigs.sandbox import stopped


class Watcher:
    def __init__(self, client, base):
        self.client, self.folder, self._marks = client, base / "watched", base / "marks"
        self._numbers = itertools.count()
        self.folder.mkdir()
        self._marks.mkdir()
        client.events_subscribe(events=["file.*"])
        client.files_watch(self._marks)

    def heard(self):
        """All events since the last call, without repeats. A mark shows that none is to come."""
        mark, events = self._marks / str(next(self._numbers)), []
        mark.mkdir()
        while (event := self.client.next_event(PATIENCE))["data"]["path"] != str(mark):
            events.append(
                f"{event['event'][5:]} {os.path.relpath(event['data']['path'], self.folder)}"
            )
        return [event for event, _ in itertools.groupby(events)]


@pytest.fixture
def watcher(bare_daemon, tmp_path):
    with Client(bare_daemon.socket_path) as client:
        yield Watcher(client, tmp_path)


def test_a_folder_reports_what_happens_in_it_until_unwatched(watcher):
    folder = watcher.folder
    (folder / "sub").mkdir()
    watch_id = watcher.client.files_watch(folder)["watch_id"]
    (folder / "a").write_text("x")
    (folder / "a").rename(folder / "b")
    (folder / "b").unlink()
    (folder / "sub/unseen").touch()
    assert watcher.heard() == ["created a", "modified a", "deleted a", "created b", "deleted b"]
    watcher.client.files_unwatch(watch_id)
    (folder / "late").touch()
    assert watcher.heard() == []
    with pytest.raises(NotFound, match="no watch"):
        watcher.client.files_unwatch(watch_id)


def test_a_file_is_followed_through_creation_and_replacement(watcher):
    path = watcher.folder / "config"
    watcher.client.files_watch(path)
    for expected in ("created config", "modified config", "modified config"):
        (watcher.folder / "draft").write_text("x")
        (watcher.folder / "draft").replace(path)
        assert watcher.heard() == [expected]
    shutil.rmtree(watcher.folder)
    assert watcher.heard() == ["deleted config"]


def test_our_own_writes_show_no_temporary_files(watcher):
    watcher.client.files_watch(watcher.folder, recursive=True)
    watcher.client.files_write(watcher.folder / "a", "1")
    watcher.client.files_write(watcher.folder / "a", "2", overwrite=True)
    assert watcher.heard() == ["created a", "modified a"]


def test_a_tree_is_followed_as_it_grows_and_moves(bare_daemon, watcher, tmp_path):
    folder = watcher.folder
    watcher.client.files_watch(folder, recursive=True)
    with stopped(bare_daemon.process):
        (folder / "a/b").mkdir(parents=True)
        (folder / "a/b/early").touch()
    assert watcher.heard() == ["created a", "created a/b", "created a/b/early"]
    (folder / "a").rename(folder / "z")
    assert watcher.heard() == ["deleted a", "created z", "created z/b", "created z/b/early"]
    (folder / "z/b/early").write_text("x")
    assert watcher.heard() == ["modified z/b/early"]
    (folder / "z").rename(tmp_path / "outside")
    (tmp_path / "outside/b/early").unlink()
    folder.rmdir()
    assert watcher.heard() == ["deleted z", "deleted ."]


def test_watches_of_one_folder_are_independent(watcher):
    first, _ = (watcher.client.files_watch(watcher.folder) for _ in range(2))
    watcher.client.files_unwatch(first["watch_id"])
    (watcher.folder / "a").mkdir()
    assert watcher.heard() == ["created a"]


def test_an_overflow_in_the_kernel_is_made_good_and_reported(bare_daemon, watcher):
    client, folder = watcher.client, watcher.folder
    busy = [folder / "a", folder / "b"]
    for path in busy:
        path.touch()
    (folder / "renewed").mkdir()
    (doomed := folder.parent / "doomed").mkdir()
    client.files_watch(folder, recursive=True)
    client.files_watch(doomed)
    with stopped(bare_daemon.process):
        for number in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())):
            os.utime(busy[number % 2])
        (folder / "unnoticed").touch()
        (folder / "renewed").rmdir()
        (folder / "renewed").mkdir()
        doomed.rmdir()
    events = (client.next_event(PATIENCE) for _ in itertools.count())
    news = (
        (event["event"], os.path.relpath(data["path"], folder), data.get("incomplete", False))
        for event in events
        if (data := event["data"]).get("path") not in (None, *map(str, busy))
    )
    assert list(itertools.islice(news, 7)) == [
        ("file.modified", "../marks", True),
        ("file.created", "unnoticed", False),
        ("file.deleted", "renewed", False),
        ("file.created", "renewed", False),
        ("file.modified", ".", True),
        ("file.deleted", "../doomed", False),
        ("file.modified", "../doomed", True),
    ]
    (folder / "renewed/seen").mkdir()
    assert watcher.heard() == ["created renewed/seen"]


def test_watches_are_limited_and_end_with_their_connection(bare_daemon, tmp_path):
    def inotify_instances():
        folder = Path(f"/proc/{bare_daemon.process.pid}/fd")
        return sum("inotify" in os.path.realpath(each) for each in folder.iterdir())

    becomes(inotify_instances, 0)
    with Client(bare_daemon.socket_path) as client:
        with pytest.raises(NotFound):
            client.files_watch(tmp_path / "no/folder")
        for _ in range(256):
            client.files_watch(tmp_path)
        with pytest.raises(InvalidParams, match="limit of 256"):
            client.files_watch(tmp_path)
        assert inotify_instances() == 1
    becomes(inotify_instances, 0)
