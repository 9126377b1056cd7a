// Deskbrid's extension for GNOME Shell 45 and later. `deskbrid setup` joins it from several files.

import Clutter from 'gi://Clutter';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';
import Meta from 'gi://Meta';
import Shell from 'gi://Shell';
import * as Config from 'resource:///org/gnome/shell/misc/config.js';
import * as KeyboardManager from 'resource:///org/gnome/shell/misc/keyboardManager.js';
import * as Main from 'resource:///org/gnome/shell/ui/main.js';
import * as InputSources from 'resource:///org/gnome/shell/ui/status/keyboard.js';

export {Service as default};
