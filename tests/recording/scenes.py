"""Each scene starts what its actions need, and sends them in an order in which they succeed."""

from deskbrid.protocol.action import ACTIONS
from tests.rigs.accessible import make_accessible
from tests.rigs.buses import Mock, PrivateBus
from tests.rigs.container import Container
from tests.rigs.daemon import Daemon
from tests.rigs.media import start_dunst, start_mpv, start_pulseaudio
from tests.rigs.mocks import bluez, logind, network_manager
from tests.rigs.poll import until
from tests.rigs.sandbox import CHECKOUT, SYSTEM_PYTHON, Sandbox, end
from tests.rigs.wayland import SwayDesktop
from tests.rigs.x11 import X11Desktop

NO_DESKTOP = {"DESKBRID_DESKTOP": "none"}
ENTRY = "[Desktop Entry]\nType=Application\nName=XTerm\nComment=A terminal\nExec=xterm\n"
XTERM = ["xterm", "-fa", "Monospace", "-fs", "14", "-T", "Shell", "-e", "env", "PS1=$ ", "sh"]
UNITS = {
    "web.service": "[Unit]\nDescription=A web server\n[Service]\n"
    "ExecStart=sh -c 'echo Listening; exec sleep infinity'\n[Install]\nWantedBy=default.target\n",
    "backup.service": "[Unit]\nDescription=The backup\n[Service]\nType=oneshot\nExecStart=false\n",
    "backup.timer": "[Unit]\nDescription=A daily backup\n[Timer]\nOnCalendar=daily\n",
}


def _daemon(record, sandbox, against, **options):
    daemon = record.enter_context(Daemon(sandbox, **options))
    record.use(daemon, against)
    return daemon.client()


def x11(record):
    desktop = record.enter_context(X11Desktop())
    (entries := desktop.home / ".local/share/applications").mkdir(parents=True)
    (entries / "debian-xterm.desktop").write_text(ENTRY)
    bus = PrivateBus(desktop)
    start_dunst(bus)
    client = _daemon(record, desktop, "on X11", env={"XDG_DATA_DIRS": desktop.folder})
    record.each("system.info system.capabilities system.health system.idle")
    record("windows.activate_or_launch", command=XTERM)
    record.each("windows.list windows.get windows.minimize windows.focus windows.maximize")
    record.each("windows.fullscreen windows.restore windows.move_resize windows.tile")
    for verb in ("save", "list", "get", "restore", "delete"):
        record(f"layout_profiles.{verb}")
    client.screenshot(output="~/before.png")
    record.each("input.keyboard input.layouts.list input.layout.set input.mouse")
    record.each("input.mouse.drag input.mouse.position screenshot screenshot.diff color.pick")
    client.input_keyboard("type", text="; clear; echo; echo ' Build passed'; echo\n")
    region = {"x": 4, "y": 20, "width": 400, "height": 60}
    until(lambda: "passed" in record("screenshot.ocr", window_id=None, region=region)["text"])
    record.each("clipboard.write clipboard.read clipboard.history clipboard.history.clear")
    record.each("workspaces.list workspaces.move_window workspaces.switch")
    record("wait.for")
    steps = ACTIONS["batch"].example["steps"][:2]
    record("batch", steps=steps)
    record("windows.close")
    record.each("apps.list apps.get apps.launch")
    record("apps.search", query="terminal")
    sent = record("notification.send")
    until(lambda: client.notification_history()["entries"])
    record("notification.close", **sent)
    record.each("notification.history notification.history.clear")


def ui(record):
    desktop = record.enter_context(X11Desktop())
    make_accessible(desktop)
    client = _daemon(record, desktop, "on X11, with a GTK app")
    form = desktop.start(
        SYSTEM_PYTHON, CHECKOUT / "tests/rigs/forms.py", "gtk3", desktop.home / "form"
    )
    client.wait_for("window_exists", {"title": "Order"})
    record.each("ui.set_text ui.get_text ui.find ui.select")
    record("ui.snapshot", window_id="Order")
    record("ui.click", name="Submit")
    end(form)
    client.windows_activate_or_launch("mousepad")
    client.input_keyboard("combo", keys="ctrl+shift+s")
    record("ui.choose_file", path="~/notes.txt")


def monitors(record):
    desktop = record.enter_context(X11Desktop(server="Xorg"))
    desktop.run("xrandr", "--addmode", "DUMMY1", "1024x768")
    desktop.run("xrandr", "--addmode", "DUMMY1", "800x600")
    desktop.run("xrandr", "--output", "DUMMY0", "--mode", "1024x768")
    desktop.run("xrandr", "--output", "DUMMY1", "--mode", "1024x768", "--right-of", "DUMMY0")
    _daemon(record, desktop, "on X11")
    record.each("monitor.disable monitor.enable monitor.set_primary", output="DUMMY0")
    record("monitor.list")
    record("monitor.set_resolution", output="DUMMY1", width=800, height=600)
    record("monitor.set_position", output="DUMMY1", x=0, y=768)
    _daemon(record, record.enter_context(SwayDesktop()), "on Sway")
    record("monitor.set_rotation", output="HEADLESS-1")
    record("monitor.set_scale", output="HEADLESS-1", scale=2)


def host(record):
    sandbox = record.enter_context(Sandbox())
    bus = PrivateBus(sandbox)
    start_pulseaudio(sandbox, speakers="Speakers", headphones="Headphones")
    start_mpv(bus, "Overture")
    client = _daemon(record, sandbox, "with no desktop", env={**NO_DESKTOP, "PS1": "$ "})
    record.each("ping actions.list actions.describe events.subscribe events.unsubscribe")

    record.each("control.pause control.resume")
    waiting = {"condition": "file_exists", "params": {"path": "~/done"}, "async": True}
    job_id = client.call("wait.for", **waiting)["job_id"]
    record.each("jobs.list")
    record.each("jobs.cancel jobs.get", job_id=job_id)

    record("files.mkdir", recursive=True)
    record.each("files.write files.read files.copy files.list")
    record("files.search", pattern="*.txt")
    record("files.move", destination="~/Documents/reports")
    record("files.delete", path="~/Documents/notes.txt")
    record("files.unwatch", watch_id=record("files.watch")["watch_id"])

    record("terminal.create")
    client.terminal_read("term_1", until="$ ")
    record("terminal.write", enter=True)
    record("terminal.read", until="Documents", wait_ms=None)
    record.each("terminal.screen terminal.resize terminal.list terminal.kill")

    pid = record("process.start", command=["sleep", "86399"])["pid"]
    record("process.list", query="86399")
    record("process.exists", pid=pid)
    record("process.signal", pid=pid, signal="CONT")
    record.each("process.stop process.wait", pid=pid)

    record("audit.log", limit=1, status=None)

    record.against = "against PulseAudio"
    record.each("audio.list_sinks audio.list_sources audio.set_default audio.set_volume audio.mute")
    record.against = "against mpv"
    record.each("mpris.list mpris.get mpris.control")

    record.against = "with no desktop, with each figure replaced by zero"
    record("system.resources")
    exchange = record.exchanges["system.resources"]
    exchange["data"] = _without_figures(exchange["data"])
    record.against = "with no desktop"
    record("profile.use")


def _without_figures(value):
    if isinstance(value, dict):
        return {key: _without_figures(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_without_figures(each) for each in value[:1]]
    return "..." if isinstance(value, str) else 0


def mocks(record):
    sandbox = record.enter_context(Sandbox())
    bus = PrivateBus(sandbox, "system")
    login = logind.start_logind(bus)
    session = logind.log_in(login)
    login.add_method(session, logind.SESSION, "Lock", code="self.SetLockedHint(True)")
    upower = Mock(bus, "org.freedesktop.UPower", "/org/freedesktop/UPower", "upower")
    upower.do("AddDischargingBattery", "ssdx", "BAT0", "Cell", 42.0, 1800)
    upower.do("SetupDisplayDevice", "uuddddxxbsu", 2, 2, 42.0, 1, 2, 3, 1800, 0, True, "", 1)
    upower.set(upower.path, upower.name, OnBattery=("b", True))
    bluez.start_bluez(bus)
    network_manager.start_network_manager(bus)
    (panel := sandbox.folder / "backlight/intel_backlight").mkdir(parents=True)
    for attribute, value in {"type": "raw", "brightness": 51, "max_brightness": 255}.items():
        (panel / attribute).write_text(f"{value}\n")
    write = f"open('{panel}/brightness', 'w').write('%d' % args[2])"
    login.add_method(session, logind.SESSION, "SetBrightness", "ssu", code=write)
    command = [SYSTEM_PYTHON, "-c", logind.WITH_BACKLIGHTS_IN, CHECKOUT, panel.parent]

    _daemon(record, sandbox, "against a mock of logind", env=NO_DESKTOP, command=command)
    record.each("system.sessions system.power")
    held = record("system.inhibit")
    record("system.inhibitors")
    record("system.release_inhibit", **held)
    record.against = "against mocks of sysfs and logind"
    record.each("system.backlight.get system.backlight.set")
    record.against = "against a mock of UPower"
    record("system.battery")
    record.against = "against a mock of BlueZ"
    record("bluetooth.scan", wait_ms=0)
    record.each("bluetooth.scan_stop bluetooth.list")
    for verb in ("pair", "connect", "disconnect", "forget"):
        record(f"bluetooth.{verb}", address=bluez.ADDRESS)
    record.against = "against a mock of NetworkManager"
    record("network.wifi.scan")
    record("network.wifi.connect", ssid="Open")
    record.each("network.interfaces network.status")


def systemd(record):
    machine = record.enter_context(Container())
    for name, text in UNITS.items():
        machine.write(f"/etc/systemd/user/{name}", text)
    machine.user("systemctl", "--user", "start", "backup.service", "backup.timer")
    record.use(machine.daemon(), "against systemd")
    for verb in ("enable", "start", "status", "restart", "stop", "disable"):
        record(f"service.{verb}", name="web", scope="user")
    record.each("service.list timer.list", scope="user")
    record("journal.query", unit="web", scope="user")


SCENES = {scene.__name__: scene for scene in (x11, ui, monitors, host, mocks, systemd)}
