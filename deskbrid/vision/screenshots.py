"""The screenshots that the daemon has taken: their files, and what each one shows."""

import contextlib
import os
import re
import threading
from dataclasses import dataclass

from deskbrid import locations
from deskbrid.host.files import write_atomically
from deskbrid.protocol import limits
from deskbrid.protocol.errors import InvalidParams, NotFound
from deskbrid.protocol.phrases import quote
from deskbrid.protocol.records import Rect
from deskbrid.services import Service

_OWN_FILE = re.compile(r"shot-[0-9a-f]{12}\.(png|jpeg)")
_REMEMBERED = 4096


@dataclass(frozen=True)
class View:
    """An image's size, and the part of the desktop that it shows."""

    region: Rect
    width: int
    height: int

    def to_desktop(self, x: int, y: int) -> tuple[int, int]:
        """The point under the middle of an image pixel."""
        if not (0 <= x < self.width and 0 <= y < self.height):
            raise InvalidParams(f"{x},{y} is outside that {self.width}x{self.height} screenshot.")
        return (
            self.region["x"] + int((x + 0.5) * self.region["width"] / self.width),
            self.region["y"] + int((y + 0.5) * self.region["height"] / self.height),
        )


class Screenshots(Service):
    def __init__(self, budget: int = limits.SCREENSHOT_BYTES) -> None:
        self._budget = budget
        self._lock = threading.Lock()
        self._views: dict[str, View] = {}
        self._folder = ""
        #: Our own files' sizes by path, oldest first.
        self._sizes: dict[str, int] = {}
        self._total = 0

    def remember(self, view: View) -> str:
        screenshot_id = f"shot-{os.urandom(6).hex()}"
        with self._lock:
            self._views[screenshot_id] = view
            if len(self._views) > _REMEMBERED:
                del self._views[next(iter(self._views))]
        return screenshot_id

    def view(self, screenshot_id: str) -> View:
        if not (view := self._views.get(screenshot_id)):
            raise NotFound(f"There is no screenshot {quote(screenshot_id)}. Take a new one.")
        return view

    def keep(self, screenshot_id: str, image_format: str, data: bytes) -> str:
        """Store an image under a name of ours, at the cost of the oldest such files."""
        with self._lock:
            if not os.path.isdir(self._folder):
                self._open_folder()
            while self._sizes and self._total + len(data) > self._budget:
                self._total -= self._sizes.pop(oldest := next(iter(self._sizes)))
                with contextlib.suppress(OSError):
                    os.unlink(oldest)
            path = os.path.join(self._folder, f"{screenshot_id}.{image_format}")
            write_atomically(path, data, overwrite=True, mode=0o600, durable=False)
            self._sizes[path] = len(data)
            self._total += len(data)
        return path

    def _open_folder(self) -> None:
        """Files from earlier runs count towards the budget too."""
        self._folder = locations.private_folder(locations.screenshot_folder())
        # The runtime folder is small on small machines, and the whole session needs it.
        volume = os.statvfs(self._folder)
        self._budget = min(self._budget, volume.f_blocks * volume.f_frsize // 2 or self._budget)
        found = []
        for entry in os.scandir(self._folder):
            with contextlib.suppress(OSError):
                if _OWN_FILE.fullmatch(entry.name):
                    found.append((entry.stat().st_mtime, entry.path, entry.stat().st_size))
        self._sizes = {path: size for _, path, size in sorted(found)}
        self._total = sum(self._sizes.values())
