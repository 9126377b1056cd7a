"""Files: what is on disk afterwards, and what is refused."""

import base64
import contextlib
import os
import resource
import stat
import struct
import tempfile
from pathlib import Path
from urllib.parse import unquote

import pytest

from deskbrid import BackendError, InvalidParams, NotFound
from tests.rigs import proc
from tests.rigs.buses import client_of_new_daemon
from tests.rigs.daemon import Daemon
from tests.rigs.poll import until

TEN_GIGABYTES = 10 * 10**9
# Only root can give a file away.
OWNER = (1234, 1235) if os.getuid() == 0 else (os.getuid(), os.getgid())
# user::rw- user:4321:rw- group::--- mask::rw- other::---
ACL = struct.pack("<I" + "HHi" * 5, 2, 1, 6, -1, 2, 6, 4321, 4, 0, -1, 16, 6, -1, 32, 0, -1)
REPLACERS = {
    "write": lambda client, new, old: client.files_write(old, new.read_text(), overwrite=True),
    "copy": lambda client, new, old: client.files_copy(new, old, overwrite=True),
}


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


@pytest.fixture
def elsewhere(folder):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as other:
        assert os.stat(other).st_dev != folder.stat().st_dev
        yield Path(other)


def attributes(path):
    status, names = path.lstat(), os.listxattr(path, follow_symlinks=False)
    extended = {name: os.getxattr(path, name, follow_symlinks=False) for name in names}
    return status.st_uid, status.st_gid, stat.filemode(status.st_mode), extended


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


@pytest.mark.parametrize("how", REPLACERS)
@pytest.mark.parametrize("extended", [{}, {"user.tag": b"v", "system.posix_acl_access": ACL}])
def test_a_replaced_file_keeps_its_mode_owner_and_attributes(client, folder, how, extended):
    plant(folder, {"old": "old", "new": "new"})
    os.setxattr(folder, "system.posix_acl_default", ACL)
    os.setxattr(folder / "new", "user.other", b"w")
    (old := folder / "old").chmod(0o600)
    os.chown(old, *OWNER)
    for name, value in extended.items():
        os.setxattr(old, name, value)
    before = attributes(old)
    with old.open() as reader:
        REPLACERS[how](client, folder / "new", old)
        assert reader.read() == "old"
    assert attributes(old) == before
    assert tree(folder) == {"old": "new", "new": "new"}


@pytest.mark.parametrize("how", REPLACERS)
@pytest.mark.parametrize("text", ["", "short", "longer than it was"])
def test_a_replaced_file_keeps_its_hard_links(client, folder, how, text):
    plant(folder, {"box/old": "middling", "new": text})
    (folder / "box/twin").hardlink_to(folder / "box/old")
    REPLACERS[how](client, folder / "new", folder / "box/old")
    assert tree(folder / "box") == {"old": text, "twin": text}
    assert (folder / "box/twin").samefile(folder / "box/old")


@pytest.mark.parametrize("how", REPLACERS)
def test_a_symlink_is_written_through(client, folder, how):
    plant(folder, {"script": "old", "new": "new"})
    (folder / "script").chmod(0o750)
    for link, target in (("link", "script"), ("dangling", "absent")):
        (folder / link).symlink_to(target)
        REPLACERS[how](client, folder / "new", folder / link)
        assert (os.readlink(folder / link), (folder / target).read_text()) == (target, "new")
    assert (folder / "script").stat().st_mode & 0o777 == 0o750


def test_a_private_file_stays_private_where_it_replaces_another(client, folder):
    plant(folder, {"public": "old", "secret": "new"})
    (folder / "secret").chmod(0o600)
    client.files_move(folder / "secret", folder / "public", overwrite=True)
    assert (tree(folder), (folder / "public").stat().st_mode & 0o777) == ({"public": "new"}, 0o600)


def test_a_failed_write_or_copy_leaves_the_old_file_whole(sandbox):
    files = {"old": "precious", "linked": "dear", "tree/large": "x" * 200000, "tree/small": "y"}
    plant(home := sandbox.home, files)
    (sandbox.folder / "twin").hardlink_to(home / "linked")
    env = {"DESKBRID_DESKTOP": "none", "XDG_DATA_HOME": sandbox.folder / "data"}
    with Daemon(sandbox, env=env) as daemon:
        client = daemon.client()
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (100000, 100000))
        for attempt in (
            lambda: client.files_write(home / "old", "x" * 200000, overwrite=True),
            lambda: client.files_write(home / "linked", "x" * 200000, overwrite=True),
            lambda: client.files_copy(home / "tree/large", home / "old", overwrite=True),
            lambda: client.files_copy(home / "tree", home / "copy", recursive=True),
        ):
            with pytest.raises(BackendError, match="too large"):
                attempt()
    assert tree(home) == files
    assert sorted(os.listdir(home)) == ["linked", "old", "tree"]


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


def test_a_move_between_file_systems_keeps_what_a_rename_would(client, folder, elsewhere):
    plant(folder, {"a/b/c": "deep", "a/run": "#!"})
    (folder / "a/twin").hardlink_to(folder / "a/b/c")
    (folder / "a/link").symlink_to("nowhere")
    os.mkfifo(folder / "a/fifo")
    names = ["a", "a/b", "a/b/c", "a/run", "a/twin", "a/link", "a/fifo"]
    for name in names:
        os.lchown(folder / name, *OWNER)
    (folder / "a").chmod(0o2775)
    (folder / "a/run").chmod(0o4755)
    os.setxattr(folder / "a/b/c", "system.posix_acl_access", ACL)
    os.setxattr(folder / "a/b", "system.posix_acl_default", ACL)
    with contextlib.suppress(OSError):  # tmpfs has these since Linux 6.6.
        for path in (elsewhere, folder / "a", folder / "a/run"):
            os.setxattr(path, "user.tag", b"v")

    def state(top):
        return {name: (attributes(top / name), (top / name).lstat().st_mtime_ns) for name in names}

    before = state(folder)
    client.files_move(folder / "a", elsewhere)
    assert state(elsewhere) == before
    assert tree(elsewhere) == {"a/b/c": "deep", "a/run": "#!", "a/twin": "deep"}
    assert (elsewhere / "a/twin").samefile(elsewhere / "a/b/c")
    assert os.listdir(folder) == []


def test_dots_lead_where_the_kernel_says_and_replies_are_tidy(client, folder):
    plant(folder, {"x": "outer", "real/x": "inner", "real/deep/y": ""})
    (folder / "link").symlink_to("real/deep")
    up, real = f"{folder}/./link/..//.", folder / "real"
    assert client.files_read(f"{up}/x")["content"] == "inner"
    for reply, name in (
        (client.files_list(up)["entries"][1], "x"),
        (client.files_search(up, "y")["entries"][0], "deep/y"),
        (client.files_watch(f"{up}/later"), "later"),
        (client.files_write(f"{up}/a", "a"), "a"),
        (client.files_mkdir(f"{up}/box/"), "box"),
        (client.files_copy(f"{up}/a", f"{up}/box/."), "box/a"),
        (client.files_move(f"{up}/a", f"{up}/b"), "b"),
        (client.files_delete(f"{up}/x"), "x"),
    ):
        assert reply["path"] == str(real / name)
    assert tree(folder) == {"x": "outer", "real/b": "a", "real/box/a": "a", "real/deep/y": ""}
    assert client.files_list(f"{folder}/link/.")["entries"][0]["path"] == f"{folder}/link/y"


@pytest.mark.parametrize(("way", "error"), [("missing/..", NotFound), ("x/..", InvalidParams)])
def test_dots_do_not_undo_a_part_that_is_no_folder(client, folder, way, error):
    plant(folder, {"x": "x"})
    path = f"{folder}/{way}/x"
    for attempt in (
        lambda: client.files_read(path),
        lambda: client.files_list(f"{folder}/{way}"),
        lambda: client.files_search(f"{folder}/{way}"),
        lambda: client.files_watch(path),
        lambda: client.files_write(path, "new", overwrite=True),
        lambda: client.files_mkdir(f"{path}2"),
        lambda: client.files_copy(path, folder / "y"),
        lambda: client.files_copy(folder / "x", f"{path}2"),
        lambda: client.files_move(path, folder / "y"),
        lambda: client.files_delete(path),
    ):
        with pytest.raises(error):
            attempt()
    assert (os.listdir(folder), tree(folder)) == (["x"], {"x": "x"})


@pytest.mark.parametrize("name", ["a/.", "a/./", "a/b/..", "a/b/c/"])
def test_a_last_dot_or_a_slash_after_a_file_takes_nothing_away(client, folder, name):
    plant(folder, {"a/b/c": "kept"})
    with pytest.raises(InvalidParams, match=r"ends in|Not a directory"):
        client.files_delete(f"{folder}/{name}", recursive=True)
    with pytest.raises(InvalidParams, match=r"ends in|Not a directory"):
        client.files_move(f"{folder}/{name}", folder / "z")
    assert tree(folder) == {"a/b/c": "kept"}


def test_a_dry_run_refuses_what_the_request_alone_rules_out(client, folder):
    for name, parameters, reason in (
        ("delete", {"path": "~"}, "home folder"),
        ("delete", {"path": f"{folder}/."}, "ends in"),
        ("move", {"source": "~/.//", "destination": folder}, "ends in"),
        ("move", {"source": folder.parent.parent, "destination": folder}, "home folder"),
        ("write", {"path": folder / "a"}, "content or data"),
        ("write", {"path": f"{folder}/a/", "content": ""}, "names a folder"),
        ("search", {"path": folder, "pattern": "a/b"}, "no /"),
    ):
        with pytest.raises(InvalidParams, match=reason):
            client.call(f"files.{name}", dry_run=True, **parameters)
    assert client.call("files.delete", path=folder, dry_run=True) == {"dry_run": True}


def test_every_listed_name_can_be_named_back(client, folder):
    spellings = {
        b"caf\xe9": r"caf\xe9",
        rb"caf\xe9": r"caf\x5cxe9",
        rb"caf\x5cxe9": r"caf\x5cx5cxe9",
        b"\\\xff": r"\\xff",
        rb"by\x2duuid": r"by\x2duuid",
    }
    plant(folder, {os.fsdecode(name): spelled for name, spelled in spellings.items()})
    entries = client.files_list(folder)["entries"]
    assert {each["name"] for each in entries} == set(spellings.values())
    for each in entries:
        assert client.files_read(each["path"])["content"] == each["name"]
        assert client.files_write(each["path"], "x", overwrite=True)["path"] == each["path"]
        with pytest.raises(InvalidParams, match="is the source") as failure:
            client.files_copy(each["path"], each["path"])
        assert failure.value.message.isprintable()
        assert client.files_delete(each["path"])["path"] == each["path"]
    assert os.listdir(folder) == []
    # These bytes are UTF-8, so no listing spells them out.
    client.files_write(folder / r"\xc3\xa9", "")
    assert os.listdir(folder) == [r"\xc3\xa9"]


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
    for path in ("~/", f"~/../{folder.parent.name}", folder.parent.parent):
        with pytest.raises(InvalidParams, match="home folder"):
            client.files_delete(path, recursive=True, permanent=True)
    assert folder.exists()


def test_a_link_that_is_the_home_folder_stays_however_home_is_spelt(sandbox):
    (link := sandbox.home / "link").symlink_to(sandbox.home)
    sandbox.env["HOME"] = f"{sandbox.home}//link"
    with pytest.raises(InvalidParams, match="home folder"):
        client_of_new_daemon(sandbox).files_delete(link, permanent=True)
    assert link.is_symlink()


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
    # One match lies across the end of a block, and the other's line does.
    long = "filler.\n" * (2**15 - 1) + "a needle and thread\n"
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
        ("c.txt", 2**15, "a needle and thread"),
        ("d.txt.bak", 2, "needle"),
    ]
    assert (found["truncated"], found["unreadable"]) == (False, 0)
    (later,) = client.files_search(folder, content="dle and")["entries"]
    assert (later["line"], later["text"]) == (2**15, "a needle and thread")
    with pytest.raises(NotFound):
        client.files_search(folder / "missing")


def test_a_file_that_comes_a_page_at_a_time_is_searched_and_copied_whole(sandbox, client, folder):
    sleeper = sandbox.start("sleep", "60")
    until(lambda: proc.status(sleeper.pid)["State"][0] == "S")
    about = f"/proc/{sleeper.pid}"
    assert client.files_search(about, "smaps", content="[stack]", max_depth=1)["entries"]
    client.files_copy(f"{about}/smaps", folder)
    assert "[stack]" in (folder / "smaps").read_text()
