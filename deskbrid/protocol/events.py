"""Every event that the daemon sends, with what its data holds."""

EVENTS = {
    "window.opened": "window_id and window.",
    "window.closed": "window_id, and window as it last was.",
    "window.focused": "window_id and window.",
    "window.changed": "window_id, window, and fields: the names of what changed.",
    "workspace.changed": "The Workspace that became active.",
    "monitor.added": "The Monitor.",
    "monitor.removed": "The Monitor as it last was.",
    "monitor.changed": "The Monitor.",
    "clipboard.changed": "mime_types and secret; never the content.",
    "input.keyboard": "The daemon sent keys: action and typed; never the text or the keys.",
    "input.mouse": "The daemon used the pointer: action, x and y.",
    "input.idle": "No input came for the config's idle_seconds: idle_seconds.",
    "input.active": "Input came again after input.idle.",
    "input.key": "A physical key: code (evdev) and pressed. Needs raw_input_events in the config.",
    "input.button": "A physical button: button and pressed. Needs raw_input_events in the config.",
    "desktop.attached": "The daemon found a desktop: desktop and session_type.",
    "desktop.detached": "The desktop went away: desktop and session_type.",
    "file.created": "watch_id, path and is_directory. Also the new name of what was renamed.",
    "file.modified": "watch_id, path and is_directory; incomplete if changes were missed.",
    "file.deleted": "watch_id, path and is_directory. Also the old name of what was renamed.",
    "job.finished": "The JobState, with its reply. The job's own connection gets it unasked.",
    "notification.received": "Any app showed or updated a notification: the Notification.",
    "notification.closed": "notification_id and reason: expired, dismissed, closed or unknown.",
    "notification.action": "A button was pressed: notification_id, and action, its key.",
    "control.paused": "control.pause stopped every change.",
    "control.resumed": "control.resume ended the pause.",
    "service.changed": "A service's state: name, scope, active_state and sub_state.",
    "terminal.output": "terminal_id, and output as plain text. terminal.read still gets it.",
    "terminal.exited": "terminal_id and exit_code.",
    "events.dropped": "This subscriber's queue overflowed: count. Sent whatever the patterns.",
}
RAW_INPUT_EVENTS = frozenset({"input.key", "input.button"})
#: Those that begin only once the daemon has attached to a desktop.
DESKTOP_EVENTS = frozenset(
    name
    for name in EVENTS
    if name.startswith(("window.", "workspace.", "monitor.", "clipboard.", "input.", "desktop."))
)
