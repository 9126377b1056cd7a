"""Written by `make generate`. Change the action, not this file."""

from abc import ABC, abstractmethod
from os import PathLike
from typing import Any, Literal, NotRequired, TypedDict

from deskbrid.protocol.records import Element, HistoryEntry, KeyboardLayout, Mode, Monitor, Point, Rect, Window, Workspace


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


class AppAction(TypedDict):
    action: str
    name: str


class App(TypedDict):
    app_id: str
    name: str
    comment: str | None
    generic_name: str | None
    icon: str | None
    exec: str | None
    terminal: bool
    hidden: bool
    wm_class: str | None
    categories: list[str]
    keywords: list[str]
    mime_types: list[str]
    actions: list[AppAction]
    path: str


class LaunchedApp(TypedDict):
    app_id: str
    pid: int
    pids: list[int]


class AppSummary(TypedDict):
    app_id: str
    name: str
    comment: str | None


class AppList(TypedDict):
    apps: list[AppSummary]


class AudioDevice(TypedDict):
    id: int
    name: str
    volume: int
    is_muted: bool
    is_default: bool
    is_monitor: bool
    description: str


class Sinks(TypedDict):
    sinks: list[AudioDevice]


class Sources(TypedDict):
    sources: list[AudioDevice]


class AuditEntry(TypedDict):
    version: int
    timestamp: float
    pid: int
    profile: str
    action: str
    verb: str | None
    status: str
    code: str | None
    duration_ms: float


class AuditEntries(TypedDict):
    entries: list[AuditEntry]
    lost: int


class Reply(TypedDict):
    type: str
    status: str
    data: NotRequired[Any]
    error: NotRequired[dict[str, Any]]
    id: NotRequired[Any]
    request_id: Any


class BatchResults(TypedDict):
    results: list[Reply]


class BluetoothDevice(TypedDict):
    address: str
    name: str
    icon: str | None
    rssi: int | None
    battery: int | None
    is_paired: bool
    is_trusted: bool
    is_connected: bool


class BluetoothAddress(TypedDict):
    address: str


class BluetoothAdapter(TypedDict):
    address: str
    name: str
    is_powered: bool
    is_scanning: bool


class BluetoothList(TypedDict):
    adapters: list[BluetoothAdapter]
    devices: list[BluetoothDevice]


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


class PauseState(TypedDict):
    paused: bool


class Subscriptions(TypedDict):
    events: list[str]


class PlacedFile(TypedDict):
    path: str


class DeletedFile(TypedDict):
    path: str
    trash_path: str | None


class FileEntry(TypedDict):
    name: str
    type: Literal['file', 'directory', 'symlink', 'fifo', 'socket', 'device']
    size: int
    mode: str
    modified_at: float
    path: str
    target: str | None
    line: NotRequired[int]
    text: NotRequired[str]


class FolderListing(TypedDict):
    entries: list[FileEntry]
    truncated: bool


class MadeFolder(TypedDict):
    path: str
    created: bool


class FileContent(TypedDict):
    content: NotRequired[str]
    data: NotRequired[str]
    bytes: int
    size: int
    truncated: bool


class FoundFiles(TypedDict):
    entries: list[FileEntry]
    truncated: bool
    unreadable: int


class FileWatch(TypedDict):
    watch_id: str
    path: str


class WrittenFile(TypedDict):
    path: str
    bytes: int


class Typed(TypedDict):
    typed: int


class JobState(TypedDict):
    job_id: str
    action: str
    state: Literal['running', 'finished', 'cancelled']
    started_at: float
    reply: NotRequired[Reply]


class JobList(TypedDict):
    jobs: list[JobState]


class JournalEntry(TypedDict):
    timestamp: float
    priority: str | None
    unit: str | None
    identifier: str | None
    pid: int | None
    message: str


class JournalEntries(TypedDict):
    entries: list[JournalEntry]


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


class Player(TypedDict):
    player: str
    status: str
    position: float | None
    length: float | None
    volume: int | None
    artists: list[str]
    album: str | None
    url: str | None
    title: str | None


class PlayerList(TypedDict):
    players: list[Player]


class NetworkInterface(TypedDict):
    name: str
    type: str
    state: str
    connection: str | None
    mac: str | None
    gateway: str | None
    dns: list[str]
    addresses: list[str]


class NetworkInterfaces(TypedDict):
    interfaces: list[NetworkInterface]


class NetworkConnection(TypedDict):
    name: str
    type: str
    connection_state: str
    interfaces: list[str]
    is_primary: bool


class NetworkStatus(TypedDict):
    state: str
    connectivity: str
    wifi_enabled: bool
    connections: list[NetworkConnection]


class WifiNetwork(TypedDict):
    ssid: str
    bssid: str
    signal: int
    frequency_mhz: int
    security: str
    interface: str
    is_connected: bool


class WifiNetworks(TypedDict):
    networks: list[WifiNetwork]


class NotificationId(TypedDict):
    notification_id: int


class Notification(TypedDict):
    notification_id: int | None
    timestamp: float
    app_name: str
    urgency: str
    icon: str
    actions: dict[str, str]
    body: str
    title: str


class NotificationHistory(TypedDict):
    entries: list[Notification]


class Pong(TypedDict):
    version: str


class ProcessPresence(TypedDict):
    exists: bool


class Process(TypedDict):
    pid: int
    ppid: int
    name: str
    user: str
    status: str
    memory_bytes: int
    cpu_seconds: float
    cpu_percent: NotRequired[float]
    started_at: float
    command: list[str]


class ProcessList(TypedDict):
    processes: list[Process]


class SentSignal(TypedDict):
    pid: int
    signal: str


class StartedProcess(TypedDict):
    pid: int


class EndedProcess(TypedDict):
    pid: int
    exit_code: int | None


class ProfilesInUse(TypedDict):
    profiles: list[str]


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
    marks: NotRequired[list[str]]
    data: NotRequired[str]


class ImageDifference(TypedDict):
    changed: bool
    changed_pixels: int
    percent_changed: float
    bounding_box: Rect | None
    diff_path: NotRequired[str]


class OcrWord(TypedDict):
    x: int
    y: int
    width: int
    height: int
    text: str
    confidence: float


class OcrText(TypedDict):
    text: str
    confidence: float
    words: NotRequired[list[OcrWord]]
    covered: NotRequired[bool]


class UnitStatus(TypedDict):
    name: str
    load_state: str
    active_state: str
    sub_state: str
    description: str
    unit_file_state: str | None
    main_pid: int | None
    result: str | None


class Unit(TypedDict):
    name: str
    load_state: str
    active_state: str
    sub_state: str
    description: str


class Units(TypedDict):
    units: list[Unit]


class Brightness(TypedDict):
    device: str
    percent: int
    brightness: int
    max_brightness: int
    devices: list[str]


class Battery(TypedDict):
    percentage: float | None
    state: str | None
    seconds_to_empty: int | None
    seconds_to_full: int | None
    kind: str
    model: str


class BatteryStatus(TypedDict):
    percentage: float | None
    state: str | None
    seconds_to_empty: int | None
    seconds_to_full: int | None
    on_battery: bool
    batteries: list[Battery]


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
    optional: NotRequired[bool]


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


class InhibitorId(TypedDict):
    inhibitor_id: str


class Inhibitor(TypedDict):
    inhibitor_id: str | None
    what: list[str]
    mode: str
    who: str
    pid: int
    why: str


class InhibitorList(TypedDict):
    inhibitors: list[Inhibitor]


class PowerDone(TypedDict):
    action: str


class Space(TypedDict):
    total_bytes: int
    available_bytes: int
    used_percent: float


class Disk(TypedDict):
    total_bytes: int
    available_bytes: int
    used_percent: float
    path: str
    device: str


class Resources(TypedDict):
    cpu_count: int
    cpu_percent: float
    load_average: list[float]
    uptime_seconds: int
    memory: Space
    swap: Space
    disks: list[Disk]


class LoginSession(TypedDict):
    id: str
    user: str
    uid: int
    seat: str | None
    type: str
    tty: str | None
    is_active: bool
    is_remote: bool
    is_locked: bool


class LoginSessions(TypedDict):
    sessions: list[LoginSession]


class TerminalState(TypedDict):
    terminal_id: str
    pid: int
    rows: int
    cols: int
    exit_code: int | None
    unread_bytes: int
    command: list[str]


class TerminalList(TypedDict):
    terminals: list[TerminalState]


class TerminalOutput(TypedDict):
    output: str
    matched: NotRequired[bool]
    closed: bool
    exit_code: int | None
    dropped_bytes: int


class TerminalCursor(TypedDict):
    row: int
    col: int
    visible: bool


class TerminalScreen(TypedDict):
    lines: list[str]
    cursor: TerminalCursor
    matched: NotRequired[bool]


class TerminalInput(TypedDict):
    bytes_written: int


class Timer(TypedDict):
    name: str
    active_state: str
    sub_state: str
    activates: str
    next_run: float | None
    last_run: float | None


class Timers(TypedDict):
    timers: list[Timer]


class ChosenFile(TypedDict):
    path: str
    dialog: str


class ElementText(TypedDict):
    text: str
    source: Literal['accessibility', 'ocr']
    truncated: NotRequired[bool]


class Snapshot(TypedDict):
    snapshot_id: str
    window_id: str
    source: Literal['accessibility', 'ocr']
    truncated: bool
    text: NotRequired[str]
    elements: NotRequired[list[Element]]
    removed: NotRequired[list[str]]


class Met(TypedDict):
    value: Any
    elapsed_ms: int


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
        """List every action that this connection's profile allows.
        """
        reply: ActionList = self.call(
            'actions.list',
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def apps_get(
        self,
        app_id: str | int,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> App:
        """Describe an installed app.

        app_id: An id from apps.list, its last part, or an app's name, in any case.
        """
        reply: App = self.call(
            'apps.get',
            app_id=app_id,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def apps_launch(
        self,
        app_id: str | int,
        files: list[str] | None = None,
        *,
        action: str | int | None = None,
        workdir: str | PathLike[str] | None = None,
        env: dict[str, str] | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> LaunchedApp:
        """Start an installed app, as a menu would.

        It returns once the program runs, and process.wait tells how it ended. To wait for a window,
        use windows.activate_or_launch. The app outlives the daemon.

        app_id: An id from apps.list, its last part, or an app's name, in any case.
        files: Absolute paths or URLs to open.
        action: One of its actions from apps.get.
        workdir: Where it starts; by default at home.
        env: More environment variables.
        """
        reply: LaunchedApp = self.call(
            'apps.launch',
            app_id=app_id,
            files=files,
            action=action,
            workdir=workdir,
            env=env,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def apps_list(
        self,
        *,
        hidden: bool | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> AppList:
        """List the installed apps by name, in the daemon's language.

        hidden: Include apps that this desktop's menu leaves out.
        """
        reply: AppList = self.call(
            'apps.list',
            hidden=hidden,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def apps_search(
        self,
        query: str | int,
        *,
        hidden: bool | None = None,
        limit: int | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> AppList:
        """Find installed apps, the best match first.

        query: Words from its name, keywords or description, in any case.
        hidden: Include apps that this desktop's menu leaves out.
        limit: The most apps to return (default 20).
        """
        reply: AppList = self.call(
            'apps.search',
            query=query,
            hidden=hidden,
            limit=limit,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def audio_list_sinks(
        self,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Sinks:
        """List the speakers and other outputs.
        """
        reply: Sinks = self.call(
            'audio.list_sinks',
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def audio_list_sources(
        self,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Sources:
        """List the microphones and other inputs.
        """
        reply: Sources = self.call(
            'audio.list_sources',
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def audio_mute(
        self,
        muted: bool | None = None,
        *,
        device: str | int | None = None,
        kind: Literal['sink', 'source'] | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> AudioDevice:
        """Mute or unmute a device.

        muted: false brings the sound back (default True).
        device: A device's name, id or description; by default the default one.
        kind: A sink plays sound; a source records it (default sink).
        """
        reply: AudioDevice = self.call(
            'audio.mute',
            muted=muted,
            device=device,
            kind=kind,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def audio_set_default(
        self,
        device: str | int,
        *,
        kind: Literal['sink', 'source'] | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> AudioDevice:
        """Choose the device that apps use unless they ask for another.

        device: A device's name, id or description.
        kind: A sink plays sound; a source records it (default sink).
        """
        reply: AudioDevice = self.call(
            'audio.set_default',
            device=device,
            kind=kind,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def audio_set_volume(
        self,
        volume: int,
        *,
        device: str | int | None = None,
        kind: Literal['sink', 'source'] | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> AudioDevice:
        """Set the volume of every channel of a device. A muted one stays muted.

        volume: In percent; above 100 distorts.
        device: A device's name, id or description; by default the default one.
        kind: A sink plays sound; a source records it (default sink).
        """
        reply: AudioDevice = self.call(
            'audio.set_volume',
            volume=volume,
            device=device,
            kind=kind,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def audit_log(
        self,
        *,
        limit: int | None = None,
        action_type: str | int | None = None,
        status: Literal['ok', 'error', 'denied'] | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> AuditEntries:
        """List the changes that clients asked for and the requests that were refused, newest first.

        lost counts the entries that this daemon could not write, as on a full disk.

        limit: The most entries to return (default 100).
        action_type: Only this action, or a glob such as input.* (default *).
        status: Only this outcome; error includes denied.
        """
        reply: AuditEntries = self.call(
            'audit.log',
            limit=limit,
            action_type=action_type,
            status=status,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def batch(
        self,
        steps: list[dict[str, Any]],
        *,
        stop_on_error: bool | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> BatchResults:
        """Run several requests in order. Its effect is that of its steps.

        Every step is checked and authorised before the first runs, and no other client's input comes
        between theirs. results has the reply of each step that ran. If one fails, the batch fails
        with that step's code and has the results in its details; keys that it held are released.

        steps: The requests, in order.
        stop_on_error: Leave out the steps after one that fails (default True).
        """
        reply: BatchResults = self.call(
            'batch',
            steps=steps,
            stop_on_error=stop_on_error,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def bluetooth_connect(
        self,
        address: str | int,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> BluetoothDevice:
        """Connect to a device. Most need bluetooth.pair first.

        address: A device's address, or its whole name.
        """
        reply: BluetoothDevice = self.call(
            'bluetooth.connect',
            address=address,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def bluetooth_disconnect(
        self,
        address: str | int,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> BluetoothDevice:
        """Disconnect from a device. It stays paired.

        address: A device's address, or its whole name.
        """
        reply: BluetoothDevice = self.call(
            'bluetooth.disconnect',
            address=address,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def bluetooth_forget(
        self,
        address: str | int,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> BluetoothAddress:
        """Disconnect from a device and delete its pairing.

        address: A device's address, or its whole name.
        """
        reply: BluetoothAddress = self.call(
            'bluetooth.forget',
            address=address,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def bluetooth_list(
        self,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> BluetoothList:
        """List the adapters, and the devices that are paired or were seen lately.
        """
        reply: BluetoothList = self.call(
            'bluetooth.list',
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def bluetooth_pair(
        self,
        address: str | int,
        *,
        trust: bool | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> BluetoothDevice:
        """Pair with a device. If it needs a code, the desktop's own Bluetooth agent asks the user.

        address: A device's address, or its whole name.
        trust: Let it connect by itself from now on.
        """
        reply: BluetoothDevice = self.call(
            'bluetooth.pair',
            address=address,
            trust=trust,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def bluetooth_scan(
        self,
        *,
        wait_ms: int | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> BluetoothList:
        """Look for devices nearby.

        The scan goes on for two minutes or until bluetooth.scan_stop, and bluetooth.list shows what
        else it finds. BlueZ forgets unpaired devices soon after a scan ends.

        wait_ms: How long to listen before replying (default 5000).
        """
        reply: BluetoothList = self.call(
            'bluetooth.scan',
            wait_ms=wait_ms,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def bluetooth_scan_stop(
        self,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> BluetoothList:
        """End our scan. An adapter stays scanning if another program has asked it to.
        """
        reply: BluetoothList = self.call(
            'bluetooth.scan_stop',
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

    def control_pause(
        self,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> PauseState:
        """Stop all input, release held keys, and refuse every change until control.resume.

        This is the emergency stop: bind it to a key. Reading goes on working.
        """
        reply: PauseState = self.call(
            'control.pause',
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def control_resume(
        self,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> PauseState:
        """End a pause. Only a connection that has not narrowed its rights can.
        """
        reply: PauseState = self.call(
            'control.resume',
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

    def files_copy(
        self,
        source: str | PathLike[str],
        destination: str | PathLike[str],
        *,
        overwrite: bool | None = None,
        recursive: bool | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> PlacedFile:
        """Copy a file or a folder, whole or not at all.

        Modes, times and the holes of sparse files are kept, and symlinks inside a folder stay
        symlinks. A folder is never replaced or merged into. A file is replaced as by files.write.

        source: The file or folder.
        destination: Its new path, or a folder to put it in.
        overwrite: Replace what is already there.
        recursive: Take a folder with all that it holds.
        """
        reply: PlacedFile = self.call(
            'files.copy',
            source=source,
            destination=destination,
            overwrite=overwrite,
            recursive=recursive,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def files_delete(
        self,
        path: str | PathLike[str],
        *,
        recursive: bool | None = None,
        permanent: bool | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> DeletedFile:
        """Move a file or a folder to the trash, where a file manager can restore it.

        A symlink goes itself, never its target. The home folder, mount points and a path that ends in
        . or .. are refused.

        path: The file or folder.
        recursive: Take a folder with all that it holds.
        permanent: Delete it for good, with no trash.
        """
        reply: DeletedFile = self.call(
            'files.delete',
            path=path,
            recursive=recursive,
            permanent=permanent,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def files_list(
        self,
        path: str | PathLike[str],
        *,
        limit: int | None = None,
        offset: int | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> FolderListing:
        """List what a folder holds by name, hidden files included.

        path: The folder.
        limit: The most entries to return (default 10000).
        offset: How many entries to skip.
        """
        reply: FolderListing = self.call(
            'files.list',
            path=path,
            limit=limit,
            offset=offset,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def files_mkdir(
        self,
        path: str | PathLike[str],
        *,
        recursive: bool | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> MadeFolder:
        """Make a folder. created is false if it was already there.

        path: The folder.
        recursive: Make missing parents too.
        """
        reply: MadeFolder = self.call(
            'files.mkdir',
            path=path,
            recursive=recursive,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def files_move(
        self,
        source: str | PathLike[str],
        destination: str | PathLike[str],
        *,
        overwrite: bool | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> PlacedFile:
        """Move or rename a file or a folder.

        As with mv, a file keeps its own mode and owner even where it replaces another. Between
        file systems, owners, modes, extended attributes and hard links are kept as far as mv keeps
        them, and the source is removed only once its copy is safely on disk.

        source: The file or folder.
        destination: Its new path, or a folder to put it in.
        overwrite: Replace what is already there.
        """
        reply: PlacedFile = self.call(
            'files.move',
            source=source,
            destination=destination,
            overwrite=overwrite,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def files_read(
        self,
        path: str | PathLike[str],
        *,
        offset: int | None = None,
        max_bytes: int | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> FileContent:
        """Read a regular file.

        UTF-8 text comes as content, and anything else as data in base64. More than 16 MiB is refused:
        read that in parts, adding each reply's bytes to offset.

        path: The file.
        offset: The byte to start at.
        max_bytes: Read only a part, of at most this size.
        """
        reply: FileContent = self.call(
            'files.read',
            path=path,
            offset=offset,
            max_bytes=max_bytes,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def files_search(
        self,
        path: str | PathLike[str],
        pattern: str | int | None = None,
        *,
        content: str | int | None = None,
        max_depth: int | None = None,
        limit: int | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> FoundFiles:
        """Find files below a folder by name or content, the shallowest first.

        Symlinks are not followed. truncated says that the limit, or 30 seconds, cut the search short.

        path: The folder.
        pattern: A glob for the name, or part of it, in any case (default *).
        content: Only text files that hold exactly this.
        max_depth: 1 is the folder alone.
        limit: The most entries to return (default 1000).
        """
        reply: FoundFiles = self.call(
            'files.search',
            path=path,
            pattern=pattern,
            content=content,
            max_depth=max_depth,
            limit=limit,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def files_unwatch(
        self,
        watch_id: str | int,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> FileWatch:
        """End a watch of this connection.

        watch_id: An id from files.watch.
        """
        reply: FileWatch = self.call(
            'files.unwatch',
            watch_id=watch_id,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def files_watch(
        self,
        path: str | PathLike[str],
        *,
        recursive: bool | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> FileWatch:
        """Turn changes to a file or in a folder into file.* events, for as long as this connection.

        Subscribe to them with events.subscribe, on any connection. A file that an editor replaces
        counts as modified. A watch falls silent once its folder is deleted or moved.

        path: A folder, or a file, which need not exist yet.
        recursive: Watch the folders below it too, new ones included.
        """
        reply: FileWatch = self.call(
            'files.watch',
            path=path,
            recursive=recursive,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def files_write(
        self,
        path: str | PathLike[str],
        content: str | None = None,
        *,
        data: bytes | None = None,
        overwrite: bool | None = None,
        private: bool | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> WrittenFile:
        """Write a file whole or not at all.

        A file that is replaced keeps its mode, owner, ACL, extended attributes and hard links, and a
        symlink is written through. One with hard links, or that we could not make anew as it is, is
        rewritten in place: a reader or a crash can then meet it half written.

        path: The file.
        content: The text to write.
        data: Or any bytes, in base64.
        overwrite: Replace what is already there.
        private: Let only its owner read a new file.
        """
        reply: WrittenFile = self.call(
            'files.write',
            path=path,
            content=content,
            data=data,
            overwrite=overwrite,
            private=private,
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

    def jobs_cancel(
        self,
        job_id: str | int,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> JobState:
        """Stop a job, and wait until it has ended. What it has done stays done.

        job_id: The id that a request with async returned.
        """
        reply: JobState = self.call(
            'jobs.cancel',
            job_id=job_id,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def jobs_get(
        self,
        job_id: str | int,
        *,
        wait_ms: int | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> JobState:
        """Describe a job, with its reply once it has ended.

        job_id: The id that a request with async returned.
        wait_ms: Wait this long for it to end.
        """
        reply: JobState = self.call(
            'jobs.get',
            job_id=job_id,
            wait_ms=wait_ms,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def jobs_list(
        self,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> JobList:
        """List the running jobs and the last 200 that ended, without their replies.
        """
        reply: JobList = self.call(
            'jobs.list',
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def journal_query(
        self,
        unit: str | int | None = None,
        *,
        scope: Literal['system', 'user'] | None = None,
        since: str | int | None = None,
        until: str | int | None = None,
        priority: Literal['emerg', 'alert', 'crit', 'err', 'warning', 'notice', 'info', 'debug'] | None = None,
        tail: int | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> JournalEntries:
        """Read the newest entries of the journal, oldest first.

        A number for since or until counts seconds from 1970, as timestamp does. Give one with a
        fraction as a string.

        unit: Only this unit's entries.
        scope: The system's units or the user's (default system).
        since: A time such as 2026-01-31 14:00, today or -10min.
        until: A time, as for since.
        priority: Only this priority and worse.
        tail: How many of the newest (default 100).
        """
        reply: JournalEntries = self.call(
            'journal.query',
            unit=unit,
            scope=scope,
            since=since,
            until=until,
            priority=priority,
            tail=tail,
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

    def mpris_control(
        self,
        action: Literal['play', 'pause', 'play_pause', 'stop', 'next', 'previous', 'seek', 'set_position', 'set_volume'],
        *,
        offset: float | None = None,
        position: float | None = None,
        volume: int | None = None,
        player: str | int | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Player:
        """Control a player, and return its state once that has changed.

        action: What to do.
        offset: Seconds forward, or back if negative.
        position: Seconds from the start.
        volume: The player's volume in percent.
        player: A name from mpris.list, such as mpv; by default the first there.
        """
        reply: Player = self.call(
            'mpris.control',
            action=action,
            offset=offset,
            position=position,
            volume=volume,
            player=player,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def mpris_get(
        self,
        player: str | int | None = None,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Player:
        """Say what a player is playing.

        player: A name from mpris.list, such as mpv; by default the first there.
        """
        reply: Player = self.call(
            'mpris.get',
            player=player,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def mpris_list(
        self,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> PlayerList:
        """List the media players: first those that play, then those that are paused.
        """
        reply: PlayerList = self.call(
            'mpris.list',
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def network_interfaces(
        self,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> NetworkInterfaces:
        """List the network interfaces with their addresses.
        """
        reply: NetworkInterfaces = self.call(
            'network.interfaces',
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def network_status(
        self,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> NetworkStatus:
        """Say whether the machine is online, and through which connections.

        connectivity is full, limited, portal (a page wants a login), none or unknown.
        """
        reply: NetworkStatus = self.call(
            'network.status',
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def network_wifi_connect(
        self,
        ssid: str | int,
        *,
        password: str | int | None = None,
        interface: str | int | None = None,
        hidden: bool | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> NetworkInterface:
        """Join a Wi-Fi network, and wait until it is usable.

        A new network or password is saved only if it works; a wrong password is permission_denied.

        ssid: The network's name.
        password: Unless it is saved. On a command line, give - and pipe it in.
        interface: Only this Wi-Fi interface, such as wlan0.
        hidden: The network does not announce its name.
        """
        reply: NetworkInterface = self.call(
            'network.wifi.connect',
            ssid=ssid,
            password=password,
            interface=interface,
            hidden=hidden,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def network_wifi_scan(
        self,
        *,
        interface: str | int | None = None,
        rescan: bool | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> WifiNetworks:
        """List the Wi-Fi access points in range, strongest first. A scan takes a few seconds.

        interface: Only this Wi-Fi interface, such as wlan0.
        rescan: false answers at once, from the last scan (default True).
        """
        reply: WifiNetworks = self.call(
            'network.wifi.scan',
            interface=interface,
            rescan=rescan,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def notification_close(
        self,
        notification_id: int,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> NotificationId:
        """Take a notification off the screen.

        notification_id: The id of any app's notification.
        """
        reply: NotificationId = self.call(
            'notification.close',
            notification_id=notification_id,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def notification_history(
        self,
        *,
        limit: int | None = None,
        query: str | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> NotificationHistory:
        """List every app's notifications since the daemon started, newest first.

        The history is in memory only. Bodies are the text that was shown, with no markup.

        limit: The most entries to return (default 200).
        query: Only those whose app, title or body holds this.
        """
        reply: NotificationHistory = self.call(
            'notification.history',
            limit=limit,
            query=query,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def notification_history_clear(
        self,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Cleared:
        """Forget the history of notifications.
        """
        reply: Cleared = self.call(
            'notification.history.clear',
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def notification_send(
        self,
        title: str | int,
        body: str | None = None,
        *,
        urgency: Literal['low', 'normal', 'critical'] | None = None,
        icon: str | None = None,
        actions: dict[str, str] | None = None,
        app_name: str | int | None = None,
        expire_ms: int | None = None,
        replaces_id: int | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> NotificationId:
        """Show a notification.

        A press of one of its buttons comes as the event notification.action.

        title: The first line.
        body: Plain text, never read as markup.
        urgency: A critical one usually stays until dismissed (default normal).
        icon: An icon's name, or an image's absolute path.
        actions: Buttons, as keys with labels; default is a click on it.
        app_name: Who it is from (default Deskbrid).
        expire_ms: How long to show it; 0 is until dismissed.
        replaces_id: Update this notification.
        """
        reply: NotificationId = self.call(
            'notification.send',
            title=title,
            body=body,
            urgency=urgency,
            icon=icon,
            actions=actions,
            app_name=app_name,
            expire_ms=expire_ms,
            replaces_id=replaces_id,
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

    def process_exists(
        self,
        pid: int,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> ProcessPresence:
        """Say whether a process runs. A zombie does not.

        pid: A process id.
        """
        reply: ProcessPresence = self.call(
            'process.exists',
            pid=pid,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def process_list(
        self,
        *,
        query: str | None = None,
        sort: Literal['pid', 'memory', 'cpu'] | None = None,
        limit: int | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> ProcessList:
        """List every user's processes.

        query: Only those with this in their name or command, in any case.
        sort: The order; cpu measures for 0.2 s (default pid).
        limit: The most to return.
        """
        reply: ProcessList = self.call(
            'process.list',
            query=query,
            sort=sort,
            limit=limit,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def process_signal(
        self,
        pid: int,
        signal: str | int,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> SentSignal:
        """Send a signal to one process.

        pid: A process id.
        signal: A name such as HUP, SIGUSR1 or RTMIN+3, or a number.
        """
        reply: SentSignal = self.call(
            'process.signal',
            pid=pid,
            signal=signal,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def process_start(
        self,
        command: list[str],
        *,
        workdir: str | PathLike[str] | None = None,
        env: dict[str, str] | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> StartedProcess:
        """Start a program that outlives the daemon.

        No shell reads the command. Its output is discarded; terminal.create is for reading it.

        command: The program and its arguments.
        workdir: Where it starts; by default at home.
        env: More environment variables.
        """
        reply: StartedProcess = self.call(
            'process.start',
            command=command,
            workdir=workdir,
            env=env,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def process_stop(
        self,
        pid: int,
        *,
        force: bool | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> EndedProcess:
        """Ask a process to end with SIGTERM, and wait up to 5 seconds until it has.

        If the daemon started it, the processes that it started in turn end too, even if it is gone.

        pid: A process id.
        force: Send SIGKILL, which leaves it no time to save.
        """
        reply: EndedProcess = self.call(
            'process.stop',
            pid=pid,
            force=force,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def process_wait(
        self,
        pid: int,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> EndedProcess:
        """Wait for a process to end, for 30 seconds unless timeout_ms says otherwise.

        One that has already gone counts as ended.

        pid: A process id.
        """
        reply: EndedProcess = self.call(
            'process.wait',
            pid=pid,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def profile_use(
        self,
        name: str | int,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> ProfilesInUse:
        """Narrow this connection's rights to what a profile allows too.

        It cannot be undone, and never widens them. It also ends the subscriptions that the profile
        does not allow.

        name: default, mcp, read-only, or one from the config.
        """
        reply: ProfilesInUse = self.call(
            'profile.use',
            name=name,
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
        max_bytes: int | None = None,
        inline: bool | None = None,
        marks: bool | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Screenshot:
        """Capture the desktop, a monitor, a region or a window.

        region in the reply is what the image shows, and clipped says that part of the target was off
        the screen. A desktop point is at image pixel (point - region's corner) x scale. For a window,
        covered says that something lay over it. Without output, the file goes to a private folder
        that keeps the newest 256 MiB until logout. marks covers the window given, or else the
        focused one, and the reply's marks describe each as ui.snapshot does.

        monitor: A monitor's name or id, or the word primary.
        region: An area of the desktop.
        window_id: An id, the word focused, an app id, a title, or part of an app id or title.
        output: The file to write.
        overwrite: Replace what is already there.
        format: By default as output ends, or png.
        max_size: Shrink the longer side to this many pixels.
        max_bytes: Fit the file into this many bytes: as jpeg if no format is set, then by shrinking.
        inline: Also return the image, as data in base64.
        marks: Draw the ref of each control, for ui actions.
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
            max_bytes=max_bytes,
            inline=inline,
            marks=marks,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def screenshot_diff(
        self,
        before_path: str | PathLike[str],
        after_path: str | PathLike[str] | None = None,
        *,
        monitor: str | int | None = None,
        region: Rect | None = None,
        window_id: str | int | None = None,
        tolerance: int | None = None,
        diff_path: str | PathLike[str] | None = None,
        overwrite: bool | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> ImageDifference:
        """Compare an image with another, or with the desktop, a monitor, a region or a window now.

        Both must have the same size. bounding_box is in desktop coordinates, or for two files in
        their pixels, and null if nothing changed.

        before_path: The earlier image.
        after_path: The later image; by default a capture.
        monitor: A monitor's name or id, or the word primary.
        region: An area of the desktop.
        window_id: An id, the word focused, an app id, a title, or part of an app id or title.
        tolerance: How far each of a pixel's colours may differ.
        diff_path: A PNG to write, with changes in red.
        overwrite: Replace what is already there.
        """
        reply: ImageDifference = self.call(
            'screenshot.diff',
            before_path=before_path,
            after_path=after_path,
            monitor=monitor,
            region=region,
            window_id=window_id,
            tolerance=tolerance,
            diff_path=diff_path,
            overwrite=overwrite,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def screenshot_ocr(
        self,
        *,
        monitor: str | int | None = None,
        region: Rect | None = None,
        window_id: str | int | None = None,
        path: str | PathLike[str] | None = None,
        language: str | int | None = None,
        psm: int | None = None,
        bounding_boxes: bool | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> OcrText:
        """Read the text on the desktop, a monitor, a region or a window, or in an image file.

        text is in reading order, pane by pane. Boxes are in desktop coordinates, or for a file in its
        pixels. For a window, covered says that something lay over it, and was read instead.

        monitor: A monitor's name or id, or the word primary.
        region: An area of the desktop.
        window_id: An id, the word focused, an app id, a title, or part of an app id or title.
        path: An image file to read instead.
        language: A tesseract language, or several, as in eng+deu (default eng).
        psm: Have tesseract divide the picture, in this page segmentation mode.
        bounding_boxes: List each word with its box (default True).
        """
        reply: OcrText = self.call(
            'screenshot.ocr',
            monitor=monitor,
            region=region,
            window_id=window_id,
            path=path,
            language=language,
            psm=psm,
            bounding_boxes=bounding_boxes,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def service_disable(
        self,
        name: str | int,
        *,
        scope: Literal['system', 'user'] | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> UnitStatus:
        """Undo service.enable. This does not stop the unit.

        name: A unit's name; a bare one gets .service.
        scope: The system's units or the user's (default system).
        """
        reply: UnitStatus = self.call(
            'service.disable',
            name=name,
            scope=scope,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def service_enable(
        self,
        name: str | int,
        *,
        scope: Literal['system', 'user'] | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> UnitStatus:
        """Have a unit start at boot or login. This does not start it now.

        name: A unit's name; a bare one gets .service.
        scope: The system's units or the user's (default system).
        """
        reply: UnitStatus = self.call(
            'service.enable',
            name=name,
            scope=scope,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def service_list(
        self,
        *,
        scope: Literal['system', 'user'] | None = None,
        state: Literal['active', 'inactive', 'failed', 'running', 'exited'] | None = None,
        installed: bool | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Units:
        """List the services that systemd has loaded, by name.

        scope: The system's units or the user's (default system).
        state: Only services with this active_state or sub_state.
        installed: Also those that systemd has not loaded.
        """
        reply: Units = self.call(
            'service.list',
            scope=scope,
            state=state,
            installed=installed,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def service_restart(
        self,
        name: str | int,
        *,
        scope: Literal['system', 'user'] | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> UnitStatus:
        """Stop a unit if it runs, then start it as service.start does.

        name: A unit's name; a bare one gets .service.
        scope: The system's units or the user's (default system).
        """
        reply: UnitStatus = self.call(
            'service.restart',
            name=name,
            scope=scope,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def service_start(
        self,
        name: str | int,
        *,
        scope: Literal['system', 'user'] | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> UnitStatus:
        """Start a unit, and wait until systemd says that it has started.

        A failure is an error with the unit's last journal lines. A service of Type=simple never says
        that it is ready, so it must last 0.3 seconds; service.changed tells if it fails later.

        name: A unit's name; a bare one gets .service.
        scope: The system's units or the user's (default system).
        """
        reply: UnitStatus = self.call(
            'service.start',
            name=name,
            scope=scope,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def service_status(
        self,
        name: str | int,
        *,
        scope: Literal['system', 'user'] | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> UnitStatus:
        """Describe one unit.

        name: A unit's name; a bare one gets .service.
        scope: The system's units or the user's (default system).
        """
        reply: UnitStatus = self.call(
            'service.status',
            name=name,
            scope=scope,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def service_stop(
        self,
        name: str | int,
        *,
        scope: Literal['system', 'user'] | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> UnitStatus:
        """Stop a unit, and wait until it has stopped.

        name: A unit's name; a bare one gets .service.
        scope: The system's units or the user's (default system).
        """
        reply: UnitStatus = self.call(
            'service.stop',
            name=name,
            scope=scope,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def system_backlight_get(
        self,
        *,
        device: str | int | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Brightness:
        """Get the brightness of a built-in screen.

        device: One of devices; by default the panel's own.
        """
        reply: Brightness = self.call(
            'system.backlight.get',
            device=device,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def system_backlight_set(
        self,
        percent: int,
        *,
        device: str | int | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Brightness:
        """Set the brightness of a built-in screen.

        percent: 0 turns some screens off.
        device: One of devices; by default the panel's own.
        """
        reply: Brightness = self.call(
            'system.backlight.set',
            percent=percent,
            device=device,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def system_battery(
        self,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> BatteryStatus:
        """Get the machine's charge, and each battery's, those of mice and headsets too.

        percentage and state are null on a machine with no battery.
        """
        reply: BatteryStatus = self.call(
            'system.battery',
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
        """Get the time since the last input. Input from Deskbrid counts too.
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

    def system_inhibit(
        self,
        what: list[str] | None = None,
        *,
        why: str | int | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> InhibitorId:
        """Keep the machine from sleeping, idling or shutting down.

        It lasts until system.release_inhibit or the daemon's end, whatever becomes of the connection.

        what: Any of sleep, idle, shutdown, handle-power-key, handle-suspend-key, handle-hibernate-key, handle-lid-switch; by default sleep and idle.
        why: The reason that people are shown (default A script asked for it).
        """
        reply: InhibitorId = self.call(
            'system.inhibit',
            what=what,
            why=why,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def system_inhibitors(
        self,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> InhibitorList:
        """List what holds back sleep or shutdown, whichever program asked.
        """
        reply: InhibitorList = self.call(
            'system.inhibitors',
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def system_power(
        self,
        action: Literal['suspend', 'hibernate', 'reboot', 'shutdown', 'lock', 'logout'],
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> PowerDone:
        """Suspend, hibernate, reboot or shut down the machine; or lock or end the user's session.

        lock replies once the screen locker has confirmed. The others reply once logind has begun,
        since the daemon may not be there afterwards. Inhibitors hold even root back. lock and logout
        act on the user's login session, also from a headless daemon.

        action: What to do.
        """
        reply: PowerDone = self.call(
            'system.power',
            action=action,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def system_release_inhibit(
        self,
        inhibitor_id: str | int,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> InhibitorId:
        """End an inhibitor.

        inhibitor_id: An id from system.inhibit.
        """
        reply: InhibitorId = self.call(
            'system.release_inhibit',
            inhibitor_id=inhibitor_id,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def system_resources(
        self,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Resources:
        """Get the use of processors, memory and disks. Measuring takes 0.2 seconds.
        """
        reply: Resources = self.call(
            'system.resources',
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def system_sessions(
        self,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> LoginSessions:
        """List who is logged in.
        """
        reply: LoginSessions = self.call(
            'system.sessions',
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def terminal_create(
        self,
        command: list[str] | None = None,
        *,
        shell: str | int | None = None,
        cwd: str | PathLike[str] | None = None,
        env: dict[str, str] | None = None,
        rows: int | None = None,
        cols: int | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> TerminalState:
        """Start a shell or a program in a terminal with no window.

        The terminal outlives this connection and ends with the daemon. When its program ends, so do
        the jobs that it left, even under nohup; process.start is for what should stay.

        command: A program and its arguments.
        shell: Or a shell; by default the user's.
        cwd: Where it starts; by default at home.
        env: More environment variables.
        rows: The height in lines (default 24).
        cols: The width in characters (default 80).
        """
        reply: TerminalState = self.call(
            'terminal.create',
            command=command,
            shell=shell,
            cwd=cwd,
            env=env,
            rows=rows,
            cols=cols,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def terminal_kill(
        self,
        terminal_id: str | int,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> TerminalState:
        """Close a terminal, and end its program and jobs.

        They get SIGHUP, and SIGKILL half a second later. Unread output is discarded.

        terminal_id: An id from terminal.create.
        """
        reply: TerminalState = self.call(
            'terminal.kill',
            terminal_id=terminal_id,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def terminal_list(
        self,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> TerminalList:
        """List the terminals, oldest first.

        One whose program has ended stays until terminal.kill, or until its place is needed.
        """
        reply: TerminalList = self.call(
            'terminal.list',
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def terminal_read(
        self,
        terminal_id: str | int,
        *,
        until: str | int | None = None,
        wait_ms: int | None = None,
        max_bytes: int | None = None,
        raw: bool | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> TerminalOutput:
        """Take the output that has not been read yet, as plain text.

        With until, the output ends with that text and the rest stays unread; matched is false if the
        wait ran out, the program ended or max_bytes came first. A terminal echoes what is typed, and
        that can match too. Without until, a wait ends once output has come and paused.

        closed is true once the program has ended and all is read. dropped_bytes counts older output
        that was lost, since a terminal keeps 1 MiB. Under a profile that may not write to terminals,
        the output stays unread for those who may.

        terminal_id: An id from terminal.create.
        until: Wait for this text.
        wait_ms: The longest wait; by default 10 s with until, else none.
        max_bytes: The most bytes of output to take (default 1048576).
        raw: Keep escape sequences and carriage returns.
        """
        reply: TerminalOutput = self.call(
            'terminal.read',
            terminal_id=terminal_id,
            until=until,
            wait_ms=wait_ms,
            max_bytes=max_bytes,
            raw=raw,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def terminal_resize(
        self,
        terminal_id: str | int,
        rows: int,
        cols: int,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> TerminalState:
        """Change a terminal's size, and tell its program.

        terminal_id: An id from terminal.create.
        rows: The height in lines.
        cols: The width in characters.
        """
        reply: TerminalState = self.call(
            'terminal.resize',
            terminal_id=terminal_id,
            rows=rows,
            cols=cols,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def terminal_screen(
        self,
        terminal_id: str | int,
        *,
        until: str | int | None = None,
        wait_ms: int | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> TerminalScreen:
        """Get what a terminal shows, for full-screen programs such as vim.

        It takes nothing away from terminal.read. With until, matched says whether that text is on
        the screen.

        terminal_id: An id from terminal.create.
        until: Wait for this text.
        wait_ms: The longest wait; by default 10 s with until, else none.
        """
        reply: TerminalScreen = self.call(
            'terminal.screen',
            terminal_id=terminal_id,
            until=until,
            wait_ms=wait_ms,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def terminal_write(
        self,
        terminal_id: str | int,
        input: str,
        *,
        enter: bool | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> TerminalInput:
        """Type into a terminal.

        A newline runs a command, and U+0003 is Ctrl+C. If the program stops reading, the error has
        bytes_written. A line that the kernel would cut short is refused.

        terminal_id: An id from terminal.create.
        input: What to type, control characters included.
        enter: Press Enter afterwards.
        """
        reply: TerminalInput = self.call(
            'terminal.write',
            terminal_id=terminal_id,
            input=input,
            enter=enter,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def timer_list(
        self,
        *,
        scope: Literal['system', 'user'] | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Timers:
        """List the timers, with their last and next runs.

        scope: The system's units or the user's (default system).
        """
        reply: Timers = self.call(
            'timer.list',
            scope=scope,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def ui_choose_file(
        self,
        path: str | PathLike[str],
        *,
        overwrite: bool | None = None,
        window_id: str | int | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> ChosenFile:
        """Wait for an open or save dialog, and complete it with a path.

        It returns once the dialog has closed. Saving over a file takes overwrite, which also
        answers the app's question about that.

        path: The file to open, or to save as.
        overwrite: Replace what is already there.
        window_id: An id, the word focused, an app id, a title, or part of an app id or title.
        """
        reply: ChosenFile = self.call(
            'ui.choose_file',
            path=path,
            overwrite=overwrite,
            window_id=window_id,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def ui_click(
        self,
        name: str | int | None = None,
        *,
        role: str | int | None = None,
        nth: int | None = None,
        ref: str | int | None = None,
        window_id: str | int | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Element:
        """Click a button, menu, link or any other element, by its name.

        It waits, 5 seconds unless timeout_ms says otherwise, for exactly one visible, enabled match,
        also in a window that has yet to open. Without window_id the focused window is tried, then
        all. It uses the element's own action if there is one, and otherwise the pointer. In a window
        with no accessibility tree, OCR finds the text, and source says so.

        name: The element's text or visible label, or the start of some of its words.
        role: Its role in snapshots, such as button, textbox or menuitem.
        nth: Which of several matches: 0 is the first, -1 the last.
        ref: A ref from ui.snapshot or ui.find, instead of name and role.
        window_id: An id, the word focused, an app id, a title, or part of an app id or title.
        """
        reply: Element = self.call(
            'ui.click',
            name=name,
            role=role,
            nth=nth,
            ref=ref,
            window_id=window_id,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def ui_find(
        self,
        name: str | int | None = None,
        *,
        role: str | int | None = None,
        nth: int | None = None,
        ref: str | int | None = None,
        window_id: str | int | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> list[Element]:
        """Wait for elements, and list every match, disabled ones too.

        Without window_id the focused window is tried, then all. An exact name beats a partial one,
        and a field beats the label that names it. It waits 5 seconds unless timeout_ms says otherwise.

        name: The element's text or visible label, or the start of some of its words.
        role: Its role in snapshots, such as button, textbox or menuitem.
        nth: Which of several matches: 0 is the first, -1 the last.
        ref: A ref from ui.snapshot or ui.find, instead of name and role.
        window_id: An id, the word focused, an app id, a title, or part of an app id or title.
        """
        reply: list[Element] = self.call(
            'ui.find',
            name=name,
            role=role,
            nth=nth,
            ref=ref,
            window_id=window_id,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def ui_get_text(
        self,
        name: str | int | None = None,
        *,
        role: str | int | None = None,
        nth: int | None = None,
        ref: str | int | None = None,
        window_id: str | int | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> ElementText:
        """Get the whole text of a field, or the text in and below any other element.

        It finds the element as ui.click does. A password field is refused. truncated is there if
        only part was read, as of a long list.

        name: The element's text or visible label, or the start of some of its words.
        role: Its role in snapshots, such as button, textbox or menuitem.
        nth: Which of several matches: 0 is the first, -1 the last.
        ref: A ref from ui.snapshot or ui.find, instead of name and role.
        window_id: An id, the word focused, an app id, a title, or part of an app id or title.
        """
        reply: ElementText = self.call(
            'ui.get_text',
            name=name,
            role=role,
            nth=nth,
            ref=ref,
            window_id=window_id,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def ui_select(
        self,
        option: str | int,
        *,
        name: str | int | None = None,
        role: str | int | None = None,
        nth: int | None = None,
        ref: str | int | None = None,
        window_id: str | int | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Element:
        """Choose an option of a combobox, list, table or tablist.

        It finds the list as ui.click does. The reply is the list, with the option as its value.

        option: The option's text.
        name: The element's text or visible label, or the start of some of its words.
        role: Its role in snapshots, such as button, textbox or menuitem.
        nth: Which of several matches: 0 is the first, -1 the last.
        ref: A ref from ui.snapshot or ui.find, instead of name and role.
        window_id: An id, the word focused, an app id, a title, or part of an app id or title.
        """
        reply: Element = self.call(
            'ui.select',
            option=option,
            name=name,
            role=role,
            nth=nth,
            ref=ref,
            window_id=window_id,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def ui_set_text(
        self,
        text: str,
        *,
        name: str | int | None = None,
        role: str | int | None = None,
        nth: int | None = None,
        ref: str | int | None = None,
        window_id: str | int | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Element:
        """Replace the text of a field, found by its visible label, and read it back.

        It finds the element as ui.click does. A spin button or slider takes a number. If the app
        then holds something else, that is an error.

        text: What the field is to hold.
        name: The element's text or visible label, or the start of some of its words.
        role: Its role in snapshots, such as button, textbox or menuitem.
        nth: Which of several matches: 0 is the first, -1 the last.
        ref: A ref from ui.snapshot or ui.find, instead of name and role.
        window_id: An id, the word focused, an app id, a title, or part of an app id or title.
        """
        reply: Element = self.call(
            'ui.set_text',
            text=text,
            name=name,
            role=role,
            nth=nth,
            ref=ref,
            window_id=window_id,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def ui_snapshot(
        self,
        window_id: str | int | None = None,
        *,
        max_nodes: int | None = None,
        since: str | int | None = None,
        format: Literal['text', 'json'] | None = None,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Snapshot:
        """Describe a window's elements, as an indented tree with refs.

        A line is: role "name" [ref] states = "value". A ref works in any ui action for as long as
        its element lives. With since, + marks what is new, ~ what changed and - what has gone; if
        another window has the focus by then, that is given whole. A window with no accessibility
        tree is read by OCR. Passwords never appear.

        window_id: A window's id, app id or title; by default the focused.
        max_nodes: List at most this many elements (default 400).
        since: Give only what changed since this snapshot_id.
        format: An indented tree, or a list of elements with bounds (default text).
        """
        reply: Snapshot = self.call(
            'ui.snapshot',
            window_id=window_id,
            max_nodes=max_nodes,
            since=since,
            format=format,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply

    def wait_for(
        self,
        condition: str | int,
        params: dict[str, Any] | None = None,
        *,
        timeout_ms: int | None = None,
        dry_run: bool | None = None,
    ) -> Met:
        """Wait until a condition is met, for 30 seconds unless timeout_ms says otherwise.

        Running out of time is not_found with details.timed_out. In a batch, screenshot_changed and
        notification count from before the preceding step, if that is a change. The conditions are:

        clipboard_contains text: The clipboard holds the text, and is not marked secret. The value is all of its text.

        element_exists [name] [role] [nth] [ref] [window_id]: A locator has matches. The value is as from ui.find.

        element_gone [name] [role] [nth] [ref] [window_id]: A locator has none, and no app is too busy to say so. The value is true.

        file_content path text: A file holds the text, in UTF-8. The value is its path and size.

        file_exists path: A file or folder exists. The value is its path and size.

        idle_seconds seconds: There has been no input for that long. The value is the idle time.

        notification [text] [title] [app_name] [since]: A notification arrives that matches all that is given. The value is the Notification.

        process_exits pid: A process has ended. The value is as from process.wait.

        screenshot_changed [monitor] [region] [window_id]: A pixel differs from when the wait began. The value is the Rect that was watched.

        screenshot_stable [stable_ms] [monitor] [region] [window_id]: No pixel has changed for a while. The value is the Rect that was watched.

        terminal_output terminal_id text: A terminal's unread output holds the text, and stays unread. The value is true.

        text_visible text [monitor] [region] [window_id] [language]: OCR finds the text, also in a window that has yet to open. The value is its Rect and text.

        window_exists [window_id] [app_id] [title]: A window matches all that is given. The value is the Window.

        window_focused [window_id] [app_id] [title]: Such a window has the focus. The value is the Window.

        window_gone [window_id] [app_id] [title]: No window matches. The value is true.

        window_title title [window_id] [app_id]: A window's title holds the text. The value is the Window.

        condition: What to wait for.
        params: The condition's parameters.
        """
        reply: Met = self.call(
            'wait.for',
            condition=condition,
            params=params,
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

        app_id: The app id of its windows, in any case, or one from apps.list.
        command: The program and its arguments; by default the app id, or its desktop entry's.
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
        """Hide a window. On i3 and Sway it goes to the scratchpad.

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

        Ids count from 0. On i3, Sway and Hyprland they are the workspaces' own numbers, and negative
        for those that have only a name.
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
        """Show a workspace. On i3, Sway and Hyprland, a new number makes one.

        workspace_id: An id from workspaces.list.
        """
        reply: Workspace = self.call(
            'workspaces.switch',
            workspace_id=workspace_id,
            timeout_ms=timeout_ms,
            dry_run=dry_run,
        )
        return reply
