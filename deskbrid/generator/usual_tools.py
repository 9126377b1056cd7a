"""The MCP tools that are listed by default, with words that lead an agent to the short path."""

from collections.abc import Mapping
from typing import NamedTuple

from deskbrid.protocol.action import CONDITIONS
from deskbrid.protocol.events import EVENTS


class Tool(NamedTuple):
    action: str
    #: By default, the action's own.
    description: str = ""
    #: Parameters that the tool sets itself.
    fixed: Mapping[str, str] = {}
    #: Defaults that differ from the action's.
    defaults: Mapping[str, object] = {}
    #: Parameters that are left to deskbrid_call.
    without: tuple[str, ...] = ()
    #: It lists timeout_ms.
    waits: bool = False


_BATCH = """\
Run several actions in one call, in order, stopping at the first that fails. A step is \
{"type": ACTION, ...parameters}; each tool's description names its action. End with ui.snapshot or \
screenshot to see the outcome. To write a file in an editor: \
[{"type":"windows.activate_or_launch","app_id":"mousepad"},\
{"type":"input.keyboard","action":"type","text":"Hello"},\
{"type":"input.keyboard","action":"combo","keys":["ctrl","s"]},\
{"type":"ui.choose_file","path":"~/hello.txt"},\
{"type":"wait.for","condition":"file_exists","params":{"path":"~/hello.txt"}}]"""
_CONDITIONS = [
    " ".join([name, *(key if p.required else f"[{key}]" for key, p in condition.params.items())])
    for name, condition in CONDITIONS.items()
]
_FAMILIES = ", ".join(sorted({name.partition(".")[0] + ".*" for name in EVENTS} - {"events.*"}))

TOOLS = {
    "snapshot": Tool(
        "ui.snapshot",
        "Start here. Read a window as a short text tree of its buttons, fields and texts, each "
        "with a ref to act on. It is far smaller than a screenshot.",
        without=("format",),
    ),
    "batch": Tool("batch", _BATCH),
    "click": Tool(
        "ui.click",
        "Click an element, by its ref or by its name and role. It waits for the element, so no "
        "snapshot is needed first. If several match, the error lists them.",
        waits=True,
    ),
    "set_text": Tool(
        "ui.set_text", "Replace a field's text, and check it. A field's name is its visible label."
    ),
    "get_text": Tool("ui.get_text", "Read all of an element's text."),
    "select": Tool("ui.select", "Choose an option of a combo box, a list or a row of tabs."),
    "choose_file": Tool(
        "ui.choose_file", "Wait for an open or save dialog, and complete it with a path."
    ),
    "list_windows": Tool("windows.list"),
    "focus_window": Tool("windows.focus"),
    "open_app": Tool(
        "windows.activate_or_launch",
        "Focus an app's window, starting the app if it has none. Returns once it has the focus.",
        waits=True,
    ),
    "close_window": Tool("windows.close"),
    "type_text": Tool(
        "input.keyboard",
        "Type any Unicode text exactly. A newline is Return. With window_id, that window is "
        "focused first, and typing stops if it loses the focus.",
        {"action": "type"},
    ),
    "press_keys": Tool(
        "input.keyboard",
        'Press a key or a shortcut, such as ["Return"] or ["ctrl","s"].',
        {"action": "combo"},
    ),
    "screenshot": Tool(
        "screenshot",
        "See the desktop, a monitor, a region or a window as an image, by default at most 1280 "
        "pixels a side. For detail, take a window, or a region in desktop coordinates. To click "
        "in it, pass its screenshot_id. To read an app, deskbrid_snapshot costs less.",
        without=("output", "overwrite", "format", "inline", "max_bytes"),
    ),
    "read_screen": Tool(
        "screenshot.ocr",
        "Read the text on the screen by OCR, for what has no snapshot, such as a canvas or a game.",
        # The boxes are twenty times the size of the text.
        defaults={"bounding_boxes": False},
        without=("path", "psm"),
    ),
    "mouse": Tool(
        "input.mouse",
        "Move, click or scroll at a point, or where the pointer is. x and y need screenshot_id "
        "or screen. Prefer deskbrid_click for anything that has a name.",
    ),
    "drag": Tool(
        "input.mouse.drag", "Drag from one point to another. Needs screenshot_id or screen."
    ),
    "read_clipboard": Tool("clipboard.read", without=("mime_type",)),
    "write_clipboard": Tool(
        "clipboard.write", "Put text on the clipboard.", without=("data", "mime_type")
    ),
    "wait_for": Tool(
        "wait.for",
        "Wait for a condition, 30 seconds unless timeout_ms says otherwise. The conditions, with "
        f"their params and [optional] ones: {'; '.join(_CONDITIONS)}.",
        waits=True,
    ),
    "subscribe": Tool(
        "events.subscribe",
        "Start collecting events for deskbrid_read_events. Subscribe before you act, and none is "
        f"missed. Patterns: {_FAMILIES}. It ends with the action events.unsubscribe, or when "
        "unread for an hour.",
    ),
}
#: The action's own words are of a connection, which an agent does not have.
UNSUBSCRIBE = Tool("events.unsubscribe", "End one subscription.")


class OwnTool(NamedTuple):
    """One that the MCP server carries out itself."""

    description: str
    properties: dict[str, dict[str, object]]
    required: tuple[str, ...] = ()
    #: It is listed only where the profile allows this.
    action: str = ""
    only_reads: bool = True


SUBSCRIPTION_ID: dict[str, object] = {"type": "string", "description": "From deskbrid_subscribe"}
OWN_TOOLS = {
    "read_events": OwnTool(
        "Get a subscription's events since the last read, oldest first. more says that others "
        "are waiting, and the event events.dropped that too many were.",
        {
            "subscription_id": SUBSCRIPTION_ID,
            "wait_ms": {
                "type": "integer",
                "description": "If there is none yet, wait this long for one",
                "minimum": 0,
                "maximum": 55000,
            },
            "after": {
                "type": "integer",
                "description": "If a read was cut off: the last seq that you saw, or 0",
            },
        },
        ("subscription_id",),
        "events.subscribe",
    ),
    "read_more": OwnTool(
        "Get the rest of a result that was cut.",
        {
            "result_id": {"type": "string", "description": "From the note at the cut"},
            "offset": {"type": "integer", "description": "From the same note"},
        },
        ("result_id", "offset"),
    ),
    "describe": OwnTool(
        "List the actions that you may use, or get one's parameters and an example. There are "
        "many more than these tools: terminals, files, apps, workspaces, tiling, media, system.",
        {
            "action": {
                "type": "string",
                "description": "An action, such as windows.tile; a domain, such as terminal; "
                "or leave it out for all",
            }
        },
    ),
    "call": OwnTool(
        "Run any action that deskbrid_describe lists.",
        {
            "action": {"type": "string", "description": "Its name, such as windows.tile"},
            "params": {
                "type": "object",
                "description": "Its parameters. Every action also takes timeout_ms and dry_run",
                "additionalProperties": True,
            },
        },
        ("action",),
        only_reads=False,
    ),
}
