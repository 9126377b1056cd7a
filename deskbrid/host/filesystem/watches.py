"""One connection's file watches."""

import contextlib
import itertools
import os
import select
import threading
from dataclasses import dataclass, field

from deskbrid.control.events import EventHub
from deskbrid.host.files import DRAFT_PREFIX, readable
from deskbrid.host.filesystem import inotify
from deskbrid.host.filesystem.paths import followed
from deskbrid.protocol.errors import DeskbridError, InvalidParams, NotFound
from deskbrid.protocol.phrases import quote
from deskbrid.services import ConnectionService

MOST_WATCHES = 256
MOST_FOLDERS = 8192

_numbers = itertools.count(1)


@dataclass
class Watch:
    id: str
    path: str
    recursive: bool
    #: A file is watched through its folder, since editors replace it when they save.
    only: str | None
    folders: "dict[str, _Folder]" = field(default_factory=dict)


@dataclass(eq=False)
class _Folder:
    watch: Watch
    path: str
    number: int
    #: What it holds, and whether each is a folder. It tells a replaced file from a new one.
    names: dict[str, bool] = field(default_factory=dict)

    def concerns(self, name: str) -> bool:
        return name == self.watch.only if self.watch.only else not name.startswith(DRAFT_PREFIX)

    def path_of(self, name: str) -> str:
        return f"{self.path.rstrip('/')}/{name}"

    def inner(self) -> list[str]:
        return list(map(self.path_of, itertools.compress(self.names, self.names.values())))


class Watches(ConnectionService):
    mechanism = "inotify"

    def __init__(self, hub: EventHub) -> None:
        self._hub = hub
        self._lock = threading.Lock()
        self._watches: dict[str, Watch] = {}
        self._folders: dict[int, list[_Folder]] = {}
        self._listener: threading.Thread | None = None

    def add(self, path: str, *, recursive: bool) -> Watch:
        if len(self._watches) >= MOST_WATCHES:
            raise InvalidParams(
                f"A connection has a limit of {MOST_WATCHES} watches. End some with files.unwatch.",
                limit="watches",
                value=MOST_WATCHES,
            )
        path = followed(path)
        folder, only = (path, None) if os.path.isdir(path) else os.path.split(path)
        watch = Watch(f"watch_{next(_numbers)}", path, recursive and not only, only)
        if not self._listener:
            self._kernel, self._stopping = inotify.Inotify(), os.eventfd(0)
            self._listener = threading.Thread(target=self._listen, name="watches", daemon=True)
            self._listener.start()
        with self._lock:
            try:
                self._enter(watch, folder, announce=False)
            except BaseException:
                self._leave(watch, folder)
                raise
            self._watches[watch.id] = watch
        return watch

    def remove(self, watch_id: str) -> Watch:
        with self._lock:
            if not (watch := self._watches.pop(watch_id, None)):
                raise NotFound(
                    f"This connection has no watch {quote(watch_id)}. "
                    f"It has: {', '.join(self._watches) or 'none'}."
                )
            for path in list(watch.folders):
                self._leave(watch, path)
        return watch

    def stop(self) -> None:
        if self._listener:
            os.eventfd_write(self._stopping, 1)
            self._listener.join()
            self._kernel.close()
            os.close(self._stopping)

    def _enter(self, watch: Watch, top: str, *, announce: bool) -> None:
        """A new folder can fill before it is watched, so what it holds is announced too."""
        paths = [top]
        while paths:
            path = paths.pop()
            try:
                folder = self._register(watch, path)
                folder.names = _contents(folder)
            except OSError:
                if path == top:
                    raise
                continue
            for name, is_folder in folder.names.items() if announce else ():
                self._tell("created", watch, folder.path_of(name), is_folder)
            if watch.recursive:
                paths += folder.inner()

    def _register(self, watch: Watch, path: str) -> _Folder:
        if len(self._folders) >= MOST_FOLDERS:
            raise InvalidParams(
                f"A connection can watch at most {MOST_FOLDERS} folders. Watch a smaller tree.",
                limit="watched_folders",
                value=MOST_FOLDERS,
            )
        folder = watch.folders[path] = _Folder(watch, path, self._kernel.add(path))
        self._folders.setdefault(folder.number, []).append(folder)
        return folder

    def _leave(self, watch: Watch, top: str) -> None:
        paths = [top]
        while paths:
            if folder := watch.folders.pop(paths.pop(), None):
                paths += folder.inner()
                self._folders[folder.number].remove(folder)
                if not self._folders[folder.number]:
                    del self._folders[folder.number]
                    self._kernel.remove(folder.number)

    def _listen(self) -> None:
        events = select.poll()
        for descriptor in (self._kernel.descriptor, self._stopping):
            events.register(descriptor, select.POLLIN)
        while self._stopping not in dict(events.poll()):
            for notice in self._kernel.read():
                with self._lock:
                    if notice.mask & inotify.OVERFLOW:
                        self._catch_up()
                    for folder in list(self._folders.get(notice.number, ())):
                        self._handle(folder, notice)

    def _handle(self, folder: _Folder, notice: inotify.Notice) -> None:
        watch, name, mask = folder.watch, notice.name, notice.mask
        is_folder = bool(mask & inotify.IS_FOLDER)
        if mask & inotify.SELF_LEFT and os.path.dirname(folder.path) not in watch.folders:
            self._lose(folder)
        elif not name or not folder.concerns(name):
            return
        elif mask & inotify.LEFT:
            self._left(folder, name)
        elif mask & inotify.ARRIVED and name not in folder.names:
            self._arrived(folder, name, is_folder)
        elif mask & inotify.MOVED_IN and is_folder:
            self._left(folder, name)
            self._arrived(folder, name, is_folder)
        elif mask & (inotify.CHANGED | inotify.MOVED_IN):
            self._tell("modified", watch, folder.path_of(name), is_folder)

    def _lose(self, folder: _Folder) -> None:
        """Its path no longer leads to it."""
        watch, (outer, name) = folder.watch, os.path.split(folder.path)
        if parent := watch.folders.get(outer):
            self._left(parent, name)
            self._arrived(parent, name, True)
            return
        if not watch.only or folder.names:
            self._tell("deleted", watch, watch.path, not watch.only)
        self._leave(watch, folder.path)

    def _left(self, folder: _Folder, name: str) -> None:
        if name in folder.names:
            path = folder.path_of(name)
            self._leave(folder.watch, path)
            self._tell("deleted", folder.watch, path, folder.names.pop(name))

    def _arrived(self, folder: _Folder, name: str, is_folder: bool) -> None:
        watch, path = folder.watch, folder.path_of(name)
        folder.names[name] = is_folder
        self._tell("created", watch, path, is_folder)
        if is_folder and watch.recursive:
            try:
                with contextlib.suppress(FileNotFoundError, NotADirectoryError):
                    self._enter(watch, path, announce=True)
            except (OSError, DeskbridError):
                self._tell("modified", watch, path, True, incomplete=True)

    def _catch_up(self) -> None:
        """The kernel has dropped notices. What came and went can be worked out; edits cannot."""
        for watch in self._watches.values():
            for folder in list(watch.folders.values()):
                if watch.folders.get(folder.path) is folder:
                    with contextlib.suppress(OSError):
                        self._compare(folder)
            self._tell("modified", watch, watch.path, not watch.only, incomplete=True)

    def _compare(self, folder: _Folder) -> None:
        if not self._is_in_place(folder):
            return self._lose(folder)
        now = _contents(folder)
        for name, _ in folder.names.items() - now.items():
            self._left(folder, name)
        for name in now.keys() - folder.names.keys():
            self._arrived(folder, name, now[name])

    def _is_in_place(self, folder: _Folder) -> bool:
        """Another folder of the same name can have its inode too, but never its number."""
        try:
            number = self._kernel.add(folder.path)
        except (FileNotFoundError, NotADirectoryError, DeskbridError):
            return False
        if number not in self._folders:
            self._kernel.remove(number)
        return number == folder.number

    def _tell(self, what: str, watch: Watch, path: str, is_folder: bool, **more: bool) -> None:
        data = {"watch_id": watch.id, "path": readable(path), "is_directory": is_folder, **more}
        self._hub.publish(f"file.{what}", data)


def _contents(folder: _Folder) -> dict[str, bool]:
    with os.scandir(folder.path) as entries:
        names = {each.name: each.is_dir(follow_symlinks=False) for each in entries}
    # Mostly all of them count, and asking for each would double the time.
    if folder.watch.only or DRAFT_PREFIX in "/".join(names):
        return {name: is_folder for name, is_folder in names.items() if folder.concerns(name)}
    return names
