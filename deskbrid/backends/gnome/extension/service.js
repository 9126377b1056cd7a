// With only two parts, this is no Flatpak app's id, nor below one, so no sandbox lets it be owned.
const DAEMON_NAME = 'org.deskbrid';
const PATH = '/org/deskbrid/Shell', INTERFACE = 'org.deskbrid.Shell';
// The daemon's `REVISION`. It rises when they can no longer work together.
const REVISION = 1;

function refuseWhileLocked() {
    if (Main.sessionMode.isLocked)
        throw new Refusal('AccessDenied', 'The screen is locked');
}

/** Takes the call's descriptors, which are sockets. */
function streamsOf(invocation) {
    const descriptors = invocation.get_message().get_unix_fd_list().steal_fds();
    return descriptors.map(each => Gio.Socket.new_from_fd(each).connection_factory_create_connection());
}

const streamOf = invocation => streamsOf(invocation)[0];

/** A daemon that has attached. It gets one byte on `bell` when its list of windows goes stale. */
class Client {
    constructor(name, bell, onGone) {
        this.name = name;
        this.devices = new Devices();
        this.isStale = true;
        this._bell = bell;
        this._watch = Gio.DBus.session.watch_name(name, Gio.BusNameWatcherFlags.NONE, null, onGone);
    }

    ring() {
        if (this.isStale)
            return;
        this.isStale = true;
        try {
            this._bell.output_stream.write(new Uint8Array(1), null);
        } catch {
            // It has gone, which the bus is about to say.
        }
    }

    end() {
        Gio.DBus.session.unwatch_name(this._watch);
        this._bell.close(null);
        this.devices.end();
    }
}

/** By name: the types of a method's arguments, and what it does. Each answers with JSON. */
const METHODS = {
    Describe: ['', ({windows, client}) => {
        client.isStale = false;
        return windows.describe();
    }],
    Inspect: ['u', ({windows}, id) => windows.inspect(id)],
    WorkArea: ['i i', ({windows}, x, y) => windows.workArea(x, y)],
    Change: ['u s', ({windows}, id, verb) => windows.change(id, verb)],
    Place: ['u i i i i', ({windows}, ...args) => windows.place(...args)],
    SwitchWorkspace: ['i', ({windows}, index) => windows.switchTo(index)],
    SendToWorkspace: ['u i', ({windows}, id, index) => windows.send(id, index)],

    Layouts: ['', ({keymap}) => keymap.layouts()],
    SetLayout: ['u', ({keymap}, index) => keymap.activate(index)],
    KeyState: ['', async ({keymap, client}) => {
        // From 50 on, the Shell takes the keys while workspaces slide.
        if (Main.modalCount > 0)
            await animationsEnded();
        return {...keymap.describe(), held: [...client.devices.held]};
    }],
    BorrowKeymap: ['a(uau)', async ({keymap, client}, keys) => {
        refuseWhileLocked();
        await keymap.borrow(client, keys);
        await settled();
    }],
    ReturnKeymap: ['', async ({keymap, client}) => {
        if (keymap.borrower === client)
            await keymap.giveBack();
        await settled();
    }],
    // Answers why it sent nothing. A serial or a window of 0 stands for any.
    Keys: ['ai u u', async ({keymap, client}, changes, serial, id) => {
        if (changes.some(change => change > 0))
            refuseWhileLocked();
        if (serial && serial !== keymap.serial)
            return 'keymap';
        if (id && Main.modalCount > 0)
            return 'shell';
        if (id && focusedWindow()?.get_stable_sequence() !== id)
            return 'focus';
        keymap.renew();
        return client.devices.keys(changes);
    }],

    // One of these two comes before each click. A press that waited could be overtaken by its release.
    Position: ['', () => animationsEnded().then(() => global.get_pointer().slice(0, 2))],
    Move: ['i i', async ({client}, x, y) => {
        await animationsEnded();
        refuseWhileLocked();
        client.devices.move(x, y);
        await settled();
        return global.get_pointer().slice(0, 2);
    }],
    Button: ['u b', ({client}, number, pressed) => {
        if (pressed)
            refuseWhileLocked();
        client.devices.button(number, pressed);
        return settled();
    }],
    Scroll: ['i i', ({client}, dx, dy) => {
        refuseWhileLocked();
        client.devices.scroll(dx, dy);
        return settled();
    }],

    Capture: ['ah a(iiii)', ({invocation}, _, areas) => capture(areas, streamsOf(invocation))],

    Primary: ['', ({primary, client}) => primary.describe(client)],
    ReadPrimary: ['h s u', ({primary, invocation}, _, name, limit) =>
        primary.read(name, streamOf(invocation), limit)],
    WritePrimary: ['h as', ({primary, client, invocation}, _, names) =>
        primary.write(client, names, streamOf(invocation),
            () => Gio.DBus.session.emit_signal(client.name, PATH, INTERFACE, 'PrimaryRead', null))],
};

function interfaceXml() {
    const methods = Object.entries({Attach: ['h'], ...METHODS}).map(([name, [types]]) => {
        const args = types.split(' ').filter(Boolean).map(type => `<arg type="${type}" direction="in"/>`);
        return `<method name="${name}">${args.join('')}<arg type="s" direction="out"/></method>`;
    });
    return `<node><interface name="${INTERFACE}">${methods.join('')}
        <signal name="Ready"/><signal name="PrimaryRead"/></interface></node>`;
}

class Service {
    enable() {
        this._clients = new Map();
        const ring = () => this._clients.forEach(client => client.ring());
        this._parts = {windows: new Windows(ring), keymap: new Keymap(), primary: new Primary()};
        this._handlers = new Handlers();
        // A password must be typed with the user's own layout, and with no key of ours repeating.
        this._handlers.add(Main.sessionMode, 'updated', () => {
            if (!Main.sessionMode.isLocked)
                return;
            this._clients.forEach(client => client.devices.releaseKeys());
            this._parts.keymap.giveBack().catch(logError);
        });
        const handlers = {AttachAsync: (_, call) => this._answer(call, () => this._attach(call))};
        for (const [name, [, method]] of Object.entries(METHODS)) {
            handlers[`${name}Async`] = (args, invocation) => this._answer(invocation, () => {
                const client = this._clients.get(invocation.get_sender());
                if (!client)
                    throw new Refusal('AccessDenied', 'Only a Deskbrid daemon that has attached may call');
                return method({...this._parts, client, invocation}, ...args);
            });
        }
        this._object = Gio.DBusExportedObject.wrapJSObject(interfaceXml(), handlers);
        this._object.export(Gio.DBus.session, PATH);
        this._object.emit_signal('Ready', null);
    }

    // It stays enabled on the lock screen, where it refuses input and capture, so that windows
    // keep their ids and subscribers see none of them close.
    disable() {
        this._object.unexport();
        this._handlers.end();
        [...this._clients.keys()].forEach(name => this._detach(name));
        Object.values(this._parts).forEach(part => part.end());
        this._object = this._parts = null;
    }

    async _answer(invocation, work) {
        try {
            invocation.return_value(new GLib.Variant('(s)', [JSON.stringify(await work() ?? null)]));
        } catch (error) {
            if (!(error instanceof Refusal))
                logError(error, 'Deskbrid');
            invocation.return_dbus_error(`${INTERFACE}.Error.${error.word ?? 'Failed'}`, error.message);
        }
    }

    /** A second daemon waits in the queue for the name, which takes the same right as owning it. */
    async _attach(invocation) {
        const sender = invocation.get_sender();
        const [owners] = await finished(Gio.DBus.session, 'call',
            'org.freedesktop.DBus', '/org/freedesktop/DBus', 'org.freedesktop.DBus', 'ListQueuedOwners',
            new GLib.Variant('(s)', [DAEMON_NAME]), null, Gio.DBusCallFlags.NONE, -1, null
        ).then(reply => reply.deepUnpack(), () => [[]]);
        if (!owners.includes(sender) || !this._parts)
            throw new Refusal('AccessDenied', `Only an owner of ${DAEMON_NAME} may attach`);
        this._detach(sender);
        this._clients.set(sender, new Client(sender, streamOf(invocation), () => this._detach(sender)));
        await settled();
        return REVISION;
    }

    _detach(name) {
        const client = this._clients.get(name);
        if (!this._clients.delete(name))
            return;
        client.end();
        this._parts.primary.withdraw(client);
        if (this._parts.keymap.borrower === client)
            this._parts.keymap.giveBack().catch(logError);
    }
}
