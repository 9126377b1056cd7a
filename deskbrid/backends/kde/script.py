"""Our end of the script that runs inside KWin. See script.js for the other."""

import contextlib
import itertools
import json
import os
import queue
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from deskbrid import locations, waiting
from deskbrid.backends.sessions import FULL_DESKTOPS
from deskbrid.host.bus.connection import Connection
from deskbrid.host.bus.exports import Invocation
from deskbrid.host.bus.remote import Remote
from deskbrid.host.files import write_atomically
from deskbrid.protocol.errors import BackendError, NotFound, timed_out

KWIN = FULL_DESKTOPS["kde"].on_bus
#: The script unloads itself if it has heard nothing for a little longer than this.
KEEP_ALIVE_SECONDS = 15
_SHORTEST_WAIT, _SUSPICIOUS_SECONDS = 0.2, 0.25


class Script:
    def __init__(self, connection: Connection, on_change: Callable[[], None]) -> None:
        self._connection, self._on_change = connection, on_change
        (self._kwin,) = connection.bus.call("GetNameOwner", "s", KWIN.name)
        self._scripting = Remote(connection, KWIN, "/Scripting", "org.kde.kwin.Scripting")
        self._lock, self._serials = threading.Lock(), itertools.count()
        self._name = ""
        self._calls: queue.SimpleQueue[Invocation] = queue.SimpleQueue()
        #: The script's call that waits for a request.
        self._waiting: Invocation | None = None
        #: The windows and the active desktop as of the last answer. A new object at each change.
        self.state: Any = None
        connection.exports.add("/", "org.deskbrid.KWin", self._on_call)

    def ask(self, operation: str, window: str = "", *numbers: int) -> Any:
        """Also brings `state` up to date."""
        until = waiting.deadline(at_least=_SHORTEST_WAIT)
        with waiting.holding(self._lock, until, _stalled):
            request = {"operation": operation, "window": window, "numbers": numbers}
            answer = self._exchange({**request, "serial": next(self._serials)}, until)
        if "error" in answer:
            raise BackendError(f"Deskbrid's script failed in this KWin: {answer['error']}")
        if "is_gone" in answer:
            raise NotFound("The window has closed.")
        return answer.get("result")

    def close(self) -> None:
        """It unloads itself, since it may have a window to put back first."""
        with self._lock:
            if self._waiting:
                self._waiting.reply("s", json.dumps({"operation": "leave", "numbers": []}))

    def _on_call(self, call: Invocation) -> None:
        heard = call.heard
        if heard.sender != self._kwin:
            call.refuse("AccessDenied")
        elif heard.member == "Changed":
            call.reply()
            self._on_change()
        elif (heard.member, heard.signature) == ("Exchange", "ss") and heard.body[0] == self._name:
            self._calls.put(call)
        else:
            call.refuse("UnknownMethod")

    def _exchange(self, request: dict[str, object], until: float) -> Any:
        if not self._name:
            self._load(until)
        while True:
            if self._waiting:
                self._waiting.reply("s", json.dumps(request))
                self._waiting = None
            try:
                patience = min(waiting.remaining(until), _SUSPICIOUS_SECONDS)
                self._waiting = self._calls.get(timeout=patience)
            except queue.Empty:
                if not waiting.remaining(until):
                    raise _stalled() from None
                is_loaded = self._scripting.begin("isScriptLoaded", "s", self._name).result(until)
                if not is_loaded[0] and self._calls.empty():
                    self._load(until)
                continue
            answer = json.loads(self._waiting.heard.body[1])
            self.state = answer.get("state", self.state)
            # Any other is the script's greeting, or the answer to a request that timed out.
            if answer.get("serial") == request["serial"]:
                return answer

    def _load(self, until: float) -> None:
        daemon = self._connection.unique_name
        # KWin takes its time to forget a name.
        self._name = f"deskbrid-{daemon[1:]}-{next(self._serials)}"
        heading = f"const DAEMON = {json.dumps(daemon)}, NAME = {json.dumps(self._name)};"
        source = heading.encode() + Path(__file__).with_suffix(".js").read_bytes()
        path = os.path.join(locations.runtime_folder(), f"{self._name}.js")
        write_atomically(path, source, overwrite=True, mode=0o600, durable=False)
        try:
            # The script's own `run` does nothing if KWin has given it another's number.
            self._scripting.tell("loadScript", "ss", path, self._name)
            self._scripting.begin("start").result(until)
            with contextlib.suppress(queue.Empty):
                self._calls.put(self._calls.get(timeout=waiting.remaining(until)))
        finally:
            os.unlink(path)
        self._on_change()


def _stalled() -> BackendError:
    return timed_out("KWin did not answer in time. It may be stopped or overloaded.")
