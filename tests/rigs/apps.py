"""Real apps for tests to drive, each with a way to learn what it received."""

import contextlib
import http.server
import itertools
import json
import os
import subprocess
import threading
from pathlib import Path

from PIL import ImageColor

from tests.rigs.pictures import box_of
from tests.rigs.poll import PATIENCE, until
from tests.rigs.sandbox import SYSTEM_PYTHON, end

_numbers = itertools.count()
_HERE = Path(__file__).parent
_PAGE = """<!doctype html><meta charset=utf-8><title>loading</title>
Text: <textarea autofocus cols=80 rows=20></textarea><script>
const field = document.querySelector("textarea");
let count = 0, timer;
const post = () => fetch("/" + ++count, {method: "POST", body: field.value});
// Chromium drops requests once thousands are waiting.
field.oninput = () => { clearTimeout(timer); timer = setTimeout(post, 30); };
// Chromium drops keys until it has painted the page.
const isReady = () => document.activeElement == field && performance.getEntriesByType("paint")[1];
setInterval(() => isReady() && (document.title = "TITLE"), 20);
</script>"""
_GTK4_APP = """
import sys, gi
gi.require_version("Gtk", "4.0")
from gi.repository import GLib, Gtk
view = Gtk.TextView()
save = lambda buffer: GLib.file_set_contents(sys.argv[2], buffer.props.text.encode())
view.get_buffer().connect("changed", save)
Gtk.Window(title=sys.argv[1], child=view, default_width=400, default_height=300).present()
GLib.MainLoop().run()
"""
_QT_APP = """
import pathlib, sys
from PyQt5.QtWidgets import QApplication, QPlainTextEdit
app, file = QApplication([]), pathlib.Path(sys.argv[2])
editor = QPlainTextEdit(windowTitle=sys.argv[1])
editor.textChanged.connect(lambda: file.write_text(editor.toPlainText()))
editor.show()
app.exec()
"""


class App:
    def __init__(self, process, window):
        self.process, self.id, self.title = process, window["id"], window["title"]
        self.window = window


class GtkApp(App):
    """Any other attribute is a call into `gtk_app.App`."""

    def __getattr__(self, method):
        def call(*arguments):
            self.process.stdin.write(json.dumps([method, *arguments]).encode() + b"\n")
            self.process.stdin.flush()
            return json.loads(self.process.stdout.readline())

        return call

    def clicks(self):
        return [event for event in self.pointer_events() if event[0] != "motion"]


class Apps(contextlib.ExitStack):
    """Starts apps on a desktop. Closing it ends them, and waits until their windows have gone."""

    def __init__(self, desktop, client):
        super().__init__()
        self._desktop, self._client = desktop, client

    def _open(self, kind, title, *command, **options):
        process = self._desktop.start(*command, **options)
        self.callback(end, process)
        window = until(lambda: self._find(title), patience=4 * PATIENCE)
        app = kind(process, self._client.windows_focus(window["id"]))
        self.callback(self.quit, app)
        return app

    def _windows(self):
        """Under load, a compositor can spend seconds on an app that starts or ends."""
        return self._client.windows_list(timeout_ms=PATIENCE * 1000)

    def _find(self, title):
        line = title.partition("\n")[0]
        return next((w for w in self._windows() if w["title"].startswith(line)), None)

    def quit(self, app):
        end(app.process)
        until(lambda: all(window["id"] != app.id for window in self._windows()))

    def gtk(self, title=None, app_id="org.example.Editor", **options):
        title = title or f"Editor {next(_numbers)}"
        flags = [
            f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
            for name, value in {"title": title, "app_id": app_id, **options}.items()
        ]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": None}
        app = self._open(GtkApp, title, SYSTEM_PYTHON, _HERE / "gtk_app.py", *flags, **pipes)
        until(app.is_active)
        return app

    def canvas(self, place, color="red"):
        """A window of one colour. Its `at` gives desktop points, judged by a picture of it."""
        app = self.gtk(color=color)
        can_place = "windows.move_resize" not in self._desktop.unsupported
        if can_place:
            self._client.windows_move_resize(app.id, **place)

        def painted():
            box = box_of(self._desktop.screen(), ImageColor.getrgb(color))
            is_whole = box and [box["width"], box["height"]] == app.content_size()
            is_there = is_whole and all(abs(box[k] - place[k]) < 40 for k in place if can_place)
            return box if is_there else None

        box = until(painted)
        app.at = lambda x, y: (box["x"] + x, box["y"] + y)
        app.clear()
        return app

    def _with_file(self, name, command, **options):
        title = f"{name} {next(_numbers)}"
        file = self._desktop.folder / title.replace(" ", "-")
        app = self._open(App, title, *command(title, file), **options)
        app.text = lambda: file.read_text(errors="replace") if file.exists() else None
        return app

    def gtk4(self):
        return self._with_file(
            "GTK 4",
            lambda title, file: (SYSTEM_PYTHON, "-c", _GTK4_APP, title, file),
            env={"GSK_RENDERER": "cairo"},
        )

    def qt(self):
        return self._with_file(
            "Qt",
            lambda title, file: (SYSTEM_PYTHON, "-c", _QT_APP, title, file),
            env={"QT_QPA_PLATFORM": "wayland" if "WAYLAND_DISPLAY" in self._desktop.env else "xcb"},
        )

    def xterm(self, *options, first=":"):
        return self._terminal(lambda title: ("xterm", *options, "-T", title, "-e"), first)

    def foot(self):
        return self._terminal(lambda title: ("foot", "-T", title, "--"))

    def konsole(self):
        return self._terminal(lambda title: ("konsole", "-p", f"tabtitle={title}", "-e"))

    def _terminal(self, opening, first=":"):
        script = f'{first}; stty -icanon -echo; exec cat > "$0"'
        app = self._with_file(
            "Terminal", lambda title, file: (*opening(title), "sh", "-c", script, file)
        )
        until(lambda: app.text() is not None)
        return app

    def chromium(self, script=""):
        title, posts = f"Page {next(_numbers)}", {0: ""}

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                page = _PAGE.replace("TITLE", title) + f"<script>{script}</script>"
                self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + page.encode())

            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                posts[int(self.path[1:])] = body.decode()
                self.wfile.write(b"HTTP/1.0 204 No Content\r\n\r\n")

        server = self.enter_context(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        self.callback(server.shutdown)
        command = self.chromium_command(f"http://127.0.0.1:{server.server_port}/")
        app = self._open(App, title, *command)
        app.text = lambda: posts[max(list(posts))]
        return app

    def chromium_command(self, address):
        return (
            "chromium",
            *(["--no-sandbox"] if os.geteuid() == 0 else []),
            *("--no-first-run", "--disable-gpu", "--disable-quic", "--disable-sync"),
            *("--disable-background-networking", "--disable-component-update"),
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            "--password-store=basic",
            *self._desktop.chromium_flags,
            f"--user-data-dir={self._desktop.folder}/chromium-{next(_numbers)}",
            f"--app={address}",
        )
