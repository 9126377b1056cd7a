"""Notifications, players, audio, apps and services, against the tools that a script would run."""

import itertools
import json
import subprocess
from functools import partial

from tests.bench.timing import tool
from tests.rigs.buses import PrivateBus
from tests.rigs.container import Container
from tests.rigs.daemon import Daemon
from tests.rigs.media import start_dunst, start_mpv, start_pulseaudio
from tests.rigs.poll import becomes
from tests.rigs.x11 import X11Desktop

_BUSY_MACHINE = r"""
cd /etc/systemd/system
printf '[Service]\nType=oneshot\nRemainAfterExit=yes\nExecStart=true\n' >job@.service
printf '[Timer]\nOnCalendar=2099-01-01\n' >job@.timer
systemctl daemon-reload
systemctl start $(seq -f job@%g.service 300) $(seq -f job@%g.timer 50)
for n in $(seq 25); do ip link add port${n}a type veth peer name port${n}b; done
systemd-run --unit=talker -p LogRateLimitIntervalSec=0 sh -c 'seq -f "line %g" 10000; sleep 999'
"""


def rows(report):
    with X11Desktop(manager=None) as desktop:
        bus = PrivateBus(desktop)
        start_dunst(bus)
        start_mpv(bus, "Track")
        start_pulseaudio(desktop, speakers="Speakers", phones="Phones")
        desktop.env["XDG_DATA_DIRS"] = desktop.folder
        client = desktop.enter_context(Daemon(desktop)).client()
        for add_rows in (_notifications, _player, _audio, _apps):
            add_rows(report, desktop, client)
    with Container() as machine:
        _services(report, machine)


def _services(report, machine):
    machine.script(_BUSY_MACHINE)
    client = machine.daemon().client()
    becomes(lambda: len(client.journal_query("talker", tail=10000)["entries"]), 10000)
    becomes(lambda: machine.root("nmcli", "-t", "device").count("port"), 50)
    # A shell that stays inside, so that entering the container is not timed.
    loop = 'while read -r line; do $line; printf "\\0"; done'
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    shell = machine.start(*machine.as_user("sh", "-c", loop), **pipes)
    # What sudo started is not ours to signal, so the end of its input ends it.
    machine.callback(shell.communicate, timeout=10)

    def row(name, ask, command, word, count, target=2, runs=10):
        """Both answers must have the word that often."""

        def peer():
            shell.stdin.write(f"{command}\n".encode())
            output = bytearray()
            while not output.endswith(b"\0"):
                output += shell.stdout.read(1 << 20)
            assert output.count(word.encode()) >= count

        assert json.dumps(ask()).count(word) >= count
        report(name, command.split()[0], ours=ask, peer=peer, target=target, runs=runs)

    status = partial(client.service_status, "dbus")
    row("A service's status", status, "systemctl is-active dbus", "active", 1, target=3, runs=50)
    row("List 300 services", client.service_list, "systemctl -at service", "job@", 300)
    row("List 50 timers", client.timer_list, "systemctl list-timers", "job@", 100)
    for lines in (100, 10000):
        journal = partial(client.journal_query, "talker", tail=lines)
        command = f"journalctl -u talker -n {lines} -o json"
        row(f"{lines:,} lines of the journal", journal, command, "line ", lines - 5, runs=5)
    row("The network's state", client.network_status, "nmcli connection show --active", "lo", 1)
    row("List 50 interfaces", client.network_interfaces, "nmcli device show", "port", 50)


def _apps(report, desktop, client):
    (folder := desktop.folder / "applications").mkdir()
    # As in real entries, most lines are translations.
    languages = ["".join(letters) for letters in itertools.product("abdef", "aeiorstu")]
    for number in range(1000):
        lines = ["[Desktop Entry]", "Type=Application", "Exec=true %U", "Categories=Utility;"]
        for key in ("Name", "Comment"):
            lines += [f"{key}={key} {number}", *(f"{key}[{x}]=Ä {number}" for x in languages)]
        (folder / f"org.example.App{number}.desktop").write_text("\n".join(lines))
    grep = tool(desktop, "grep", "-rE", "^(Name|Comment)=", folder)
    gio = tool(desktop, "gio", "launch", folder / "org.example.App500.desktop")

    def our_list():
        assert len(client.apps_list()["apps"]) == 1000

    def peers_list():
        assert grep().count(b"\n") == 2000

    def our_launch():
        assert client.apps_launch("org.example.App500")["pid"]

    report("List 1,000 apps", "grep", ours=our_list, peer=peers_list, target=2, runs=20)
    report("Launch one of them", "gio launch", ours=our_launch, peer=gio, target=2, runs=20)


def _notifications(report, desktop, client):
    # Paused, dunst queues what it gets. Otherwise each call would time its drawing of the last.
    desktop.run("dunstctl", "set-paused", "true")

    notify_send = tool(desktop, "notify-send", "--print-id", "Build", "finished")

    def ours():
        assert client.notification_send("Build", "finished")["notification_id"]

    def peer():
        assert int(notify_send())

    report("Send a notification", "notify-send", ours=ours, peer=peer, target=3, runs=50)


def _player(report, desktop, client):
    volumes = itertools.cycle((30, 60, 90))
    title = tool(desktop, "playerctl", "metadata", "title")

    def our_title():
        assert client.mpris_get()["title"] == "Track.wav"

    def peers_title():
        assert title() == b"Track.wav\n"

    def our_volume():
        volume = next(volumes)
        assert client.mpris_control("set_volume", volume=volume)["volume"] == volume

    def peers_volume():
        tool(desktop, "playerctl", "volume", next(volumes) / 100)()

    report("What is playing", "playerctl", ours=our_title, peer=peers_title, target=3, runs=50)
    report("Control a player", "playerctl", ours=our_volume, peer=peers_volume, target=2, runs=50)


def _audio(report, desktop, client):
    def pactl(*words):
        return tool(desktop, "pactl", *words)().decode()

    def our_list():
        assert len(client.audio_list_sinks()["sinks"]) == 2

    def peers_list():
        assert pactl("get-default-sink") in ("speakers\n", "phones\n")
        assert pactl("list", "sinks").count("Sink #") == 2

    def our_volume():
        assert client.audio_set_volume(40)["volume"] == 40

    def peers_volume():
        pactl("set-sink-volume", "@DEFAULT_SINK@", "60%")
        assert "60%" in pactl("get-sink-volume", "@DEFAULT_SINK@")

    report("List sinks", "pactl", ours=our_list, peer=peers_list, target=2, runs=30)
    report("Set the volume", "pactl", ours=our_volume, peer=peers_volume, target=2, runs=30)
