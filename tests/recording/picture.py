"""`python -m tests.recording.picture` has Deskbrid stage and take the README's picture."""

from PIL import Image

from tests.rigs.daemon import Daemon
from tests.rigs.examples import as_installed
from tests.rigs.sandbox import CHECKOUT, SYSTEM_PYTHON, Sandbox

TERMINAL = ["xterm", "-T", "Terminal", "-fa", "Monospace", "-fs", "11", "-b", "6"]
COLOURS = ["-bg", "#1d2027", "-fg", "#e6e6e6"]
SHELL = ["-e", "env", "PS1=\\[\\e[1;32m\\]$\\[\\e[0m\\] ", "bash", "--norc"]
#: Deskbrid types these too.
COMMANDS = (
    "deskbrid ui set_text Zoë --name 'First name' | jq .value",
    "deskbrid ui set_text 'Grüße, мир ☺' --name Notes | jq .value",
    "deskbrid ui select Large --name Size | jq .value",
    "deskbrid ui click 'Gift wrap' | jq -c .bounds",
    "deskbrid windows list | jq -c '.[] | [.title, .geometry.x]'",
    "deskbrid screenshot ocr --window-id Order | jq .words[0].text",
)
FORM = [SYSTEM_PYTHON, str(CHECKOUT / "tests/rigs/forms.py"), "gtk3", "order.json"]

with Sandbox() as sandbox:
    as_installed(sandbox)
    plain = {"NO_AT_BRIDGE": None, "GTK_A11Y": None, "LANG": "C.UTF-8"}
    desktop = sandbox.enter_context(Daemon(sandbox, "--headless", "900x475", env=plain)).client()
    desktop.process_start(FORM)
    desktop.wait_for("window_exists", {"title": "Order"})
    desktop.windows_move_resize("Order", x=600, y=0, width=300, height=475)
    desktop.windows_activate_or_launch("xterm", command=[*TERMINAL, *COLOURS, *SHELL])
    desktop.windows_move_resize("xterm", x=0, y=0, width=600, height=475)
    for command in COMMANDS:
        desktop.input_keyboard("type", text=f"{command}\n", window_id="xterm")
        desktop.wait_for("screenshot_stable", {"stable_ms": 3000, "window_id": "xterm"})
    shot = Image.open(desktop.screenshot()["path"])
    shot.quantize(128, dither=Image.Dither.NONE).save(CHECKOUT / "docs/deskbrid.png", optimize=True)
