// A test's own hands and eyes in GNOME Shell. It runs whatever the private bus sends it.

const INTERFACE = `<node><interface name="test.Person"><method name="Run">
    <arg type="s" direction="in"/><arg type="s" direction="out"/></method></interface></node>`;
const now = GLib.get_monotonic_time;
let keyboard, pointer, copies = 0;

function unplug() {
    keyboard?.run_dispose();
    pointer?.run_dispose();
    keyboard = pointer = null;
}

function plug() {
    if (keyboard)
        return;
    const seat = (global.stage.context?.get_backend() ?? Clutter.get_default_backend()).get_default_seat();
    keyboard = seat.create_virtual_device(Clutter.InputDeviceType.KEYBOARD_DEVICE);
    pointer = seat.create_virtual_device(Clutter.InputDeviceType.POINTER_DEVICE);
}

/** A person is slower than IBus, whose detour would let the next modifier overtake this key. */
async function key(code, state) {
    keyboard.notify_key(now(), code, state);
    await new Promise(done => setTimeout(done, 20));
    const ibus = Main.inputMethod.currentFocus && Main.inputMethod._context;
    if (ibus)
        await new Promise(done => ibus.process_key_event_async(0xffffff, 0, 1 << 30, -1, null, done));
}

function look(path) {
    const file = Gio.File.new_for_path(path).replace(null, false, 0, null);
    return new Promise(done => new Shell.Screenshot().screenshot(false, file, () => done(file.close(null))));
}

const windowOf = id => global.display.list_all_windows().find(each => each.get_stable_sequence() === id);

class Person {
    enable() {
        global.display.get_selection().connect('owner-changed', () => copies++);
        this.object = Gio.DBusExportedObject.wrapJSObject(INTERFACE, this);
        this.object.export(Gio.DBus.session, '/test/Person');
    }

    disable() {
        this.object.unexport();
    }

    async RunAsync([code], call) {
        try {
            call.return_value(new GLib.Variant('(s)', [JSON.stringify(await eval(code) ?? null)]));
        } catch (error) {
            call.return_dbus_error('test.Person.Failed', `${error}`);
        }
    }
}
