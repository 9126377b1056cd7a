"""One order form in three toolkits. Run: forms.py gtk3|gtk4|qt FILE. Submit writes FILE as JSON.

Only the Email field is tied to its label; the others just lie beside theirs. Submit is red.
"""

import json
import os
import sys

TOOLKIT, FILE = sys.argv[1:3]
TITLE = f"Order in {TOOLKIT}"
FIELDS = ("First name", "Last name", "Email", "Password")
SIZES = ("Small", "Medium", "Large")


def write(order):
    with open(f"{FILE}.new", "w") as file:
        json.dump(order, file)
    os.replace(f"{FILE}.new", FILE)


def gtk():
    import gi

    is_4 = TOOLKIT == "gtk4"
    gi.require_version("Gtk", "4.0" if is_4 else "3.0")
    from gi.repository import GLib, Gtk

    fields = {name: Gtk.Entry(visibility=name != "Password") for name in FIELDS}
    size = Gtk.DropDown.new_from_strings(SIZES) if is_4 else Gtk.ComboBoxText()
    if not is_4:
        for name in SIZES:
            size.append_text(name)
        size.set_active(0)
    count = Gtk.SpinButton.new_with_range(1, 99, 1)
    notes = Gtk.TextView(height_request=50)
    grid = Gtk.Grid(row_spacing=6, column_spacing=12, margin_start=12, margin_top=12)
    rows = {**fields, "Size": size, "Count": count, "Notes": notes}
    for row, (name, widget) in enumerate(rows.items()):
        label = Gtk.Label(label=f"{name}:", xalign=0)
        if name == "Email":
            label.set_mnemonic_widget(widget)
        grid.attach(label, 0, row, 1, 1)
        grid.attach(widget, 1, row, 1, 1)
    gift, submit = Gtk.CheckButton(label="Gift wrap"), Gtk.Button(label="Submit")
    for row, widget in enumerate((gift, submit, Gtk.Button(label="Refund", sensitive=False)), 10):
        grid.attach(widget, 1, row, 1, 1)

    def submitted(_):
        order = {name: field.get_text() for name, field in fields.items()}
        order["Size"] = SIZES[size.get_selected() if is_4 else size.get_active()]
        order |= {"Count": count.get_value(), "Notes": notes.get_buffer().props.text}
        write(order | {"Gift wrap": gift.get_active()})

    submit.connect("clicked", submitted)
    paint, priority = Gtk.CssProvider(), Gtk.STYLE_PROVIDER_PRIORITY_USER
    paint.load_from_data(b"* { background: #f00; border-color: #f00; box-shadow: none }")
    submit.get_style_context().add_provider(paint, priority)
    window = Gtk.Window(title=TITLE, child=grid)
    window.set_titlebar(Gtk.HeaderBar() if is_4 else Gtk.HeaderBar(title=TITLE))
    window.present() if is_4 else window.show_all()
    GLib.MainLoop().run()


def qt():
    from qt_widgets import Qt

    app, window = Qt.QApplication([]), Qt.QWidget(windowTitle=TITLE)
    fields = {name: Qt.QLineEdit() for name in FIELDS}
    fields["Password"].setEchoMode(Qt.QLineEdit.EchoMode.Password)
    size, count, notes = Qt.QComboBox(), Qt.QSpinBox(minimum=1), Qt.QPlainTextEdit()
    size.addItems(SIZES)
    grid = Qt.QGridLayout(window)
    rows = {**fields, "Size": size, "Count": count, "Notes": notes}
    for row, (name, widget) in enumerate(rows.items()):
        label = Qt.QLabel(f"{name}:")
        if name == "Email":
            label.setBuddy(widget)
        grid.addWidget(label, row, 0)
        grid.addWidget(widget, row, 1)
    gift, submit = Qt.QCheckBox("Gift wrap"), Qt.QPushButton("Submit")
    for row, widget in enumerate((gift, submit, Qt.QPushButton("Refund", enabled=False)), 10):
        grid.addWidget(widget, row, 1)

    def submitted():
        order = {name: field.text() for name, field in fields.items()}
        order |= {"Size": size.currentText(), "Count": count.value()}
        write(order | {"Notes": notes.toPlainText(), "Gift wrap": gift.isChecked()})

    submit.clicked.connect(submitted)
    submit.setStyleSheet("background: #f00; border: 0; padding: 5px")
    window.show()
    app.exec()


qt() if TOOLKIT == "qt" else gtk()
