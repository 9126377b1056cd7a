"""Monitors as RandR reports them."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from Xlib import X
from Xlib.ext import randr
from Xlib.protocol import event
from Xlib.protocol import request as core

from deskbrid.backends.desktop import Observer
from deskbrid.backends.ports import Monitors
from deskbrid.backends.x11.connection import Connection, as_text
from deskbrid.backends.x11.messages import Message
from deskbrid.backends.x11.transform import IDENTITY, Transform
from deskbrid.backends.x11.transport import Refused
from deskbrid.protocol.errors import NotSupported
from deskbrid.protocol.geometry import plain_monitor, rect
from deskbrid.protocol.records import Mode, Monitor, Rotation

ROTATIONS: dict[Rotation, int] = {"normal": 1, "left": 2, "inverted": 4, "right": 8}
_SCREEN_CRTC_AND_OUTPUT_CHANGES = 0b111


@dataclass(frozen=True)
class Output:
    xid: int
    #: Replies to GetOutputInfo and, while it is enabled, GetCrtcInfo.
    info: Message
    crtc: Any
    modes: dict[int, Mode]
    transform: Transform


class RandrMonitors(Monitors):
    mechanism = "RandR"

    def __init__(self, x: Connection, observer: Observer) -> None:
        self.x, self._observer = x, observer
        self.current: list[Monitor] = []
        self.outputs: dict[str, Output] = {}
        self.config_timestamp = 0
        #: The minor version of RandR 1; 0 without it.
        self.version = 0
        self._stale = True
        with contextlib.suppress(NotSupported):
            self.opcode, first_event = x.extension("RANDR")
            self.version = self.ask(
                randr.QueryVersion, major_version=1, minor_version=5
            ).minor_version
            changes = _SCREEN_CRTC_AND_OUTPUT_CHANGES
            x.send(randr.SelectInput, opcode=self.opcode, window=x.root, mask=changes)
            x.on(first_event, None, self.invalidate)
            x.on(first_event + 1, None, self.invalidate)
        x.on(X.ConfigureNotify, event.ConfigureNotify, self._on_configure)
        x.after_events(self._refresh)

    def monitors(self) -> Sequence[Monitor]:
        with self.x:
            self.x.catch_up()
            return self.current

    def last_known(self) -> Sequence[Monitor]:
        return self.current

    def ask(self, request: Any, /, **fields: Any) -> Message:
        return self.x.ask(request, opcode=self.opcode, **fields)

    def invalidate(self, _: object = None) -> None:
        self._stale = True

    def _on_configure(self, change: Message) -> None:
        self._stale |= change.window == self.x.root

    def _refresh(self) -> None:
        if not self._stale:
            return
        try:
            monitors = self._read_outputs() if self.version >= 3 else []
        except Refused:
            return  # An output was unplugged meanwhile, and its event is on the way.
        if self.version >= 5:
            monitors = self._with_user_defined(monitors)
        if not any(monitor["enabled"] for monitor in monitors):
            size = self.x.ask(core.GetGeometry, drawable=self.x.root)
            monitors.append(
                plain_monitor(len(monitors), "root", rect(0, 0, size.width, size.height))
            )
        enabled = [monitor for monitor in monitors if monitor["enabled"]]
        if not any(monitor["primary"] for monitor in enabled):
            enabled[0]["primary"] = True
        self.current, self._stale = monitors, False
        self.x.announce(partial(self._observer.monitors_are, monitors))

    def _read_outputs(self) -> list[Monitor]:
        resources = self.ask(randr.GetScreenResourcesCurrent, window=self.x.root)
        self.config_timestamp = stamp = resources.config_timestamp
        modes = {mode.id: _describe_mode(mode) for mode in resources.modes}
        primary = self.ask(randr.GetOutputPrimary, window=self.x.root).output
        self.outputs, monitors = {}, []
        post_info = partial(self.x.post, randr.GetOutputInfo, opcode=self.opcode)
        asked = {xid: post_info(output=xid, config_timestamp=stamp) for xid in resources.outputs}
        for number, xid in enumerate(asked):
            info = self.x.wait(asked[xid])
            if info.connection == randr.Disconnected and not info.crtc:
                continue
            offered = {mode: modes[mode] for mode in info.modes if mode in modes}
            monitor = plain_monitor(number, as_text(info.name), rect(0, 0, 0, 0))
            monitor["modes"] = list(offered.values())
            crtc = info.crtc and self.ask(randr.GetCrtcInfo, crtc=info.crtc, config_timestamp=stamp)
            transform = IDENTITY
            if monitor_is_on := bool(crtc and crtc.mode in modes):
                self._fill_in(monitor, crtc, modes[crtc.mode])
                matrices = self.ask(randr.GetCrtcTransform, crtc=info.crtc)
                transform = Transform.from_reply(matrices.current_transform)
                monitor["scale"], monitor["primary"] = transform.scale, xid == primary
            monitor["enabled"] = monitor_is_on
            shown = crtc if monitor_is_on else None
            self.outputs[monitor["name"]] = Output(xid, info, shown, offered, transform)
            monitors.append(monitor)
        return monitors

    def _fill_in(self, monitor: Monitor, crtc: Any, mode: Mode) -> None:
        monitor["x"], monitor["y"] = crtc.x, crtc.y
        monitor["width"], monitor["height"] = crtc.width, crtc.height
        monitor["refresh_rate"] = mode["refresh_rate"]
        monitor["rotation"] = next(
            (n for n, bit in ROTATIONS.items() if crtc.rotation & bit), "normal"
        )

    def _with_user_defined(self, monitors: list[Monitor]) -> list[Monitor]:
        """Monitors made by `xrandr --setmonitor` take the place of the outputs that they name."""
        listed = self.ask(randr.GetMonitors, window=self.x.root, is_active=True).monitors
        defined = [entry for entry in listed if not entry.automatic]
        claimed = {xid for entry in defined for xid in entry.crtcs}
        first_id = 1 + max((monitor["id"] for monitor in monitors), default=-1)
        kept = [m for m in monitors if self.outputs[m["name"]].xid not in claimed]
        for number, entry in enumerate(defined, first_id):
            area = rect(entry.x, entry.y, entry.width_in_pixels, entry.height_in_pixels)
            kept.append(plain_monitor(number, self.x.atom_name(entry.name), area))
            kept[-1]["primary"] = bool(entry.primary)
        return kept


def _describe_mode(mode: Any) -> Mode:
    lines = mode.v_total * (2 if mode.flags & randr.DoubleScan else 1)
    dots = mode.h_total * lines / (2 if mode.flags & randr.Interlace else 1)
    rate = round(mode.dot_clock / dots, 2) if dots else 0.0
    return {"width": mode.width, "height": mode.height, "refresh_rate": rate}
