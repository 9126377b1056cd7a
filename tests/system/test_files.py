"""Files: what is on disk afterwards, and what is refused."""

import base64
import os
import resource
import stat
import tempfile
from pathlib import Path
from urllib.parse import unquote

import pytest

from deskbrid import BackendError, InvalidParams, NotFound
from tests.rigs import proc
from tests.rigs.daemon import Daemon

TEN_GIGABYTES = 10 * 10**9


@pytest.fixture
def client(bare_daemon):
    return bare_daemon.client()


@pytest.fixture
def folder(bare_daemon):
    return Path(tempfile.mkdtemp(dir=bare_daemon.sandbox.home))


@pytest.fixture
def sparse(folder):
    with (folder / "sparse").open("wb") as file:
        file.seek(TEN_GIGABYTES // 2)
        file.write(b"middle")
        file.truncate(TEN_GIGABYTES)
    return folder / "sparse"


def plant(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)


def tree(folder):
    return {str(p.relative_to(folder)): p.read_text() for p in folder.rglob("*") if p.is_file()}


def test_text_and_bytes_go_both_ways_exactly(client, folder):
    text, data = "\ufeffé😀\r\nno newline", bytes(range(256))
    assert client.files_write(folder / "-a $b", text)["bytes"] == len(text.encode())
    client.files_write(folder / "data", data=data, private=True)
    client.files_write(folder / "empty", "")
    assert (folder / "-a $b").read_bytes() == text.encode()
    assert (folder / "data").read_bytes() == data
    assert (folder / "data").stat().st_mode & 0o077 == 0
    assert client.files_read(folder / "-a $b")["content"] == text
    assert base64.b64decode(client.files_read(folder / "data")["data"]) == data
    assert client.files_read(folder / "empty")["content"] == ""
    assert client.files_read("/proc/version")["content"] == Path("/proc/version").read_text()


def test_reading_in_parts_cuts_no_character(client, folder):
    (folder / "text").write_text("a€😀é" * 5)
    offset, parts = 0, []
    while not parts or parts[-1]["truncated"]:
        parts.append(client.files_read(folder / "text", offset=offset, max_bytes=5))
        offset += parts[-1]["bytes"]
    assert "".join(part["content"] for part in parts) == "a€😀é" * 5


def test_what_is_not_a_file_is_refused_without_hanging(client, folder):
    os.mkfifo(fifo := folder / "fifo")
    for path, kind in ((fifo, "fifo"), ("/dev/zero", "device"), (folder, "directory")):
        with pytest.raises(InvalidParams, match=f"is a {kind}"):
            client.files_read(path)
    with pytest.raises(InvalidParams, match="not a regular file"):
        client.files_write(fifo, "x", overwrite=True)
    with pytest.raises(InvalidParams, match="is a fifo"):
        client.files_copy(fifo, folder / "copy")
    assert client.files_search(folder, content="x")["entries"] == []
    assert os.listdir(folder) == ["fifo"]
    assert stat.S_ISFIFO(fifo.stat().st_mode)


def test_ten_gigabytes_exhaust_neither_memory_nor_disk(bare_daemon, client, folder, sparse):
    before = proc.peak_megabytes(bare_daemon.process.pid)
    with pytest.raises(InvalidParams, match="offset and max_bytes"):
        client.files_read(sparse)
    assert client.files_search(folder, content="absent")["entries"] == []
    client.files_copy(sparse, folder / "copy")
    part = client.files_read(folder / "copy", offset=TEN_GIGABYTES // 2, max_bytes=6)
    assert part == {"content": "middle", "bytes": 6, "size": TEN_GIGABYTES, "truncated": True}
    assert (folder / "copy").stat().st_blocks * 512 < 2**22
    assert proc.peak_megabytes(bare_daemon.process.pid) - before < 10


def test_nothing_is_replaced_without_overwrite(client, folder):
    plant(folder, {"old": "old", "new": "new"})
    for attempt in (
        lambda: client.files_write(folder / "old", "x"),
        lambda: client.files_copy(folder / "new", folder / "old"),
        lambda: client.files_move(folder / "new", folder / "old"),
    ):
        with pytest.raises(InvalidParams, match="overwrite"):
            attempt()
        assert tree(folder) == {"old": "old", "new": "new"}
    client.files_move(folder / "new", folder / "old", overwrite=True)
    assert tree(folder) == {"old": "new"}


def test_replacing_keeps_the_mode_and_the_symlink(client, folder):
    plant(folder, {"script": "old"})
    (folder / "script").chmod(0o750)
    (folder / "link").symlink_to("script")
    client.files_write(folder / "link", "new", overwrite=True)
    assert (folder / "link").is_symlink()
    assert (folder / "script").read_text() == "new"
    assert (folder / "script").stat().st_mode & 0o777 == 0o750


def test_a_failed_write_or_copy_leaves_the_old_file_whole(sandbox):
    files = {"old": "precious", "tree/large": "x" * 200000, "tree/small": "y"}
    plant(home := sandbox.home, files)
    with Daemon(sandbox, env={"DESKBRID_DESKTOP": "none"}) as daemon:
        client = daemon.client()
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (100000, 100000))
        for attempt in (
            lambda: client.files_write(home / "old", "x" * 200000, overwrite=True),
            lambda: client.files_copy(home / "tree/large", home / "old", overwrite=True),
            lambda: client.files_copy(home / "tree", home / "copy", recursive=True),
        ):
            with pytest.raises(BackendError, match="too large"):
                attempt()
    assert tree(home) == files
    assert sorted(os.listdir(home)) == ["old", "tree"]


def test_a_folder_is_copied_with_its_links_modes_and_times(client, folder):
    plant(folder, {"a/run": "#!", "a/b/c": "deep"})
    (folder / "a/run").chmod(0o751)
    os.utime(folder / "a/run", (1, 12345))
    (folder / "a/loop").symlink_to("..")
    with pytest.raises(InvalidParams, match="recursive"):
        client.files_copy(folder / "a", folder / "z")
    with pytest.raises(InvalidParams, match="inside it"):
        client.files_copy(folder / "a", folder / "a/b", recursive=True)
    client.files_copy(folder / "a", folder / "z", recursive=True)
    assert (folder / "z/b/c").read_text() == "deep"
    assert os.readlink(folder / "z/loop") == ".."
    copied = (folder / "z/run").stat()
    assert (copied.st_mode & 0o777, copied.st_mtime) == (0o751, 12345)


def test_a_move_goes_into_a_folder_but_never_over_one_or_itself(client, folder):
    plant(folder, {"a": "a", "box/keep": "keep", "other/box/x": "x"})
    (folder / "link").symlink_to("a")
    with pytest.raises(InvalidParams, match="same file"):
        client.files_move(folder / "link", folder / "a", overwrite=True)
    with pytest.raises(InvalidParams, match="Delete it first"):
        client.files_move(folder / "other/box", folder, overwrite=True)
    assert client.files_move(folder / "a", folder / "box") == {"path": str(folder / "box/a")}
    assert tree(folder) == {"box/a": "a", "box/keep": "keep", "other/box/x": "x"}


def test_a_move_crosses_file_systems(client, folder):
    plant(folder, {"a/b/c": "deep"})
    with tempfile.TemporaryDirectory(dir="/dev/shm") as elsewhere:
        assert os.stat(elsewhere).st_dev != folder.stat().st_dev
        client.files_move(folder / "a", elsewhere)
        assert (tree(Path(elsewhere)), os.listdir(folder)) == ({"a/b/c": "deep"}, [])


def test_deleting_fills_the_trash_as_gio_does(bare_daemon, client, folder):
    path, trash = folder / "50% é\n.txt", bare_daemon.sandbox.home / ".local/share/Trash"
    path.write_text("by gio")
    bare_daemon.sandbox.run("gio", "trash", path)
    path.write_text("by us")
    ours = Path(client.files_delete(path)["trash_path"])
    assert not path.exists()
    assert ours.parent == trash / "files"
    assert (ours.read_text(), (trash / "files" / path.name).read_text()) == ("by us", "by gio")
    records = [(trash / f"info/{name}.trashinfo").read_text() for name in (ours.name, path.name)]
    (header, where, date), theirs = (record.splitlines() for record in records)
    assert [header, where, date[:15], len(date)] == [*theirs[:2], theirs[2][:15], len(theirs[2])]
    assert unquote(where) == f"Path={path}"


@pytest.mark.parametrize("permanent", [False, True])
def test_deleting_takes_only_what_was_named(client, folder, permanent):
    longest = "é" * 127
    plant(folder, {"keep/file": "kept", "full/file": "x", longest: "x"})
    for link in ("link", "full/link"):
        (folder / link).symlink_to(folder / "keep")
    with pytest.raises(InvalidParams, match="recursive"):
        client.files_delete(folder / "full", permanent=permanent)
    for name in ("link/", "full", longest):
        reply = client.files_delete(f"{folder}/{name}", recursive=True, permanent=permanent)
        assert (reply["trash_path"] is None) == permanent
    assert (os.listdir(folder), tree(folder)) == (["keep"], {"keep/file": "kept"})
    with pytest.raises(NotFound):
        client.files_delete(folder / "link", permanent=permanent)


def test_the_home_folder_cannot_be_deleted(client, folder):
    for path in ("~/", f"{folder}/..", "~/.."):
        with pytest.raises(InvalidParams, match="home folder"):
            client.files_delete(path, recursive=True, permanent=True)
    assert folder.exists()


def test_mkdir(client, folder):
    with pytest.raises(NotFound, match="recursive"):
        client.files_mkdir(folder / "a/b")
    with pytest.raises(NotFound, match=r"files\.mkdir"):
        client.files_write(folder / "a/b", "x")
    assert client.files_mkdir(folder / "a/b", recursive=True)["created"]
    assert (folder / "a/b").is_dir()
    assert not client.files_mkdir(folder / "a/b")["created"]
    (folder / "file").touch()
    with pytest.raises(InvalidParams, match="not a folder"):
        client.files_mkdir(folder / "file")


def test_a_listing_has_every_kind_of_entry(client, folder):
    plant(folder, {".hidden": "12345", "dir/x": "", os.fsdecode(b"odd\xff"): ""})
    (folder / ".hidden").chmod(0o640)
    os.utime(folder / ".hidden", (0, 1000.5))
    (folder / "link").symlink_to("nowhere")
    hidden, *others = client.files_list(folder)["entries"]
    assert hidden == {
        "name": ".hidden",
        "type": "file",
        "size": 5,
        "mode": "0640",
        "modified_at": 1000.5,
        "path": str(folder / ".hidden"),
        "target": None,
    }
    assert [(each["name"], each["type"], each["target"]) for each in others] == [
        ("dir", "directory", None),
        ("link", "symlink", "nowhere"),
        ("odd\\xff", "file", None),
    ]
    assert client.files_list(folder, offset=1, limit=2) == {
        "entries": others[:2],
        "truncated": True,
    }


def test_a_search_by_name_and_content(client, folder):
    # The match lies across the end of a block.
    long = "filler.\n" * (2**15 - 1) + "the needle\n"
    plant(folder, {"a.TXT": "hay", "b/c.txt": long, "b/d.txt.bak": "x\nneedle", "e": "\0needle"})
    (folder / "b/loop").symlink_to(folder)

    def names(*pattern, **options):
        return [
            each["name"] for each in client.files_search(folder, *pattern, **options)["entries"]
        ]

    assert names("*.txt") == ["a.TXT", "c.txt"]
    assert names("txt") == ["a.TXT", "c.txt", "d.txt.bak"]
    assert names("txt", max_depth=1) == ["a.TXT"]
    assert client.files_search(folder, "txt", limit=2)["truncated"]
    found = client.files_search(folder, content="needle")
    assert [(each["name"], each["line"], each["text"]) for each in found["entries"]] == [
        ("c.txt", 2**15, "the needle"),
        ("d.txt.bak", 2, "needle"),
    ]
    assert (found["truncated"], found["unreadable"]) == (False, 0)
    with pytest.raises(NotFound):
        client.files_search(folder / "missing")
