"""Real apps that show given words in their own widgets, fonts and themes."""

import json
import random

from tests.rigs.apps import App
from tests.rigs.poll import until
from tests.rigs.sandbox import SYSTEM_PYTHON
from tests.rigs.screens import WORDS

_GTK = """
import json, sys, gi
gi.require_version("Gtk", sys.argv[3])
from gi.repository import GLib, Gtk
is_old = sys.argv[3] == "3.0"
add = lambda box, child: box.add(child) if is_old else box.append(child)
grid, places = Gtk.Grid(row_spacing=10, column_spacing=14, margin_start=12, margin_top=12), 0
for place, phrase in enumerate(json.loads(sys.argv[2])):
    kind, mode = place % 6, place // 6 % 4
    if kind == 0:
        widget = Gtk.Label(label=phrase, xalign=0, sensitive=mode != 1)
    elif kind == 1:
        widget = Gtk.Button(label=phrase)
        style = ("suggested-action", "destructive-action", "flat", "text-button")[mode]
        widget.get_style_context().add_class(style)
    elif kind == 2:
        widget = Gtk.CheckButton(label=phrase, active=mode % 2)
    elif kind == 3:
        widget = Gtk.Entry(text=phrase, width_chars=26)
    elif kind == 4:
        widget = Gtk.ComboBoxText()
        widget.append_text(phrase)
        widget.set_active(0)
    else:
        widget = Gtk.LinkButton(label=phrase) if mode % 2 else Gtk.Label(label=phrase)
    grid.attach(widget, kind, place // 6, 1, 1)
window = Gtk.Window(title=sys.argv[1], child=grid)
window.show_all() if is_old else window.present()
GLib.MainLoop().run()
"""
_QT = """
import json, sys
from PyQt5.QtWidgets import *
app, phrases = QApplication([]), json.loads(sys.argv[2])
window, page = QMainWindow(windowTitle=sys.argv[1]), QWidget()
tabs, table = QTabWidget(), QTableWidget(5, 3)
grid, side = QGridLayout(page), QListWidget()
for _ in range(4):
    window.menuBar().addMenu(phrases.pop())
for number in range(3):
    tabs.addTab(QWidget() if number else page, phrases.pop())
side.addItems([phrases.pop() for _ in range(6)])
side.setCurrentRow(1)
for cell in range(15):
    table.setItem(cell // 3, cell % 3, QTableWidgetItem(phrases.pop()))
table.resizeColumnsToContents()
window.statusBar().showMessage(phrases.pop())
kinds = QLabel, QPushButton, QCheckBox, QLineEdit, QRadioButton
for place, phrase in enumerate(phrases):
    grid.addWidget(kinds[place % 5](phrase), 1 + place // 5, place % 5)
grid.addWidget(side, 0, 0)
grid.addWidget(table, 0, 1, 1, 4)
window.setCentralWidget(tabs)
window.resize(1200, 640)
window.show()
app.exec()
"""
_SHOWING_NAMES = """
import gi
gi.require_version("Atspi", "2.0")
from gi.repository import Atspi
def walk(node):
    role = node.get_role_name()
    children = list(map(node.get_child_at_index, range(node.get_child_count())))
    if role not in ("desktop frame", "application"):
        if not node.get_state_set().contains(Atspi.StateType.SHOWING):
            return
    if role in ("label", "table cell", "table column header") and not children:
        # A cell repeats its text for each of its renderers.
        names.add((node.get_extents(Atspi.CoordType.SCREEN).y, node.get_name()))
    for child in children:
        walk(child)
names = set()
walk(Atspi.get_desktop(0))
print(*(name for _, name in names), sep="\\n")
"""
_STYLE = """
body { margin: 0; display: flex; font: 14px sans-serif } main { padding: 16px }
nav { background: #1e2430; color: #aab2c0; font-size: 12px; padding: 12px; min-width: 190px }
nav p:nth-child(3) { background: #2f6fed; color: white; padding: 4px }
small { font-size: 10px; color: #666 } td { border: 1px solid #999; padding: 3px }
.go { background: #0b57d0; color: white; border: 0; border-radius: 16px; padding: 8px 16px }
"""
_ELEMENTS = (
    "<h2>{}</h2><p>{} <a href=#>{}</a> {} <b>{}</b> {} <i>{}</i><p><small>{} {} {}</small>"
    "<p><button>{}</button> <button class=go>{}</button> <input size=30 value='{}'> "
    "<label><input type=checkbox>{}</label><table cellspacing=0><tr><td>{}<td>{}"
    "<tr><td>{}<td>{}</table><p style='font: 16px serif'>{} <mark>{}</mark> {} <code>{}</code>"
)
_QUIET_OFFICE = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc">
<prop oor:name="ShowTipOfTheDay"><value>false</value></prop></item></oor:items>"""


def phrases(seed, count):
    pick = random.Random(seed)
    return [" ".join(pick.sample(WORDS, pick.randint(1, 2))) for _ in range(count)]


class WordyApps:
    """Each method returns the app and the phrases that it shows."""

    def __init__(self, desktop, apps, seed):
        self._desktop, self._apps, self._seed = desktop, apps, seed

    def _open(self, title, shown, *command, **options):
        return self._apps._open(App, title, *command, **options), shown

    def _gtk(self, version, theme):
        title, shown = f"GTK {version} {theme}", phrases(f"{self._seed} {version} {theme}", 72)
        command = SYSTEM_PYTHON, "-c", _GTK, title, json.dumps(shown), version
        return self._open(title, shown, *command, env={"GTK_THEME": theme, "GSK_RENDERER": "cairo"})

    def gtk3(self):
        return self._gtk("3.0", "Adwaita")

    def gtk4(self):
        return self._gtk("4.0", "Adwaita:dark")

    def qt(self):
        shown = phrases(f"{self._seed} qt", 69)
        return self._open("Qt", shown, SYSTEM_PYTHON, "-c", _QT, "Qt", json.dumps(shown))

    def chromium(self):
        shown, page = phrases(f"{self._seed} chromium", 10 + 3 * 22), self._desktop.home / "a.html"
        side = "".join(f"<p>{phrase}" for phrase in shown[:10])
        main = (_ELEMENTS * 3).format(*shown[10:])
        page.write_text(f"<title>Words</title><style>{_STYLE}</style><nav>{side}</nav><main>{main}")
        return self._open("Words", shown, *self._apps.chromium_command(page.as_uri()))

    def libreoffice(self):
        shown, home = phrases(f"{self._seed} office", 120), self._desktop.home
        rows = (" ".join(shown[at : at + 8]) for at in range(0, len(shown), 8))
        (home / "words.txt").write_text("\n".join(rows))
        (home / "office/user").mkdir(parents=True)
        (home / "office/user/registrymodifications.xcu").write_text(_QUIET_OFFICE)
        profile = f"-env:UserInstallation={(home / 'office').as_uri()}"
        command = "soffice", profile, "--writer", "--nologo", "--norestore", home / "words.txt"
        return self._open("words.txt", shown, *command)

    def file_dialog(self):
        """Its phrases are those that the accessibility tree says are showing."""
        (folder := self._desktop.home / "Reports").mkdir()
        for number, phrase in enumerate(phrases(f"{self._seed} files", 14)):
            (folder / f"{phrase}.txt").write_text("x" * 37 * number)
        command = "zenity", "--file-selection", "--title=Choose", f"--filename={folder}/"
        app, _ = self._open("Choose", (), *command)

        def showing():
            names = self._desktop.output(SYSTEM_PYTHON, "-c", _SHOWING_NAMES).splitlines()
            return any(name.endswith(".txt") for name in names) and names

        return app, until(showing)

    def xterm(self, rows=24, columns=80):
        pick, each = random.Random(f"{self._seed} xterm"), columns // 20
        shown = phrases(f"{self._seed} xterm", (rows - 1) * each)
        styles = "0", "0", "0", "0", "1", "31", "32", "36", "7"
        styled = [f"\33[{pick.choice(styles)}m{phrase}\33[0m" for phrase in shown]
        text = "\n".join(" ".join(styled[at : at + each]) for at in range(0, len(shown), each))
        command = "xterm", "-T", "Shell", "-geometry", f"{columns}x{rows}", "-bg", "black"
        script = 'printf "%s\n" "$0"; exec cat'
        return self._open("Shell", shown, *command, "-fg", "gray90", "-e", "sh", "-c", script, text)
