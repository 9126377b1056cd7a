"""Staying attached to a desktop that may start later, restart or end."""

import contextlib
import logging
import threading
import time
from collections.abc import Mapping

from deskbrid import waiting
from deskbrid.backends.desktop import Desktop, DesktopSource
from deskbrid.backends.detect import Detector
from deskbrid.control.events import EventHub
from deskbrid.control.history import ClipboardHistory
from deskbrid.control.tracker import Tracker
from deskbrid.protocol.errors import BackendError, DeskbridError, timed_out

log = logging.getLogger(__name__)

_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 0.1, 5.0
_CLOSE_PATIENCE = 1


class Attachment(DesktopSource):
    def __init__(self, detector: Detector, hub: EventHub, history: ClipboardHistory) -> None:
        self._detector, self._hub, self._history = detector, hub, history
        self._lock = threading.Lock()
        self._attached: tuple[Desktop, Tracker] | None = None
        self._detached, self._is_closed = threading.Event(), False
        self._detached.set()
        hub.on_demand(["window.changed"], self._pass_on_demand)

    def _pass_on_demand(self) -> None:
        if attached := self._attached:
            attached[1].demand_changed()

    def current(self) -> Desktop:
        if attached := self._attached:
            if attached[0].is_alive():
                return attached[0]
            self._detach(attached[1])
        with waiting.holding(
            self._lock,
            waiting.deadline(at_least=1),
            lambda: timed_out("The desktop did not answer in time."),
        ):
            if self._is_closed:
                raise BackendError("The daemon is stopping.")
            if not self._attached:
                tracker = Tracker(self._hub, self._history, self._detach)
                desktop = self._detector.attach(tracker)
                log.info("Attached to the %s desktop %s", desktop.name, desktop.details)
                tracker.start(desktop)
                self._attached = desktop, tracker
                self._detached.clear()
                tracker.demand_changed()
            return self._attached[0]

    def environment(self) -> Mapping[str, str]:
        if (attached := self._attached) and attached[0].is_alive():
            return attached[0].environment
        return self._detector.environment()

    def _detach(self, tracker: Tracker) -> None:
        with self._lock:
            if not self._attached or self._attached[1] is not tracker:
                return
            desktop, self._attached = self._attached[0], None
            log.warning("The %s desktop has gone", desktop.name)
            tracker.stop()
            self._detached.set()
        desktop.close()

    def close(self) -> None:
        """Take back what we put on the desktop. One that hangs does not keep the daemon alive."""

        def leave() -> None:
            with self._lock:
                # Subscribers hear nothing: the desktop and its windows are still there.
                attached, self._attached, self._is_closed = self._attached, None, True
            with contextlib.suppress(DeskbridError):
                if attached:
                    attached[0].close()

        (leaving := threading.Thread(target=leave, name="leave", daemon=True)).start()
        leaving.join(_CLOSE_PATIENCE)

    def keep_attached(self) -> None:
        """Runs for ever. Subscribers get their events even if no request prompts an attempt."""
        delay, complaint = _FIRST_RETRY_SECONDS, ""
        while self._detached.wait():
            try:
                self.current()
                delay, complaint = _FIRST_RETRY_SECONDS, ""
            except DeskbridError as error:
                if complaint != error.message:
                    log.warning("%s", complaint := error.message)
            except Exception:
                log.exception("Attaching to the desktop failed")
            if self._detached.is_set():
                time.sleep(delay)
                delay = min(delay * 2, _LONGEST_RETRY_SECONDS)
