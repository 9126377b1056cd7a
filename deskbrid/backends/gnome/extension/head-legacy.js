// Deskbrid's extension for GNOME Shell 43 and 44. `deskbrid setup` joins it from several files.

const {Clutter, Gio, GLib, GObject, Meta, Shell} = imports.gi;
const Config = imports.misc.config;
const KeyboardManager = imports.misc.keyboardManager;
const Main = imports.ui.main;
const InputSources = imports.ui.status.keyboard;

function init() {
    return new Service();
}
