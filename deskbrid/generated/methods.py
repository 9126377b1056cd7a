"""Written by `make generate`. Change the action, not this file."""

from abc import ABC, abstractmethod
from os import PathLike
from typing import Any, Literal, NotRequired, TypedDict

from deskbrid.protocol.records import HistoryEntry, KeyboardLayout, Mode, Monitor, Point, Rect, Window, Workspace


class ActionDescription(TypedDict):
    name: str
    effect: str
    summary: str
    description: str
    schema: dict[str, Any]
    example: dict[str, Any]


class ActionSummary(TypedDict):
    name: str
    effect: str
    summary: str


class ActionList(TypedDict):
    actions: list[ActionSummary]


class History(TypedDict):
    entries: list[HistoryEntry]


class Cleared(TypedDict):
    cleared: int


class Content(TypedDict):
    text: NotRequired[str]
    data: NotRequired[str]
    mime_types: list[str]


class Written(TypedDict):
    bytes: int


class Color(TypedDict):
    red: int
    green: int
    blue: int
    hex: str


class Subscriptions(TypedDict):
    events: list[str]


class Typed(TypedDict):
    typed: int


class Deleted(TypedDict):
    name: str


class SavedWindow(TypedDict):
    app_id: str
    title: str
    workspace_id: int | None
    geometry: Rect
    is_minimized: bool
    is_maximized: bool
    is_fullscreen: bool


class LayoutProfile(TypedDict):
    version: int
    name: str
    saved_at: float
    windows: list[SavedWindow]


class ProfileSummary(TypedDict):
    name: str
    saved_at: float | None
    window_count: int | None
    error: str | None


class Restored(TypedDict):
    restored: list[Window]
    missing: list[SavedWindow]


class Pong(TypedDict):
    version: str


class Screenshot(TypedDict):
    screenshot_id: str
    path: str
    width: int
    height: int
    format: Literal['png', 'jpeg']
    region: Rect
    scale: float
    clipped: bool
    covered: NotRequired[bool]
    data: NotRequired[str]


class Capability(TypedDict):
    supported: bool
    degraded: bool
    mechanism: str | None
    reason: str | None


class Capabilities(TypedDict):
    actions: dict[str, Capability]


class Check(TypedDict):
    name: str
    ok: bool
    detail: str
    remedy: str | None


class Health(TypedDict):
    ok: bool
    checks: list[Check]


class IdleTime(TypedDict):
    idle_seconds: float


class SystemInfo(TypedDict):
    version: str
    pid: int
    hostname: str
    kernel: str
    desktop: str | None
    desktop_version: str | None
    session_type: str | None
    monitors: list[Monitor]
    environment: dict[str, str]
    display: NotRequired[str]
    window_manager: NotRequired[str | None]


class Activated(TypedDict):
    launched: bool
    window: Window


class Closed(TypedDict):
    window_id: str
    closed: bool


class ActionMethods(ABC):
    @abstractmethod
    def call(self, action: str, /, **params: object) -> Any: ...

    def actions_describe(
        self,
        name: str | int,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> ActionDescription:
        """Describe one action, with a JSON Schema of its parameters and an example.

        name: An action's name.
        """
        reply: ActionDescription = self.call(
            'actions.describe',
            name=name,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def actions_list(
        self,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> ActionList:
        """List every action.
        """
        reply: ActionList = self.call(
            'actions.list',
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def clipboard_history(
        self,
        *,
        limit: int | None = None,
        query: str | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> History:
        """List the texts that any app has copied, newest first.

        The history is in memory only, and never holds what a password manager marked as secret.

        limit: The most entries to return (default 200).
        query: Only entries that hold this, in any case.
        """
        reply: History = self.call(
            'clipboard.history',
            limit=limit,
            query=query,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def clipboard_history_clear(
        self,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Cleared:
        """Forget the clipboard's history.
        """
        reply: Cleared = self.call(
            'clipboard.history.clear',
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def clipboard_read(
        self,
        *,
        mime_type: str | int | None = None,
        selection: Literal['clipboard', 'primary'] | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Content:
        """Read the clipboard, byte for byte.

        Text comes as text; other types, and text that is not UTF-8, come as data in base64.
        mime_types lists all that is on offer. An empty clipboard reads as empty text.

        mime_type: The type to read; by default plain text.
        selection: primary is what a middle click pastes (default clipboard).
        """
        reply: Content = self.call(
            'clipboard.read',
            mime_type=mime_type,
            selection=selection,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def clipboard_write(
        self,
        text: str | None = None,
        *,
        data: bytes | None = None,
        mime_type: str | int | None = None,
        selection: Literal['clipboard', 'primary'] | None = None,
        secret: bool | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Written:
        """Copy text or data.

        It stays until something else is copied or the daemon ends.

        text: The text to copy.
        data: Or any bytes, in base64, with mime_type.
        mime_type: The content's type; by default plain text.
        selection: primary is what a middle click pastes (default clipboard).
        secret: Keep it out of every clipboard history.
        """
        reply: Written = self.call(
            'clipboard.write',
            text=text,
            data=data,
            mime_type=mime_type,
            selection=selection,
            secret=secret,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def color_pick(
        self,
        x: int,
        y: int,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Color:
        """Get the colour of one pixel.

        x: Pixels from the desktop's left edge.
        y: Pixels from the desktop's top edge.
        """
        reply: Color = self.call(
            'color.pick',
            x=x,
            y=y,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def events_subscribe(
        self,
        events: list[str] | None = None,
        *,
        initial: bool | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Subscriptions:
        """Receive events on this connection until it closes.

        With no patterns, every event comes. The reply lists the patterns that are now active, and
        comes before the first event.

        events: Event names or globs, such as window.*.
        initial: First replay the present state as events.
        """
        reply: Subscriptions = self.call(
            'events.subscribe',
            events=events,
            initial=initial,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def events_unsubscribe(
        self,
        events: list[str] | None = None,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Subscriptions:
        """End some of this connection's subscriptions, or all of them.

        events: Event names or globs, such as window.*.
        """
        reply: Subscriptions = self.call(
            'events.unsubscribe',
            events=events,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def input_keyboard(
        self,
        action: Literal['type', 'key', 'combo', 'down', 'up'],
        *,
        text: str | None = None,
        key: str | int | None = None,
        keys: str | list[str] | None = None,
        window_id: str | int | None = None,
        delay_ms: int | None = None,
        method: Literal['keys', 'paste'] | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Typed:
        """Type text, or press a key or a combination.

        Any text arrives exactly, whatever the layout, Caps Lock or held keys. A newline is Return
        and a tab is Tab. With window_id, that window is focused first, and typing stops if it loses
        the focus. Typing also stops if the client disconnects.

        The paste method uses the app's own paste shortcut, keeps the text out of clipboard
        histories, and puts the clipboard's content back. It can confirm only that the app fetched
        the text. A key pressed with down stays so until up,
        or for 30 seconds.

        action: What to do.
        text: The text to type.
        key: A character, or a name such as Return, F5 or ctrl.
        keys: Keys to press together, such as ctrl+shift+t.
        window_id: An id, the word focused, an app id, a title, or part of an app id or title.
        delay_ms: A pause between characters.
        method: How to enter it; paste is much faster for long text (default keys).
        """
        reply: Typed = self.call(
            'input.keyboard',
            action=action,
            text=text,
            key=key,
            keys=keys,
            window_id=window_id,
            delay_ms=delay_ms,
            method=method,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def input_layout_set(
        self,
        layout: str | int,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> KeyboardLayout:
        """Switch to another of the user's keyboard layouts.

        layout: A name, description or index from input.layouts.list.
        """
        reply: KeyboardLayout = self.call(
            'input.layout.set',
            layout=layout,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def input_layouts_list(
        self,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> list[KeyboardLayout]:
        """List the keyboard layouts that the user has set up.
        """
        reply: list[KeyboardLayout] = self.call(
            'input.layouts.list',
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def input_mouse(
        self,
        action: Literal['move', 'click', 'double_click', 'down', 'up', 'scroll'],
        x: int | None = None,
        y: int | None = None,
        *,
        button: Literal['left', 'middle', 'right', 'back', 'forward'] | None = None,
        dx: int | None = None,
        dy: int | None = None,
        hold_ms: int | None = None,
        modifiers: str | list[str] | None = None,
        screenshot_id: str | int | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Point:
        """Move, click or scroll, at a point or where the pointer is.

        A point that is on no monitor is refused. A button pressed with down stays so until up, or
        for 30 seconds.

        action: What to do.
        x: Where, from the left.
        y: Where, from the top.
        button: Which button (default left).
        dx: Notches to the right, or left if negative.
        dy: Notches down, or up if negative.
        hold_ms: How long the button stays down.
        modifiers: Keys to hold meanwhile, such as ctrl+shift.
        screenshot_id: Take the coordinates as pixels of this screenshot.
        """
        reply: Point = self.call(
            'input.mouse',
            action=action,
            x=x,
            y=y,
            button=button,
            dx=dx,
            dy=dy,
            hold_ms=hold_ms,
            modifiers=modifiers,
            screenshot_id=screenshot_id,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def input_mouse_drag(
        self,
        from_x: int,
        from_y: int,
        to_x: int,
        to_y: int,
        *,
        button: Literal['left', 'middle', 'right', 'back', 'forward'] | None = None,
        duration_ms: int | None = None,
        modifiers: str | list[str] | None = None,
        screenshot_id: str | int | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Point:
        """Press a button at one point, move in a straight line, and release it at another.

        from_x: Pixels from the desktop's left edge.
        from_y: Pixels from the desktop's top edge.
        to_x: Pixels from the desktop's left edge.
        to_y: Pixels from the desktop's top edge.
        button: Which button (default left).
        duration_ms: How long the way takes (default 200).
        modifiers: Keys to hold meanwhile, such as ctrl+shift.
        screenshot_id: Take the coordinates as pixels of this screenshot.
        """
        reply: Point = self.call(
            'input.mouse.drag',
            from_x=from_x,
            from_y=from_y,
            to_x=to_x,
            to_y=to_y,
            button=button,
            duration_ms=duration_ms,
            modifiers=modifiers,
            screenshot_id=screenshot_id,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def input_mouse_position(
        self,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Point:
        """Get the pointer's position.
        """
        reply: Point = self.call(
            'input.mouse.position',
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def layout_profiles_delete(
        self,
        name: str | int,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Deleted:
        """Delete a saved layout.

        name: The profile's name.
        """
        reply: Deleted = self.call(
            'layout_profiles.delete',
            name=name,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def layout_profiles_get(
        self,
        name: str | int,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> LayoutProfile:
        """Show a saved layout.

        name: The profile's name.
        """
        reply: LayoutProfile = self.call(
            'layout_profiles.get',
            name=name,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def layout_profiles_list(
        self,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> list[ProfileSummary]:
        """List the saved layouts.
        """
        reply: list[ProfileSummary] = self.call(
            'layout_profiles.list',
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def layout_profiles_restore(
        self,
        name: str | int,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Restored:
        """Put the windows back as a layout has them.

        Windows are matched by app id and then by likeness of title, so this works after the apps
        have restarted. It starts no app: missing lists the saved windows that have no match.

        name: The profile's name.
        """
        reply: Restored = self.call(
            'layout_profiles.restore',
            name=name,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def layout_profiles_save(
        self,
        name: str | int,
        *,
        overwrite: bool | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> LayoutProfile:
        """Save every window's place, workspace and state.

        name: The profile's name.
        overwrite: Replace what is already there.
        """
        reply: LayoutProfile = self.call(
            'layout_profiles.save',
            name=name,
            overwrite=overwrite,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def monitor_disable(
        self,
        output: str | int,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Monitor:
        """Turn a monitor off, unless it is the last one.

        output: A monitor's name or id, or the word primary.
        """
        reply: Monitor = self.call(
            'monitor.disable',
            output=output,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def monitor_enable(
        self,
        output: str | int,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Monitor:
        """Turn a monitor on, in its preferred mode, to the right of the others.

        output: A monitor's name or id, or the word primary.
        """
        reply: Monitor = self.call(
            'monitor.enable',
            output=output,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def monitor_list(
        self,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> list[Monitor]:
        """List the connected monitors.
        """
        reply: list[Monitor] = self.call(
            'monitor.list',
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def monitor_set_position(
        self,
        output: str | int,
        x: int,
        y: int,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Monitor:
        """Move a monitor. On X11 all monitors then shift so that the desktop starts at 0,0.

        output: A monitor's name or id, or the word primary.
        x: Pixels from the desktop's left edge.
        y: Pixels from the desktop's top edge.
        """
        reply: Monitor = self.call(
            'monitor.set_position',
            output=output,
            x=x,
            y=y,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def monitor_set_primary(
        self,
        output: str | int,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Monitor:
        """Make a monitor the primary one.

        output: A monitor's name or id, or the word primary.
        """
        reply: Monitor = self.call(
            'monitor.set_primary',
            output=output,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def monitor_set_resolution(
        self,
        output: str | int,
        width: int,
        height: int,
        *,
        refresh_rate: float | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Monitor:
        """Switch a monitor to one of its modes. Its neighbours stay edge to edge with it.

        output: A monitor's name or id, or the word primary.
        width: The width in pixels.
        height: The height in pixels.
        refresh_rate: In hertz; by default the nearest to the present one.
        """
        reply: Monitor = self.call(
            'monitor.set_resolution',
            output=output,
            width=width,
            height=height,
            refresh_rate=refresh_rate,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def monitor_set_rotation(
        self,
        output: str | int,
        rotation: Literal['normal', 'left', 'inverted', 'right'],
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Monitor:
        """Rotate a monitor's picture.

        output: A monitor's name or id, or the word primary.
        rotation: Which way to turn the picture.
        """
        reply: Monitor = self.call(
            'monitor.set_rotation',
            output=output,
            rotation=rotation,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def monitor_set_scale(
        self,
        output: str | int,
        scale: float,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Monitor:
        """Make everything on a monitor larger or smaller.

        On X11 this stretches the picture, as xrandr --scale does with the inverse factor.

        output: A monitor's name or id, or the word primary.
        scale: Monitor pixels for each desktop pixel.
        """
        reply: Monitor = self.call(
            'monitor.set_scale',
            output=output,
            scale=scale,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def ping(
        self,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Pong:
        """Check that the daemon answers.
        """
        reply: Pong = self.call(
            'ping',
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def screenshot(
        self,
        *,
        monitor: str | int | None = None,
        region: Rect | None = None,
        window_id: str | int | None = None,
        output: str | PathLike[str] | None = None,
        overwrite: bool | None = None,
        format: Literal['png', 'jpeg'] | None = None,
        max_size: int | None = None,
        inline: bool | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Screenshot:
        """Capture the desktop, a monitor, a region or a window.

        region in the reply is what the image shows, and clipped says that part of the target was off
        the screen. A desktop point is at image pixel (point - region's corner) x scale. For a window,
        covered says that something lay over it. Without output, the file goes to a private folder
        that keeps the newest 256 MiB until logout.

        monitor: A monitor's name or id, or the word primary.
        region: An area of the desktop.
        window_id: An id, the word focused, an app id, a title, or part of an app id or title.
        output: The file to write.
        overwrite: Replace what is already there.
        format: By default as output ends, or png.
        max_size: Shrink the longer side to this many pixels.
        inline: Also return the image, as data in base64.
        """
        reply: Screenshot = self.call(
            'screenshot',
            monitor=monitor,
            region=region,
            window_id=window_id,
            output=output,
            overwrite=overwrite,
            format=format,
            max_size=max_size,
            inline=inline,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def system_capabilities(
        self,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Capabilities:
        """Say which actions work here, by what means, and why the others do not.
        """
        reply: Capabilities = self.call(
            'system.capabilities',
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def system_health(
        self,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Health:
        """Try each part of the desktop, and give the remedy for any that fails.
        """
        reply: Health = self.call(
            'system.health',
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def system_idle(
        self,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> IdleTime:
        """Get the time since the last input. On X11, input from Deskbrid counts too.
        """
        reply: IdleTime = self.call(
            'system.idle',
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def system_info(
        self,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> SystemInfo:
        """Describe the machine and its desktop.

        desktop is null when there is none. environment holds the variables that make an app appear
        on this desktop.
        """
        reply: SystemInfo = self.call(
            'system.info',
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def windows_activate_or_launch(
        self,
        app_id: str | int,
        *,
        command: list[str] | None = None,
        workdir: str | PathLike[str] | None = None,
        env: dict[str, str] | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Activated:
        """Focus an app's window, starting the app if it has none.

        Waits up to 20 seconds for the window. The app does not end with the daemon, unless the
        desktop is the daemon's own.

        app_id: The app id of its windows, in any case.
        command: The program and its arguments; by default the app id.
        workdir: Where it starts; by default at home.
        env: More environment variables.
        """
        reply: Activated = self.call(
            'windows.activate_or_launch',
            app_id=app_id,
            command=command,
            workdir=workdir,
            env=env,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def windows_close(
        self,
        window_id: str | int,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Closed:
        """Ask a window to close, as its close button does.

        closed is false if the app stays, for instance to ask about unsaved work. A window_id that
        matches several windows is refused.

        window_id: An id, the word focused, an app id, a title, or part of an app id or title.
        """
        reply: Closed = self.call(
            'windows.close',
            window_id=window_id,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def windows_focus(
        self,
        window_id: str | int,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Window:
        """Give a window the keyboard, even if it is minimised or on another workspace.

        window_id: An id, the word focused, an app id, a title, or part of an app id or title.
        """
        reply: Window = self.call(
            'windows.focus',
            window_id=window_id,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def windows_fullscreen(
        self,
        window_id: str | int,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Window:
        """Make a window fill its whole monitor. windows.restore undoes it.

        window_id: An id, the word focused, an app id, a title, or part of an app id or title.
        """
        reply: Window = self.call(
            'windows.fullscreen',
            window_id=window_id,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def windows_get(
        self,
        window_id: str | int,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Window:
        """Describe one window.

        window_id: An id, the word focused, an app id, a title, or part of an app id or title.
        """
        reply: Window = self.call(
            'windows.get',
            window_id=window_id,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def windows_list(
        self,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> list[Window]:
        """List the windows, most recently used first.
        """
        reply: list[Window] = self.call(
            'windows.list',
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def windows_maximize(
        self,
        window_id: str | int,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Window:
        """Make a window fill its monitor's work area.

        window_id: An id, the word focused, an app id, a title, or part of an app id or title.
        """
        reply: Window = self.call(
            'windows.maximize',
            window_id=window_id,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def windows_minimize(
        self,
        window_id: str | int,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Window:
        """Hide a window. On i3 it goes to the scratchpad.

        window_id: An id, the word focused, an app id, a title, or part of an app id or title.
        """
        reply: Window = self.call(
            'windows.minimize',
            window_id=window_id,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def windows_move_resize(
        self,
        window_id: str | int,
        *,
        x: int | None = None,
        y: int | None = None,
        width: int | None = None,
        height: int | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Window:
        """Move or resize a window's visible frame.

        What is left out stays as it is. A maximised, full-screen or tiled window leaves that state
        first. An app can bend the size, as a terminal does; the reply has the real one.

        window_id: An id, the word focused, an app id, a title, or part of an app id or title.
        x: Pixels from the desktop's left edge.
        y: Pixels from the desktop's top edge.
        width: The width in pixels.
        height: The height in pixels.
        """
        reply: Window = self.call(
            'windows.move_resize',
            window_id=window_id,
            x=x,
            y=y,
            width=width,
            height=height,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def windows_restore(
        self,
        window_id: str | int,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Window:
        """Bring a window back from being minimised, maximised or full-screen.

        window_id: An id, the word focused, an app id, a title, or part of an app id or title.
        """
        reply: Window = self.call(
            'windows.restore',
            window_id=window_id,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def windows_tile(
        self,
        window_id: str | int,
        preset: Literal['left', 'right', 'top', 'bottom', 'top_left', 'top_right', 'bottom_left', 'bottom_right', 'center', 'fill'],
        *,
        monitor: str | int | None = None,
        padding: int | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Window:
        """Put a window in a half or a corner of a monitor, clear of the panels.

        The monitor is by default the window's own. center keeps the window's size.

        window_id: An id, the word focused, an app id, a title, or part of an app id or title.
        preset: Where to put it.
        monitor: A monitor's name or id, or the word primary.
        padding: The gap around it, in pixels.
        """
        reply: Window = self.call(
            'windows.tile',
            window_id=window_id,
            preset=preset,
            monitor=monitor,
            padding=padding,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def workspaces_list(
        self,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> list[Workspace]:
        """List the workspaces.

        Ids count from 0. On i3 they are the workspaces' own numbers, and negative for those that
        have only a name.
        """
        reply: list[Workspace] = self.call(
            'workspaces.list',
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def workspaces_move_window(
        self,
        window_id: str | int,
        workspace_id: int,
        *,
        follow: bool | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Window:
        """Move a window to a workspace.

        window_id: An id, the word focused, an app id, a title, or part of an app id or title.
        workspace_id: An id from workspaces.list.
        follow: Go there too, and focus the window.
        """
        reply: Window = self.call(
            'workspaces.move_window',
            window_id=window_id,
            workspace_id=workspace_id,
            follow=follow,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def workspaces_switch(
        self,
        workspace_id: int,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Workspace:
        """Show a workspace. On i3, a new number makes one.

        workspace_id: An id from workspaces.list.
        """
        reply: Workspace = self.call(
            'workspaces.switch',
            workspace_id=workspace_id,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply
