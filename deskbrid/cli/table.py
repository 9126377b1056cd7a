"""Every command: the generated ones, and those that are not one action."""

from deskbrid.generated.commands import ACTION_COMMANDS, ENVELOPE

#: name, kind, place, help, choices, and the verbs for which it is positional (none: all).
#: The place is "required", "positional" or "flag".
Option = tuple[str, str, str, str, tuple[str, ...], tuple[str, ...]]
#: description, options, example
Command = tuple[str, tuple[Option, ...], str]

GLOBAL_OPTIONS: tuple[Option, ...] = (
    ("socket", "path", "flag", "The daemon's socket", (), ()),
    ("json", "boolean", "flag", "Print JSON even on a terminal", (), ()),
    ("help", "boolean", "flag", "Show help", (), ()),
    ("version", "boolean", "flag", "Show the version", (), ()),
)
OWN_COMMANDS: dict[str, Command] = {
    "daemon": (
        "Run the daemon in the foreground.",
        (
            ("headless", "size", "flag", "Run a private desktop; by default 1920x1080", (), ()),
            ("auto_headless", "boolean", "flag", "The same, if there is no desktop", (), ()),
            ("log_level", "name", "flag", "debug, info, warning or error", (), ()),
            ("mcp_port", "integer", "flag", "Serve MCP over HTTP on this port; 0 for none", (), ()),
        ),
        "deskbrid daemon --headless 1280x720",
    ),
    "mcp": (
        "Serve an AI agent over MCP, on standard input and output.\n\n"
        "It starts the daemon if none runs, unless --socket names one.",
        (
            ("headless", "size", "flag", "Use a private desktop; by default 1920x1080", (), ()),
            ("profile", "name", "flag", "What the agent may do; by default mcp", (), ()),
            ("tools", "names", "flag", "default, all, or domains such as windows,ui", (), ()),
        ),
        "deskbrid mcp --profile read-only",
    ),
    "events": (
        "Print events as they happen.",
        (
            ("events", "names", "positional", "Names or globs; by default all", (), ()),
            ("initial", "boolean", "flag", "First replay the present state", (), ()),
            ("count", "integer", "flag", "Exit after this many", (), ()),
        ),
        "deskbrid events 'window.*'",
    ),
    "call": (
        "Send one request as it is, and print its data.",
        (("request", "text", "required", "A JSON object", (), ()),),
        """deskbrid call '{"type": "ping"}'""",
    ),
    "setup": (
        "Install the GNOME Shell extension, or have KWin admit the daemon.\n\n"
        "It needs no root, is safe to repeat, and says what it changed. Other desktops need none.",
        (
            ("desktop", "name", "flag", "gnome or kde; by default the one that runs", (), ()),
            ("undo", "boolean", "flag", "Take back what setup did", (), ()),
        ),
        "deskbrid setup --desktop gnome",
    ),
    "completions": (
        "Print the script that completes commands and window names in a shell.\n\n"
        "The Debian package and make install have put it in place already.",
        (("shell", "name", "required", "The shell", ("bash", "zsh", "fish"), ()),),
        "deskbrid completions bash",
    ),
    "doctor": (
        "Check the daemon and the desktop, and say how to mend them.\n\n"
        "FAIL marks a broken part. lack marks an extra that is missing, with the actions that "
        "need it, and does not change the exit status.",
        (),
        "deskbrid doctor",
    ),
}
COMMANDS: dict[str, Command] = {**OWN_COMMANDS, **ACTION_COMMANDS}


def options_of(name: str) -> tuple[Option, ...]:
    own = COMMANDS[name][1] if name in COMMANDS else ()
    return (*own, *(ENVELOPE if name in ACTION_COMMANDS else ()), *GLOBAL_OPTIONS)


def below(name: str) -> list[str]:
    """The commands that begin with these words."""
    return [other for other in COMMANDS if other.startswith(f"{name}.") or not name]


def next_words(name: str) -> dict[str, list[str]]:
    """Each word that can follow these, and the commands that it leads to."""
    words: dict[str, list[str]] = {}
    for other in sorted(below(name)):
        words.setdefault(other[len(name) :].lstrip(".").partition(".")[0], []).append(other)
    return words
