"""Opening the app of mixed themes, and clicking its labels where OCR finds them."""

import subprocess
from pathlib import Path

from tests.rigs.apps import App
from tests.rigs.pictures import centre
from tests.rigs.poll import becomes
from tests.rigs.sandbox import SYSTEM_PYTHON

_APP = Path(__file__).parent / "themed_app.py"
LABELS = ["Inbox", "Drafts", "Archive", "Weekly report", "Attach", "Send"]


def themed(apps):
    return apps._open(App, "Mail", SYSTEM_PYTHON, _APP, "Mail", stdout=subprocess.PIPE)


def click_by_reading(client, app, **target):
    def labels():
        lines = client.screenshot_ocr(**target)["text"].splitlines()
        return [line for line in lines if line in LABELS]

    becomes(labels, LABELS)
    for label in ("Drafts", "Attach", "Send"):
        (word,) = (w for w in client.screenshot_ocr(**target)["words"] if w["text"] == label)
        client.input_mouse("click", *centre(word))
        # Some desktops paint the pointer into what they show.
        client.input_mouse("move", 1, 1)
        assert app.process.stdout.readline().decode() == f"{label}\n"
