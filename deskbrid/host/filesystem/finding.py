"""Listing folders, and searching them by name and content."""

import fnmatch
import os
import re
from collections import deque
from collections.abc import Iterator
from operator import attrgetter
from typing import NotRequired, TypedDict

from deskbrid import waiting
from deskbrid.host.files import readable
from deskbrid.host.filesystem.reading import FileType, type_of
from deskbrid.protocol import limits
from deskbrid.protocol.errors import InvalidParams

_LONGEST_PATTERN = 255
_EXCERPT_BYTES = 200
_BLOCK = limits.MIB // 4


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


def describe(found: "os.DirEntry[str]") -> FileEntry | None:
    """None if it has just gone."""
    try:
        status = found.stat(follow_symlinks=False)
        kind = type_of(status)
        return {
            "name": readable(found.name),
            "type": kind,
            "size": status.st_size,
            "mode": f"{status.st_mode & 0o7777:04o}",
            "modified_at": status.st_mtime_ns // 1_000_000 / 1000,
            "path": readable(found.path),
            "target": readable(os.readlink(found.path)) if kind == "symlink" else None,
        }
    except FileNotFoundError:
        return None


def entries_of(folder: str) -> "list[os.DirEntry[str]]":
    with os.scandir(folder) as entries:
        return sorted(entries, key=attrgetter("name"))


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
        #: How many folders and files could not be read.
        self.unreadable = 0
        self.ran_out_of_time = False

    def below(self, root: str) -> Iterator[FileEntry]:
        fits, folders = self._fits, deque([(root, 1)])
        while folders and self._has_time():
            folder, depth = folders.popleft()
            try:
                entries = entries_of(folder)
            except OSError:
                if folder == root:
                    raise
                self.unreadable += 1
                continue
            if depth != self._max_depth:
                folders += [(e.path, depth + 1) for e in entries if e.is_dir(follow_symlinks=False)]
            for found in [each for each in entries if fits(each.name)]:
                try:
                    if entry := self._examine(found):
                        yield entry
                except OSError:
                    self.unreadable += 1

    def _examine(self, found: "os.DirEntry[str]") -> FileEntry | None:
        if not self._content:
            return describe(found)
        if not found.is_file(follow_symlinks=False):
            return None
        descriptor = os.open(found.path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
        try:
            match = self._first_match(descriptor, self._content)
        finally:
            os.close(descriptor)
        if match and (entry := describe(found)):
            entry["line"], entry["text"] = match
            return entry
        return None

    def _first_match(self, descriptor: int, wanted: bytes) -> tuple[int, str] | None:
        line, block = 1, b""
        # A NUL marks a binary file, and the holes of a sparse one.
        while self._has_time() and (more := os.read(descriptor, _BLOCK)) and b"\0" not in more:
            passed = max(0, len(block) - len(wanted) - _EXCERPT_BYTES)
            line += block.count(b"\n", 0, passed)
            block = block[passed:] + more
            if (at := block.find(wanted)) >= 0:
                start = max(block.rfind(b"\n", 0, at) + 1, at - _EXCERPT_BYTES // 2)
                excerpt = block[start : start + _EXCERPT_BYTES].partition(b"\n")[0]
                return line + block.count(b"\n", 0, at), excerpt.decode(errors="ignore").rstrip()
        return None

    def _has_time(self) -> bool:
        self.ran_out_of_time = not waiting.remaining(self._until)
        if not self.ran_out_of_time:
            waiting.checkpoint()
        return not self.ran_out_of_time
