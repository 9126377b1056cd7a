"""Listing folders, and searching them by name and content."""

import errno
import fnmatch
import functools
import os
import re
from collections import deque
from collections.abc import Iterator
from time import monotonic
from typing import NotRequired, Self, TypedDict

from deskbrid import waiting
from deskbrid.host.files import readable
from deskbrid.host.filesystem.reading import FileType, type_of
from deskbrid.protocol import limits
from deskbrid.protocol.errors import InvalidParams

_LONGEST_PATTERN = 255
_EXCERPT_BYTES = 200
_BLOCK = limits.MIB // 16
_CHECKPOINT_SECONDS = 0.01
_FOR_READING = os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW


class FileEntry(TypedDict):
    """A symlink is described itself, with its target. line and text are a search's first match."""

    name: str
    type: FileType
    size: int
    mode: str
    modified_at: float
    path: str
    target: str | None
    line: NotRequired[int]
    text: NotRequired[str]


class OpenFolder:
    """Names are looked up from its descriptor, which spares the kernel a walk for each."""

    def __init__(self, path: str) -> None:
        self.descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
        self.prefix = f"{path.rstrip('/')}/"
        self._shown_prefix = readable(self.prefix)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self.descriptor)

    def names(self) -> list[str]:
        return sorted(os.listdir(self.descriptor))

    def describe(self, name: str) -> FileEntry | None:
        """None if it has just gone."""
        try:
            status = os.lstat(name, dir_fd=self.descriptor)
            (kind, mode), shown = _type_and_mode(status.st_mode), readable(name)
            return {
                "name": shown,
                "type": kind,
                "size": status.st_size,
                "mode": mode,
                "modified_at": status.st_mtime_ns // 1_000_000 / 1000,
                "path": self._shown_prefix + shown,
                "target": readable(os.readlink(self.prefix + name)) if kind == "symlink" else None,
            }
        except FileNotFoundError:
            return None


@functools.cache
def _type_and_mode(mode: int) -> tuple[FileType, str]:
    return type_of(mode), f"{mode & 0o7777:04o}"


def check_pattern(pattern: str = "", **_: object) -> None:
    if len(pattern) > _LONGEST_PATTERN or "/" in pattern:
        raise InvalidParams(
            f"pattern is matched against names, which have no / and at most "
            f"{_LONGEST_PATTERN} characters. Put the folder in path."
        )


class FileSearch:
    """Yields matches, the shallowest first. It follows no symlink, so it cannot loop."""

    def __init__(
        self, pattern: str, content: str | None, max_depth: int | None, until: float
    ) -> None:
        has_wildcard = any(wildcard in pattern for wildcard in "*?[")
        expression = fnmatch.translate(pattern) if has_wildcard else re.escape(pattern)
        compiled = re.compile(expression, re.IGNORECASE)
        self._fits = compiled.match if has_wildcard else compiled.search
        self._content = content.encode() if content else None
        self._max_depth, self._until = max_depth, until
        self._next_checkpoint = 0.0
        #: How many folders and files could not be read.
        self.unreadable = 0
        self.ran_out_of_time = False

    def below(self, root: str) -> Iterator[FileEntry]:
        folders = deque([(root, 1)])
        while folders and self._has_time():
            path, depth = folders.popleft()
            try:
                with OpenFolder(path) as folder:
                    entries = list(os.scandir(folder.descriptor))
                    if depth != self._max_depth:
                        inner = sorted([e.name for e in entries if e.is_dir(follow_symlinks=False)])
                        folders += [(folder.prefix + name, depth + 1) for name in inner]
                    yield from self._matches(folder, entries)
            except OSError:
                if path == root:
                    raise
                self.unreadable += 1

    def _matches(
        self, folder: OpenFolder, entries: "list[os.DirEntry[str]]"
    ) -> Iterator[FileEntry]:
        if self._content:
            entries = [each for each in entries if each.is_file(follow_symlinks=False)]
        # On a disk a short read is a file's last. In /proc and over FUSE it need not be.
        is_disk = bool(self._content and os.major(os.fstat(folder.descriptor).st_dev))
        for name in sorted(filter(self._fits, [each.name for each in entries])):
            if not self._has_time():
                return
            try:
                if not self._content:
                    entry = folder.describe(name)
                else:
                    entry = self._examine(folder, name, self._content, is_disk)
            except OSError as error:
                self.unreadable += error.errno != errno.ENOENT
            else:
                if entry:
                    yield entry

    def _examine(
        self, folder: OpenFolder, name: str, wanted: bytes, is_disk: bool
    ) -> FileEntry | None:
        descriptor = os.open(name, _FOR_READING, dir_fd=folder.descriptor)
        try:
            block = os.read(descriptor, _BLOCK)
            if is_disk and len(block) < _BLOCK and block.find(wanted) < 0:
                return None
            match = self._first_match(descriptor, block, wanted)
        finally:
            os.close(descriptor)
        if match and (entry := folder.describe(name)):
            entry["line"], entry["text"] = match
            return entry
        return None

    def _first_match(self, descriptor: int, more: bytes, wanted: bytes) -> tuple[int, str] | None:
        passed, block = 0, b""
        # A NUL marks a binary file, and the holes of a sparse one.
        while more and 0 not in more and self._has_time():
            kept = block[-len(wanted) - _EXCERPT_BYTES :]
            passed, block = passed + len(block) - len(kept), kept + more
            if (at := block.find(wanted)) >= 0:
                start = max(block.rfind(b"\n", 0, at) + 1, at - _EXCERPT_BYTES // 2)
                excerpt = block[start : start + _EXCERPT_BYTES]
                excerpt += os.read(descriptor, _EXCERPT_BYTES - len(excerpt))
                line = _newlines(descriptor, passed) + block.count(b"\n", 0, at) + 1
                return line, excerpt.partition(b"\n")[0].decode(errors="ignore").rstrip()
            more = os.read(descriptor, _BLOCK)
        return None

    def _has_time(self) -> bool:
        # A checkpoint costs as much as reading a small file.
        if (now := monotonic()) >= self._next_checkpoint:
            self.ran_out_of_time = now >= self._until
            if not self.ran_out_of_time:
                waiting.checkpoint()
                self._next_checkpoint = min(now + _CHECKPOINT_SECONDS, self._until)
        return not self.ran_out_of_time


def _newlines(descriptor: int, end: int) -> int:
    """Counting is slower than searching, so it is left until there is a match."""
    count = at = 0
    while block := os.pread(descriptor, min(_BLOCK, end - at), at):
        count, at = count + block.count(b"\n"), at + len(block)
        waiting.checkpoint()
    return count
