"""Changing monitors through RandR."""

import contextlib
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from Xlib import X
from Xlib.ext import randr
from Xlib.protocol import request as core

from deskbrid.backends.ports import MonitorChange, MonitorSettings
from deskbrid.backends.x11.connection import Connection
from deskbrid.backends.x11.monitors import ROTATIONS, Output, RandrMonitors
from deskbrid.backends.x11.transform import IDENTITY, Transform
from deskbrid.backends.x11.transport import Refused
from deskbrid.protocol.errors import BackendError, InvalidParams, NotSupported
from deskbrid.protocol.geometry import edge_to_edge, from_edges
from deskbrid.protocol.records import Monitor, Rect

_SIDEWAYS = ROTATIONS["left"] | ROTATIONS["right"]
_ANY_ROTATION = sum(ROTATIONS.values())


@dataclass(frozen=True)
class Scanout:
    """What one CRTC shows."""

    outputs: tuple[int, ...]
    mode: int
    mode_size: tuple[int, int]
    x: int = 0
    y: int = 0
    rotation: int = ROTATIONS["normal"]
    transform: Transform = IDENTITY

    @property
    def far_corner(self) -> tuple[int, int]:
        turned = self.mode_size[:: -1 if self.rotation & _SIDEWAYS else 1]
        width, height = self.transform.size_of(*turned)
        return self.x + width, self.y + height

    @property
    def area(self) -> Rect:
        return from_edges(self.x, self.y, *self.far_corner)


#: By CRTC; one that is absent is off.
Arrangement = dict[int, Scanout]


class RandrSettings(MonitorSettings):
    mechanism = "RandR"

    def __init__(self, monitors: RandrMonitors) -> None:
        if monitors.version < 3:
            raise NotSupported("Changing monitors needs an X server with RandR 1.3.")
        self._randr, self._x = monitors, monitors.x

    def configure(self, monitor: Monitor, change: MonitorChange) -> None:
        with self._x:
            self._x.catch_up()
            if not (output := self._randr.outputs.get(monitor["name"])):
                raise NotSupported(f"{monitor['name']} is a virtual monitor and has no settings.")
            if change.primary:
                self._send(randr.SetOutputPrimary, window=self._x.root, output=output.xid)
            else:
                present = self._present()
                self._switch(present, _from_origin(self._plan(present, output, change)))
            self._randr.invalidate()
            self._x.catch_up()

    def _present(self) -> Arrangement:
        return {
            output.info.crtc: Scanout(
                tuple(crtc.outputs),
                crtc.mode,
                _mode_size(output, crtc.mode),
                crtc.x,
                crtc.y,
                crtc.rotation,
                output.transform,
            )
            for output in self._randr.outputs.values()
            if (crtc := output.crtc)
        }

    def _plan(self, present: Arrangement, output: Output, change: MonitorChange) -> Arrangement:
        crtc = output.info.crtc
        if change.enabled is False:
            others = tuple(xid for xid in present[crtc].outputs if xid != output.xid)
            plan = {**present, crtc: replace(present[crtc], outputs=others)}
            return {key: scanout for key, scanout in plan.items() if scanout.outputs}
        if not output.crtc:
            crtc = next((free for free in output.info.crtcs if free not in present), None)
            if crtc is None or not output.modes:
                raise NotSupported("The graphics card cannot drive this monitor as well.")
            mode = next(iter(output.modes))
            beside = _screen_size(present)[0] if present else 0
            return {**present, crtc: Scanout((output.xid,), mode, _mode_size(output, mode), beside)}
        scanout = present[crtc]
        if change.mode:
            mode = next(xid for xid, offered in output.modes.items() if offered == change.mode)
            scanout = replace(scanout, mode=mode, mode_size=_mode_size(output, mode))
        if change.rotation:
            if not output.crtc.possible_rotations & ROTATIONS[change.rotation]:
                raise NotSupported("The graphics driver cannot rotate this monitor.")
            reflection = scanout.rotation & ~_ANY_ROTATION
            scanout = replace(scanout, rotation=reflection | ROTATIONS[change.rotation])
        if change.scale and (transform := Transform.for_scale(change.scale)) != scanout.transform:
            if not self._randr.ask(randr.GetCrtcTransform, crtc=crtc).has_transforms:
                raise NotSupported("The graphics driver cannot scale this monitor.")
            scanout = replace(scanout, transform=transform)
        if change.position:
            scanout = replace(scanout, x=change.position["x"], y=change.position["y"])
        return {**_make_room(present, present[crtc], scanout), crtc: scanout}

    def _switch(self, present: Arrangement, wanted: Arrangement) -> None:
        width, height = _screen_size(wanted)
        limit = self._randr.ask(randr.GetScreenSizeRange, window=self._x.root)
        if width > limit.max_width or height > limit.max_height:
            raise InvalidParams(
                f"That needs a screen of {width}x{height}, and this X server's limit is "
                f"{limit.max_width}x{limit.max_height}."
            )
        size = max(width, limit.min_width), max(height, limit.min_height)
        root = self._x.ask(core.GetGeometry, drawable=self._x.root)
        old_size = root.width, root.height
        # The screen must hold every CRTC at every step.
        roomy = max(size[0], root.width), max(size[1], root.height)
        # Apps size their text by this ratio, which only a new connection is told.
        with contextlib.closing(Connection(self._x.address)) as fresh:
            resize = partial(self._resize_screen, fresh.setup.millimetres_per_pixel)
        # The window manager sees only the end result.
        with self._x.server_grabbed():
            try:
                shown = present
                if roomy != old_size:
                    shown = self._apply(shown, _allowing_resize(present, roomy))
                    resize(*roomy)
                if size != roomy:
                    shown = self._apply(shown, _allowing_resize(wanted, size))
                    resize(*size)
                self._apply(shown, wanted)
            except Refused as refusal:
                with contextlib.suppress(Refused):
                    self._apply(present | wanted, {})
                    resize(*old_size)
                    self._apply({}, present)
                raise BackendError(f"The monitors stay as they were. {refusal.message}") from None

    def _apply(self, before: Arrangement, after: Arrangement) -> Arrangement:
        for crtc in before.keys() - after.keys():
            self._set_crtc(crtc, Scanout((), X.NONE, (0, 0)))
        for crtc, scanout in after.items():
            if scanout != before.get(crtc):
                self._set_transform(crtc, scanout.transform)
                self._set_crtc(crtc, scanout)
        return after

    def _set_transform(self, crtc: int, transform: Transform) -> None:
        """It takes effect when the CRTC is next set. One that stays keeps the user's filter."""
        matrices = self._randr.ask(randr.GetCrtcTransform, crtc=crtc)
        pending = Transform.from_reply(matrices.pending_transform)
        if matrices.has_transforms and transform != pending:
            self._send(
                randr.SetCrtcTransform,
                crtc=crtc,
                transform=tuple(transform),
                filter_name="nearest" if transform == IDENTITY else "bilinear",
                filter_params=[],
            )

    def _set_crtc(self, crtc: int, scanout: Scanout) -> None:
        reply = self._randr.ask(
            randr.SetCrtcConfig,
            crtc=crtc,
            timestamp=X.CurrentTime,
            config_timestamp=self._randr.config_timestamp,
            x=scanout.x,
            y=scanout.y,
            mode=scanout.mode,
            rotation=scanout.rotation,
            outputs=list(scanout.outputs),
        )
        if reply.status:
            raise Refused("The graphics driver refused the setting.")

    def _resize_screen(self, millimetres_per_pixel: float, width: int, height: int) -> None:
        self._send(
            randr.SetScreenSize,
            window=self._x.root,
            width=width,
            height=height,
            width_in_millimeters=round(width * millimetres_per_pixel) or 1,
            height_in_millimeters=round(height * millimetres_per_pixel) or 1,
        )

    def _send(self, request: Any, /, **fields: Any) -> None:
        self._x.send(request, opcode=self._randr.opcode, **fields)
        self._x.sync_checked()


def _allowing_resize(arrangement: Arrangement, size: tuple[int, int]) -> Arrangement:
    """The CRTCs that may be on while the screen takes this size.

    Xorg refuses a size that would not hold each of them unscaled, though it lets a magnified one
    be turned on afterwards.
    """

    def fits(scanout: Scanout) -> bool:
        right, bottom = replace(scanout, transform=IDENTITY).far_corner
        return scanout.transform == IDENTITY or (right <= size[0] and bottom <= size[1])

    return {crtc: scanout for crtc, scanout in arrangement.items() if fits(scanout)}


def _mode_size(output: Output, mode: int) -> tuple[int, int]:
    if mode not in output.modes:
        return output.crtc.width, output.crtc.height
    return output.modes[mode]["width"], output.modes[mode]["height"]


def _screen_size(arrangement: Arrangement) -> tuple[int, int]:
    rights, bottoms = zip(*(scanout.far_corner for scanout in arrangement.values()), strict=True)
    return max(rights), max(bottoms)


def _make_room(arrangement: Arrangement, old: Scanout, new: Scanout) -> Arrangement:
    if (old.x, old.y) != (new.x, new.y):
        return arrangement
    return {
        crtc: replace(scanout, **edge_to_edge(scanout.area, old.area, new.area))
        for crtc, scanout in arrangement.items()
    }


def _from_origin(arrangement: Arrangement) -> Arrangement:
    """X has no negative coordinates, so the whole arrangement shifts to start at 0,0."""
    left = min(scanout.x for scanout in arrangement.values())
    top = min(scanout.y for scanout in arrangement.values())
    return {crtc: replace(s, x=s.x - left, y=s.y - top) for crtc, s in arrangement.items()}
