"""Files and folders."""

import base64
import codecs
import contextlib
import itertools
import os
from typing import Annotated, NotRequired, TypedDict

from deskbrid import waiting
from deskbrid.actions.common import Overwrite
from deskbrid.host.files import exact, readable, trying_to, write_atomically
from deskbrid.host.filesystem import finding, moving, paths, trash
from deskbrid.host.filesystem.finding import FileEntry, FileSearch, OpenFolder
from deskbrid.host.filesystem.reading import open_regular, read_up_to
from deskbrid.host.filesystem.watches import Watches
from deskbrid.protocol import limits
from deskbrid.protocol.action import action
from deskbrid.protocol.errors import InvalidParams, NotFound, PermissionDenied
from deskbrid.protocol.parameters import Param

READ_BYTES = 16 * limits.MIB
MOST_ENTRIES = 100000

_SEARCH_PATIENCE = 30
_FILE = {"path": "~/notes.txt"}
_FOLDER = {"path": "~/Documents"}
_PAIR = {"source": "~/notes.txt", "destination": "~/Documents"}

Path = Annotated[str, Param("The file or folder", "path")]
File = Annotated[str, Param("The file", "path")]
Folder = Annotated[str, Param("The folder", "path")]
Destination = Annotated[str, Param("Its new path, or a folder to put it in", "path")]
Limit = Annotated[int, Param("The most entries to return", range=(1, MOST_ENTRIES))]
WithContents = Annotated[bool, Param("Take a folder with all that it holds")]


class FolderListing(TypedDict):
    entries: list[FileEntry]
    truncated: bool


class FoundFiles(FolderListing):
    """unreadable counts the files and folders that could not be searched."""

    unreadable: int


class FileContent(TypedDict):
    """bytes counts what was read, and size the whole file. truncated says that more follows."""

    content: NotRequired[str]
    data: NotRequired[str]
    bytes: int
    size: int
    truncated: bool


class WrittenFile(TypedDict):
    path: str
    bytes: int


class PlacedFile(TypedDict):
    path: str


class DeletedFile(TypedDict):
    path: str
    trash_path: str | None


class MadeFolder(TypedDict):
    path: str
    created: bool


class FileWatch(TypedDict):
    watch_id: str
    path: str


def _check_write(
    path: str, content: str | None = None, data: bytes | None = None, **_: object
) -> None:
    if (content is None) == (data is None):
        raise InvalidParams("files.write needs either content or data.")
    if os.path.basename(path) in ("", ".", ".."):
        raise InvalidParams(f"{path} names a folder. Name a file to write.")


def _check_removal(path: str, **_: object) -> None:
    if (last := paths.last_part(path)) in (".", ".."):
        raise InvalidParams(f'{path} ends in "{last}". Name the folder itself.')
    # Only the file system knows where `..` leads, so the handler looks again.
    if ".." not in path.split("/"):
        moving.refuse_if_home(paths.tidy(path), paths.tidy(os.path.expanduser("~")))


def _check_move(source: str, **_: object) -> None:
    _check_removal(source)


@action("files.list", effect="read", example=_FOLDER)
def list_folder(
    *,
    path: Folder,
    limit: Limit = 10000,
    offset: Annotated[int, Param("How many entries to skip", range=(0, 2**31))] = 0,
) -> FolderListing:
    """List what a folder holds by name, hidden files included."""
    with trying_to(f"list {path}"), OpenFolder(paths.tidy(exact(path))) as folder:
        found = folder.names()[offset:]
        entries = list(filter(None, map(folder.describe, found[:limit])))
    return {"entries": entries, "truncated": len(found) > limit}


@action(
    "files.search",
    effect="read",
    check=finding.check_pattern,
    example={**_FOLDER, "pattern": "*.pdf"},
)
def search(
    *,
    path: Folder,
    pattern: Annotated[
        str, Param("A glob for the name, or part of it, in any case", positional=True)
    ] = "*",
    content: Annotated[str | None, Param("Only text files that hold exactly this")] = None,
    max_depth: Annotated[int | None, Param("1 is the folder alone", range=(1, 4096))] = None,
    limit: Limit = 1000,
) -> FoundFiles:
    """Find files below a folder by name or content, the shallowest first.

    Symlinks are not followed. truncated says that the limit, or 30 seconds, cut the search short.
    """
    searching = FileSearch(exact(pattern), content, max_depth, waiting.deadline(_SEARCH_PATIENCE))
    with trying_to(f"search {path}"):
        found = list(itertools.islice(searching.below(paths.tidy(exact(path))), limit + 1))
    return {
        "entries": found[:limit],
        "truncated": len(found) > limit or searching.ran_out_of_time,
        "unreadable": searching.unreadable,
    }


@action("files.read", effect="read", example=_FILE)
def read(
    *,
    path: File,
    offset: Annotated[int, Param("The byte to start at", range=(0, 2**62))] = 0,
    max_bytes: Annotated[
        int | None, Param("Read only a part, of at most this size", range=(1, READ_BYTES))
    ] = None,
) -> FileContent:
    """Read a regular file.

    UTF-8 text comes as content, and anything else as data in base64. More than 16 MiB is refused:
    read that in parts, adding each reply's bytes to offset.
    """
    count = max_bytes or READ_BYTES
    with trying_to(f"read {path}"), open_regular(exact(path)) as file:
        size = os.fstat(file.fileno()).st_size
        if not max_bytes and size - offset > count:
            raise _too_large(path)
        if offset:
            file.seek(offset)
        # Memory is claimed for all that is asked for, so ask first for what should be there.
        expected = min(count, max(0, size - offset)) + 1
        data = read_up_to(file, expected)
        if len(data) == expected:
            data += read_up_to(file, count + 1 - expected)
    truncated, data = len(data) > count, data[:count]
    if truncated and not max_bytes:
        raise _too_large(path)
    with contextlib.suppress(UnicodeDecodeError):
        # A part ends before a character that it would cut in two.
        text, used = codecs.utf_8_decode(data, "strict", not truncated)
        if "\0" not in text and (used or not data):
            return {"content": text, "bytes": used, "size": size, "truncated": truncated}
    encoded = base64.b64encode(data).decode()
    return {"data": encoded, "bytes": len(data), "size": size, "truncated": truncated}


def _too_large(path: str) -> InvalidParams:
    return InvalidParams(
        f"{path} is larger than the limit of {READ_BYTES} bytes. "
        "Read it in parts, with offset and max_bytes.",
        limit="read_bytes",
        value=READ_BYTES,
    )


@action("files.write", effect="admin", check=_check_write, example={**_FILE, "content": "Hello!"})
def write(
    *,
    path: File,
    content: Annotated[str | None, Param("The text to write", "text", positional=True)] = None,
    data: Annotated[bytes | None, Param("Or any bytes, in base64")] = None,
    overwrite: Overwrite = False,
    private: Annotated[bool, Param("Let only its owner read a new file")] = False,
) -> WrittenFile:
    """Write a file whole or not at all.

    A file that is replaced keeps its mode, owner, ACL, extended attributes and hard links, and a
    symlink is written through. One with hard links, or that we could not make anew as it is, is
    rewritten in place: a reader or a crash can then meet it half written.
    """
    payload = (data or b"") if content is None else content.encode()
    target, mode = exact(path), 0o600 if private else 0o666
    with trying_to(f"write {path}"):
        _require_folder_of(target)
        if overwrite:
            _require_writable(target)
        try:
            write_atomically(target, payload, overwrite=overwrite, mode=mode)
        except FileExistsError:
            raise moving.already_there(path) from None
        return {"path": readable(paths.tidy(target)), "bytes": len(payload)}


def _require_writable(path: str) -> None:
    if os.path.isfile(path) and not os.access(path, os.W_OK):
        raise PermissionDenied(f"{path} is read-only. Change its mode first.")


def _require_folder_of(path: str) -> None:
    folder = os.path.dirname(path.rstrip("/")) or "/"
    with trying_to(f"reach {folder}"):
        try:
            os.stat(folder)
        except FileNotFoundError:
            raise NotFound(
                f"There is no folder {folder}. Make it with files.mkdir and recursive."
            ) from None


@action("files.mkdir", effect="admin", example={"path": "~/Documents/reports"})
def make_folder(
    *, path: Folder, recursive: Annotated[bool, Param("Make missing parents too")] = False
) -> MadeFolder:
    """Make a folder. created is false if it was already there."""
    folder, created = exact(path), True
    with trying_to(f"make {path}"):
        if not recursive:
            _require_folder_of(folder)
        try:
            os.makedirs(folder)
        except FileExistsError:
            if not os.path.isdir(folder):
                raise InvalidParams(f"{path} exists and is not a folder.") from None
            created = False
        return {"path": readable(paths.tidy(folder)), "created": created}


@action("files.copy", effect="admin", example=_PAIR)
def copy(
    *,
    source: Path,
    destination: Destination,
    overwrite: Overwrite = False,
    recursive: WithContents = False,
) -> PlacedFile:
    """Copy a file or a folder, whole or not at all.

    Modes, times and the holes of sparse files are kept, and symlinks inside a folder stay
    symlinks. A folder is never replaced or merged into. A file is replaced as by files.write.
    """
    source, destination = exact(source), exact(destination)
    _require_folder_of(destination)
    with trying_to(f"copy {source} to {destination}"):
        original = paths.real(source)
        if moving.is_folder(original) and not recursive:
            raise InvalidParams(f"{source} is a folder. Give recursive to copy all that it holds.")
        name = os.path.basename(paths.located(source))
        target = moving.destination_for(original, name, destination, overwrite=overwrite)
        _require_writable(target)
        moving.copy(original, target, overwrite=overwrite)
    return {"path": readable(target)}


@action("files.move", effect="admin", check=_check_move, example=_PAIR)
def move(*, source: Path, destination: Destination, overwrite: Overwrite = False) -> PlacedFile:
    """Move or rename a file or a folder.

    As with mv, a file keeps its own mode and owner even where it replaces another. Between
    file systems, owners, modes, extended attributes and hard links are kept as far as mv keeps
    them, and the source is removed only once its copy is safely on disk.
    """
    source, destination = exact(source), exact(destination)
    _require_folder_of(destination)
    with trying_to(f"move {source} to {destination}"):
        original = paths.located(source)
        moving.refuse_if_vital(original)
        name = os.path.basename(original)
        target = moving.destination_for(original, name, destination, overwrite=overwrite)
        moving.move(original, target, overwrite=overwrite)
    return {"path": readable(target)}


@action("files.delete", effect="admin", check=_check_removal, example=_FILE)
def delete(
    *,
    path: Path,
    recursive: WithContents = False,
    permanent: Annotated[bool, Param("Delete it for good, with no trash")] = False,
) -> DeletedFile:
    """Move a file or a folder to the trash, where a file manager can restore it.

    A symlink goes itself, never its target. The home folder, mount points and a path that ends in
    . or .. are refused.
    """
    with trying_to(f"delete {path}"):
        doomed, named = paths.located(exact(path)), readable(paths.tidy(exact(path)))
        moving.refuse_if_vital(doomed)
        if moving.is_folder(doomed) and not recursive and os.listdir(doomed):
            raise InvalidParams(f"{path} is not empty. Give recursive to delete all that it holds.")
        if not permanent:
            return {"path": named, "trash_path": readable(trash.discard(doomed))}
        moving.remove(doomed)
    return {"path": named, "trash_path": None}


@action("files.watch", effect="read", example=_FOLDER)
def watch(
    watches: Watches,
    /,
    *,
    path: Annotated[str, Param("A folder, or a file, which need not exist yet", "path")],
    recursive: Annotated[bool, Param("Watch the folders below it too, new ones included")] = False,
) -> FileWatch:
    """Turn changes to a file or in a folder into file.* events, for as long as this connection.

    Subscribe to them with events.subscribe, on any connection. A file that an editor replaces
    counts as modified. A watch falls silent once its folder is deleted or moved.
    """
    with trying_to(f"watch {path}"):
        added = watches.add(exact(path), recursive=recursive)
    return {"watch_id": added.id, "path": readable(added.path)}


@action("files.unwatch", effect="read", example={"watch_id": "watch_1"})
def unwatch(
    watches: Watches, /, *, watch_id: Annotated[str, Param("An id from files.watch")]
) -> FileWatch:
    """End a watch of this connection."""
    return {"watch_id": watch_id, "path": readable(watches.remove(watch_id).path)}
