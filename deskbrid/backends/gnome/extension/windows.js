const LISTED_TYPES = ['NORMAL', 'DIALOG', 'MODAL_DIALOG', 'UTILITY'].map(t => Meta.WindowType[t]);
const WINDOW_SIGNALS = 'shown position-changed size-changed workspace-changed notify::title ' +
    'notify::wm-class notify::minimized notify::fullscreen notify::maximized-horizontally ' +
    'notify::maximized-vertically notify::on-all-workspaces notify::window-type';
// 49 dropped this argument.
const BOTH_WAYS = SHELL_VERSION < 49 ? [Meta.MaximizeFlags.BOTH] : [];
// The Shell removes a workspace once it is empty, and the later ones get new numbers.
const KEEP_WORKSPACE_MS = 1000;
const RESIZE_MS = 1500;
const LONGEST_ANIMATION_MS = 1000, RECHECK_MS = 10;

const asRect = ({x, y, width, height}) => ({x, y, width, height});

const isMaximized = window => window.maximized_horizontally && window.maximized_vertically;

/** Mutter changes a window's state at once, and its size only when the app has drawn it. */
async function resized(window, ask) {
    // A hidden app is never told to draw, unless a likeness of its window is on the screen.
    const likeness = new Clutter.Clone({source: window.get_compositor_private(), width: 1, height: 1, opacity: 1});
    Main.uiGroup.add_child(likeness);
    await signalled(window, 'size-changed unmanaging', RESIZE_MS, ask).finally(() => likeness.destroy());
}

function isAnimating() {
    const {wm, overview} = Main;
    // A window that opens behind the overview waits there for its turn.
    if (overview.visible)
        return overview.animationInProgress;
    return wm._workspaceAnimation._switchData ||
        [wm._mapping, wm._destroying, wm._minimizing, wm._unminimizing, wm._resizing].some(actors => actors.size);
}

/** Until then windows are drawn, and take clicks, elsewhere than they are said to be. */
async function animationsEnded() {
    const until = GLib.get_monotonic_time() + LONGEST_ANIMATION_MS * 1000;
    while (isAnimating() && GLib.get_monotonic_time() < until)
        await new Promise(resolve => setTimeout(resolve, RECHECK_MS));
}

function workspaceAt(index) {
    const workspace = global.workspace_manager.get_workspace_by_index(index);
    if (!workspace)
        throw new Refusal('DoesNotExist', `There is no workspace ${index}`);
    return workspace;
}

/** In the overview the keys go to its search. */
function focusedWindow() {
    return Main.overview.visible ? null : global.display.focus_window;
}

class Windows {
    /** `changed` is called whenever `describe` may have a new answer. */
    constructor(changed) {
        this._changed = changed;
        this._followed = new Map();
        this._handlers = new Handlers();
        this._preferences = new Gio.Settings({schema_id: 'org.gnome.desktop.wm.preferences'});
        this._handlers.add(this._preferences, 'changed::workspace-names', changed);
        this._handlers.add(global.display, 'window-created', (_, window) => this._follow(window));
        this._handlers.add(global.display, 'notify::focus-window restacked workareas-changed', changed);
        this._handlers.add(global.workspace_manager,
            'active-workspace-changed notify::n-workspaces workspaces-reordered', changed);
        this._handlers.add(Main.overview, 'showing hidden', changed);
        global.display.list_all_windows().forEach(window => this._follow(window));
    }

    end() {
        for (const handlers of [this._handlers, ...this._followed.values()])
            handlers.end();
    }

    _follow(window) {
        const handlers = new Handlers();
        this._followed.set(window, handlers);
        handlers.add(window, WINDOW_SIGNALS, this._changed);
        handlers.add(window, 'unmanaging', () => {
            handlers.end();
            this._followed.delete(window);
            this._changed();
        });
    }

    _find(id) {
        const window = [...this._followed.keys()].find(each => each.get_stable_sequence() === id);
        if (!window)
            throw new Refusal('DoesNotExist', 'The window has closed');
        return window;
    }

    describe() {
        const manager = global.workspace_manager, focused = focusedWindow();
        const recent = global.display.get_tab_list(Meta.TabList.NORMAL_ALL, null);
        // A Wayland window has no size until its app has drawn it.
        const windows = [...new Set([focused, ...recent, ...this._followed.keys()])].filter(
            window => this._followed.has(window) && !window.is_override_redirect() &&
                LISTED_TYPES.includes(window.window_type) && window.get_frame_rect().width > 0);
        return {
            windows: windows.map(window => ({
                id: window.get_stable_sequence(),
                title: window.get_title() ?? '',
                app_id: window.get_wm_class() ?? '',
                pid: window.get_pid() > 0 ? window.get_pid() : null,
                workspace_id: window.is_on_all_workspaces() ? null : window.get_workspace()?.index() ?? null,
                geometry: asRect(window.get_frame_rect()),
                is_focused: window === focused,
                is_minimized: window.minimized,
                is_maximized: isMaximized(window),
                is_fullscreen: window.is_fullscreen(),
                is_x11: window.get_client_type() === Meta.WindowClientType.X11,
            })),
            workspaces: Array.from({length: manager.n_workspaces}, (_, id) => ({
                id,
                name: Meta.prefs_get_workspace_name(id),
                is_active: id === manager.get_active_workspace_index(),
            })),
        };
    }

    inspect(id) {
        const window = this._find(id), frame = window.get_frame_rect();
        const stack = global.get_window_actors().filter(actor => actor.visible).map(actor => actor.meta_window);
        const above = stack.slice(stack.indexOf(window) + 1).map(each => each.get_frame_rect());
        const chrome = [Main.layoutManager.panelBox, Main.messageTray._banner].filter(each => each?.mapped);
        for (const actor of chrome) {
            const [[x, y], [width, height]] = [actor.get_transformed_position(), actor.get_transformed_size()];
            above.push({x, y, width, height});
        }
        return {
            content: asRect(window.frame_rect_to_client_rect(frame)),
            frame: asRect(frame),
            buffer: asRect(window.get_buffer_rect()),
            is_showing: window.showing_on_its_workspace() &&
                window.located_on_workspace(global.workspace_manager.get_active_workspace()),
            is_resizable: window.allows_resize(),
            is_under_shell: Main.modalCount > 0,
            above: above.map(asRect),
        };
    }

    workArea(x, y) {
        const monitor = Main.layoutManager.monitors.find(each => each.x === x && each.y === y);
        if (!monitor)
            throw new Refusal('DoesNotExist', 'The monitor has gone');
        return asRect(Main.layoutManager.getWorkAreaForMonitor(monitor.index));
    }

    change(id, verb) {
        const window = this._find(id), now = global.display.get_current_time_roundtrip();
        switch (verb) {
        case 'focus':
            this._keep(global.workspace_manager.get_active_workspace());
            return Main.activateWindow(window, now);
        case 'close':
            return window.delete(now);
        case 'minimize':
            return window.minimize();
        case 'maximize':
            return window.can_maximize() && !isMaximized(window) && resized(window, () => window.maximize(...BOTH_WAYS));
        case 'fullscreen':
            return !window.is_fullscreen() && resized(window, () => window.make_fullscreen());
        case 'restore':
            window.unminimize();
            return this._free(window);
        default:
            throw new Refusal('InvalidArgs', 'There is no such change');
        }
    }

    /** Tiled to a side, a window counts as maximised one way. */
    async _free(window) {
        if (window.is_fullscreen())
            await resized(window, () => window.unmake_fullscreen());
        if (window.maximized_horizontally || window.maximized_vertically)
            await resized(window, () => window.unmaximize(...BOTH_WAYS));
    }

    async place(id, x, y, width, height) {
        await this._free(this._find(id));
        const window = this._find(id), frame = window.get_frame_rect();
        // An app that keeps its size never answers, and only its answer would move it.
        window.move_frame(true, x, y);
        if (window.allows_resize() && (frame.width !== width || frame.height !== height))
            await resized(window, () => window.move_resize_frame(true, x, y, width, height));
    }

    switchTo(index) {
        this._keep(global.workspace_manager.get_active_workspace());
        workspaceAt(index).activate(global.display.get_current_time_roundtrip());
    }

    send(id, index) {
        const window = this._find(id), workspace = workspaceAt(index);
        this._keep(window.get_workspace());
        // Only the primary monitor has workspaces, unless the user has chosen otherwise.
        if (Meta.prefs_get_workspaces_only_on_primary() && !window.is_on_primary_monitor())
            window.move_to_monitor(global.display.get_primary_monitor());
        window.unstick();
        window.change_workspace(workspace);
    }

    _keep(workspace) {
        if (workspace)
            Main.wm.keepWorkspaceAlive(workspace, KEEP_WORKSPACE_MS);
    }
}
