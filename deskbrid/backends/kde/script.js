// Deskbrid's script for KWin 5.27 and 6. The daemon puts DAEMON and NAME in front of it.
//
// A script can only call out, so each of its answers is a call whose reply is the next request.
// Requests are JSON, and pick one of the operations below.

const IS_6 = workspace.windowList !== undefined;
const MAXIMIZED = 3;
// The daemon replies sooner than this, and D-Bus gives up on a call only later.
const ORPHANED_MS = 22000;
const VISIT_MS = 1000;
const WINDOW_SIGNALS = [
    "windowClassChanged", "frameGeometryChanged", "bufferGeometryChanged",
    "minimizedChanged", "fullScreenChanged", "desktopChanged", "desktopsChanged",
    "screenChanged", "outputChanged", "hiddenChanged", "maximizedChanged",
];
const WORKSPACE_SIGNALS = [
    "currentDesktopChanged", "numberDesktopsChanged", "desktopsChanged",
    "virtualScreenGeometryChanged",
];

const all = () => Array.from(IS_6 ? workspace.windowList() : workspace.clientList());
const idOf = window => String(window.internalId);
const box = area => [area.x, area.y, area.width, area.height].map(Math.round);
const desktopAt = number => (IS_6 ? workspace.desktops[number - 1] : number);
const numberOf = desktop => (IS_6 ? desktop.x11DesktopNumber : desktop);
// Since 6.7 each monitor can show a desktop of its own.
const desktopBehind = window => numberOf(
    workspace.currentDesktopForScreen && window.output
        ? workspace.currentDesktopForScreen(window.output) : workspace.currentDesktop);

// What KWin does not tell on request, by the window's id.
const notes = new Map();
let activations = 0;
let hasChanged = true;

function changed() {
    if (!hasChanged) {
        hasChanged = true;
        callDBus(DAEMON, "/", "org.deskbrid.KWin", "Changed");
    }
}

function follow(source, signals) {
    signals.filter(name => source[name]).forEach(name => source[name].connect(changed));
}

function note(window, facts) {
    if (window && notes.has(idOf(window))) {
        Object.assign(notes.get(idOf(window)), facts);
    }
    changed();
}

// KWin 5 adds a number to a title that another window has, and tells only the whole.
function retitled(window) {
    const bare = window.caption.replace(/ <\d+>\u200e?$/, "");
    const isNumbered = bare !== window.caption && all().some(other => other.caption === bare);
    note(window, { title: isNumbered ? bare : window.caption });
}

function added(window) {
    const whole = box(workspace.clientArea(KWin.MaximizeArea, window));
    const isWhole = String(box(window.frameGeometry)) === String(whole);
    notes.set(idOf(window), { used: 0, isMaximized: isWhole && !window.fullScreen });
    follow(window, WINDOW_SIGNALS);
    window.captionChanged.connect(() => retitled(window));
    retitled(window);
    if (window.maximizedAboutToChange) {
        window.maximizedAboutToChange.connect(
            mode => note(window, { isMaximized: mode === MAXIMIZED }));
    }
    if (window.active) {
        activated(window);
    }
    changed();
}

function removed(window) {
    notes.delete(idOf(window));
    changed();
}

function activated(window) {
    note(window, { used: ++activations });
}

function isAnApps(window) {
    const isKWins = String(window).includes("InternalWindow");
    // A launcher is listed while it has the keys, and a wallpaper never.
    const isLauncher = window.active && !window.desktopWindow;
    const isSpecial = String(window).includes("LayerShell") || window.specialWindow;
    const isShell = (isSpecial && !isLauncher) || window.popupWindow || window.inputMethod;
    return notes.has(idOf(window)) && window.managed && !isKWins && !isShell && !window.hidden;
}

function moveTo(window, number) {
    if (IS_6) {
        window.desktops = [desktopAt(number)];
    } else {
        window.desktop = number;
    }
}

// An app on another desktop draws nothing, and so takes on no new size. For that moment its window
// is on every desktop, unseen.
let visitor = null;
const visit = new QTimer();
visit.interval = VISIT_MS;
visit.timeout.connect(endVisit);

function beginVisit(window) {
    const desktops = desktopsOf(window);
    if (desktops.length === 1 && desktops[0] !== desktopBehind(window)) {
        visitor = { window, id: idOf(window), desktops, opacity: window.opacity };
        window.opacity = 0;
        window.onAllDesktops = true;
        window.frameGeometryChanged.connect(endVisit);
        visit.start();
    }
}

function endVisit() {
    const was = visitor;
    visitor = null;
    visit.stop();
    if (was && notes.has(was.id)) {
        was.window.frameGeometryChanged.disconnect(endVisit);
        moveTo(was.window, was.desktops[0]);
        was.window.opacity = was.opacity;
    }
}

function desktopsOf(window) {
    if (visitor && visitor.id === idOf(window)) {
        return visitor.desktops;
    }
    if (window.onAllDesktops) {
        return [];
    }
    return IS_6 ? Array.from(window.desktops).map(numberOf) : Array.from(window.x11DesktopIds);
}

function isShowing(window) {
    const isIn = (list, present) => !list.length || list.includes(present);
    return !window.minimized && !window.hidden && !window.deleted
        && isIn(desktopsOf(window), desktopBehind(window))
        && isIn(Array.from(window.activities), workspace.currentActivity);
}

function isMaximized(window) {
    const mode = window.maximizeMode;
    return mode === undefined ? notes.get(idOf(window)).isMaximized : mode === MAXIMIZED;
}

function describe(window) {
    return {
        id: idOf(window),
        title: window.captionNormal || notes.get(idOf(window)).title,
        app_id: String(window.resourceClass),
        pid: window.pid,
        desktops: desktopsOf(window),
        frame: box(window.frameGeometry),
        buffer: box(window.bufferGeometry),
        client: box(window.clientGeometry || window.bufferGeometry),
        is_x11: /(X11|Xwayland)Window/.test(String(window)),
        is_resizable: window.resizeable,
        is_focused: window.active,
        is_minimized: window.minimized,
        is_maximized: isMaximized(window),
        is_fullscreen: window.fullScreen,
    };
}

function state() {
    // Reading a window's properties is slow, so the sort must not.
    const ranked = all().filter(isAnApps).map(window => {
        const facts = describe(window);
        return { facts, used: notes.get(facts.id).used, height: window.stackingOrder };
    });
    ranked.sort((a, b) => b.used - a.used || b.height - a.height);
    return { windows: ranked.map(each => each.facts), desktop: numberOf(workspace.currentDesktop) };
}

function desktopNames() {
    if (IS_6) {
        return Array.from(workspace.desktops).map(desktop => desktop.name);
    }
    return Array.from({ length: workspace.desktops }, (_, at) => workspace.desktopName(at + 1));
}

const OPERATIONS = {
    look() {},
    desktopNames,
    pointer: () => [workspace.cursorPos.x, workspace.cursorPos.y],
    workArea(_, x, y) {
        const screen = workspace.screenAt({ x, y });
        return box(workspace.clientArea(KWin.MaximizeArea, screen, workspace.currentDesktop));
    },
    switchTo(_, number) {
        workspace.currentDesktop = desktopAt(number);
    },
    isShowing,
    above: window => all()
        .filter(other => other.stackingOrder > window.stackingOrder && isShowing(other))
        .map(other => box(other.frameGeometry)),
    focus(window) {
        window.minimized = false;
        workspace[IS_6 ? "activeWindow" : "activeClient"] = window;
    },
    close: window => window.closeWindow(),
    minimize(window) {
        window.minimized = true;
    },
    maximize: window => window.setMaximize(true, true),
    fullscreen(window) {
        window.fullScreen = true;
    },
    restore(window) {
        window.minimized = false;
        window.fullScreen = false;
        window.setMaximize(false, false);
    },
    place(window, x, y, width, height) {
        window.setMaximize(false, false);
        window.frameGeometry = { x, y, width, height };
    },
    moveTo,
    leave,
};
// A visit with no new size to end it would go on, and the unseen window would take clicks.
const RESIZES = {
    maximize: window => !isMaximized(window),
    fullscreen: window => !window.fullScreen,
    restore: window => window.fullScreen || isMaximized(window),
    place: () => true,
};

function leave() {
    endVisit();
    callDBus("org.kde.KWin", "/Scripting", "org.kde.kwin.Scripting", "unloadScript", NAME);
}

const orphaned = new QTimer();
orphaned.interval = ORPHANED_MS;
orphaned.timeout.connect(leave);

function perform(request) {
    const window = request.window && all().find(each => idOf(each) === request.window);
    if (request.window && !(window && notes.has(request.window))) {
        return { is_gone: true };
    }
    if (window) {
        endVisit();
    }
    if (RESIZES[request.operation] && RESIZES[request.operation](window)) {
        beginVisit(window);
    }
    return { result: OPERATIONS[request.operation](window, ...request.numbers) };
}

function serve(text) {
    const request = JSON.parse(text);
    const answer = { serial: request.serial };
    try {
        Object.assign(answer, perform(request));
        if (hasChanged) {
            answer.state = state();
            hasChanged = false;
        }
    } catch (error) {
        answer.error = String(error);
    }
    send(answer);
}

function send(answer) {
    orphaned.start();
    callDBus(DAEMON, "/", "org.deskbrid.KWin", "Exchange", NAME, JSON.stringify(answer), serve);
}

all().forEach(added);
workspace[IS_6 ? "windowAdded" : "clientAdded"].connect(added);
workspace[IS_6 ? "windowRemoved" : "clientRemoved"].connect(removed);
workspace[IS_6 ? "windowActivated" : "clientActivated"].connect(activated);
if (!IS_6) {
    workspace.clientMaximizeSet.connect(
        (window, across, down) => note(window, { isMaximized: across && down }));
}
follow(workspace, WORKSPACE_SIGNALS);
send({});
