"""Every event that the daemon sends, with what its data holds.

These are the desktop's. A domain with events of its own adds them beside its actions.
"""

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
    "events.dropped": "This subscriber's queue overflowed: count. Sent whatever the patterns.",
}
RAW_INPUT_EVENTS = frozenset({"input.key", "input.button"})
