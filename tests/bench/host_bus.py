"""Notifications, players, audio and services, against the tools that a script would run."""

import itertools
import subprocess

from tests.bench.timing import tool
from tests.rigs.buses import PrivateBus
from tests.rigs.container import Container
from tests.rigs.daemon import Daemon
from tests.rigs.media import start_dunst, start_mpv, start_pulseaudio
from tests.rigs.x11 import X11Desktop


def rows(report):
    with X11Desktop(manager=None) as desktop:
        bus = PrivateBus(desktop)
        start_dunst(bus)
        start_mpv(bus, "Track")
        start_pulseaudio(desktop, speakers="Speakers", phones="Phones")
        client = desktop.enter_context(Daemon(desktop)).client()
        for add_rows in (_notifications, _player, _audio):
            add_rows(report, desktop, client)
    with Container() as machine:
        _services(report, machine)


def _services(report, machine):
    client = machine.daemon().client()
    # A shell that stays inside, so that entering the container is not timed.
    loop = "while read name; do systemctl is-active $name; done"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    shell = machine.start(*machine.as_user("sh", "-c", loop), **pipes)
    # What sudo started is not ours to signal, so the end of its input ends it.
    machine.callback(shell.communicate, timeout=10)

    def ours():
        assert client.service_status("dbus")["active_state"] == "active"

    def peer():
        shell.stdin.write(b"dbus\n")
        assert shell.stdout.readline() == b"active\n"

    report("A service's status", "systemctl", ours=ours, peer=peer, target=3, runs=50)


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
