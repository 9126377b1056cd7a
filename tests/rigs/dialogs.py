"""Apps that tell less than they show. Run: dialogs.py qt|gtk4 FILE. Clicks go to FILE."""

import sys

KIND, FILE = sys.argv[1:3]


def note(line):
    with open(FILE, "a") as file:
        print(line, file=file)


def qt():
    from qt_widgets import Qt

    app, window = Qt.QApplication([]), Qt.QWidget(windowTitle="Main")

    def button(name, parent, then=None, kind=Qt.QPushButton):
        made = kind(name)
        made.clicked.connect(lambda: (note(name), then and then()))
        (parent.layout() or Qt.QVBoxLayout(parent)).addWidget(made)

    question = Qt.QDialog(window, windowTitle="Question", modal=True)
    tools = Qt.QDialog(window, windowTitle="Tools")
    button("Yes", question, question.close)
    button("Hammer", tools)
    for name, then in (("Ask", question.show), ("Show tools", tools.show), ("Remove", None)):
        button(name, window, then)
    button("Bold", window, kind=Qt.QCheckBox)
    button("Metric", window, kind=Qt.QRadioButton)
    window.layout().addWidget(group := Qt.QGroupBox("Size"))
    form = Qt.QFormLayout(group)
    for name in ("Width", "Height"):
        form.addRow(name, Qt.QLineEdit())
    window.show()
    app.exec()


def gtk4():
    import gi

    gi.require_version("Gtk", "4.0")
    from gi.repository import GLib, Gtk

    box, closed, tabs = Gtk.Box(), Gtk.Box(sensitive=False), Gtk.Notebook()
    closed.append(Gtk.Entry(placeholder_text="Shut"))
    for name in ("General", "Advanced"):
        tabs.append_page(Gtk.Button(label="Reset"), Gtk.Label(label=name))
    tabs.connect("switch-page", lambda _, __, number: note(f"page {number}"))
    for widget in (closed, tabs):
        box.append(widget)
    Gtk.Window(title="Main", child=box).present()
    GLib.MainLoop().run()


qt() if KIND == "qt" else gtk4()
