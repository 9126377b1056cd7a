const CORE_MODIFIERS = 0xff, XKB_OFFSET = 8, NOTCH = 120;
const SETTLE_MS = 2000;

function seat() {
    const backend = global.stage.context?.get_backend() ?? Clutter.get_default_backend();
    return backend.get_default_seat();
}

const newDevice = type => seat().create_virtual_device(Clutter.InputDeviceType[`${type}_DEVICE`]);

/**
 * Resolves once the apps have been sent all input so far. Input goes through another thread, and
 * so does the removal of a device, which is the only thing there that can be waited for.
 */
async function settled() {
    await signalled(seat(), 'device-removed', SETTLE_MS, () => newDevice('KEYBOARD').run_dispose());
    await new Promise(resolve => GLib.idle_add(GLib.PRIORITY_HIGH_IDLE, resolve));
}

/** One daemon's keyboard and pointer. Ending them releases whatever they hold. */
class Devices {
    constructor() {
        this._keyboard = newDevice('KEYBOARD');
        this._pointer = newDevice('POINTER');
        /** The keys that are down. */
        this.held = new Set();
        this._buttons = new Set();
    }

    /** The garbage collector removes them. To dispose of one with input on its way crashes Mutter. */
    end() {
        this.releaseKeys();
        [...this._buttons].forEach(number => this.button(number, false));
    }

    /** XKB keycodes, negative for a release. */
    async keys(changes) {
        // Keys for a text field make a detour through IBus while their modifiers go straight on,
        // so fast ones would arrive in the wrong case. With no source there is no detour.
        Main.inputMethod._currentSource = null;
        changes.forEach(change => this._key(Math.abs(change), change > 0));
        await settled().finally(() => {
            Main.inputMethod._currentSource = InputSources.getInputSourceManager().currentSource;
        });
    }

    releaseKeys() {
        [...this.held].reverse().forEach(code => this._key(code, false));
    }

    _key(code, pressed) {
        if (pressed === this.held.has(code))
            return;
        this.held[pressed ? 'add' : 'delete'](code);
        const state = pressed ? Clutter.KeyState.PRESSED : Clutter.KeyState.RELEASED;
        this._keyboard.notify_key(GLib.get_monotonic_time(), code - XKB_OFFSET, state);
    }

    move(x, y) {
        this._pointer.notify_absolute_motion(GLib.get_monotonic_time(), x, y);
    }

    button(number, pressed) {
        this._buttons[pressed ? 'add' : 'delete'](number);
        const state = pressed ? Clutter.ButtonState.PRESSED : Clutter.ButtonState.RELEASED;
        this._pointer.notify_button(GLib.get_monotonic_time(), number, state);
    }

    scroll(dx, dy) {
        for (const [notches, across, back, on] of [[dy, 0, 'UP', 'DOWN'], [dx, 1, 'LEFT', 'RIGHT']]) {
            const step = Math.sign(notches) * NOTCH, direction = Clutter.ScrollDirection[notches < 0 ? back : on];
            for (let left = Math.abs(notches); left > 0; left--) {
                const now = GLib.get_monotonic_time(), wheel = Clutter.ScrollSource.WHEEL;
                // After 51, the first replaces the second.
                if (this._pointer.notify_scroll_discrete)
                    this._pointer.notify_scroll_discrete(now, across ? step : 0, across ? 0 : step, wheel);
                else
                    this._pointer.notify_discrete_scroll(now, direction, wheel);
            }
        }
    }
}
