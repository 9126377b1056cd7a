"""Audio against PulseAudio and PipeWire, with pactl as the judge."""

import os
import socket

import pytest

from deskbrid.host.audio import locating
from deskbrid.protocol.errors import (
    BackendError,
    InvalidParams,
    NotFound,
    NotSupported,
    PermissionDenied,
)
from tests.rigs.buses import client_of_new_daemon
from tests.rigs.media import start_pipewire, start_pulseaudio
from tests.rigs.sandbox import Sandbox, end, stopped


@pytest.fixture(
    scope="module", params=[start_pulseaudio, start_pipewire], ids=["pulse", "pipewire"]
)
def machine(request):
    with Sandbox() as made:
        made.server = request.param(
            made, speakers="Speakers", phones="Écouteurs 耳", twin="Speakers"
        )
        made.has_defaults = request.param is start_pulseaudio
        # As on a desktop, where only XDG_RUNTIME_DIR leads to the server.
        del made.env["PULSE_SERVER"]
        made.client = client_of_new_daemon(made)
        yield made


@pytest.fixture
def client(machine):
    return machine.client


def pactl(machine, *words):
    return machine.output("pactl", *words).strip()


def test_devices_are_listed_with_their_names_whole(machine, client):
    pactl(machine, "set-sink-volume", "phones", "20%", "70%")
    sinks = {sink["name"]: sink for sink in client.audio_list_sinks()["sinks"]}
    assert (sinks["phones"]["description"], sinks["phones"]["volume"]) == ("Écouteurs 耳", 70)
    rows = [row.split("\t")[:2] for row in pactl(machine, "list", "short", "sinks").splitlines()]
    assert [[str(sink["id"]), name] for name, sink in sinks.items()] == rows
    default = pactl(machine, "get-default-sink")
    assert all(sink["is_default"] == (name == default) for name, sink in sinks.items())
    sources = {s["name"]: s["is_monitor"] for s in client.audio_list_sources()["sources"]}
    assert sources == {f"{name}.monitor": True for name in sinks}


@pytest.mark.parametrize(("kind", "name"), [("sink", "phones"), ("source", "twin.monitor")])
def test_volume_and_mute(machine, client, kind, name):
    for volume in (0, 150, 37, 38):
        changed = client.audio_set_volume(volume, device=name, kind=kind)
        assert (changed["name"], changed["volume"]) == (name, volume)
        assert pactl(machine, f"get-{kind}-volume", name).count(f" {volume}%") == 2
    for muted, word in ((None, "yes"), (False, "no")):
        device = client.audio_mute(muted, device=changed["id"], kind=kind)
        assert device["is_muted"] == (word == "yes")
        assert pactl(machine, f"get-{kind}-mute", name) == f"Mute: {word}"


@pytest.mark.parametrize("kind", ["sink", "source"])
def test_the_default_changes_or_that_is_an_error(machine, client, kind):
    devices = client.call(f"audio.list_{kind}s")[f"{kind}s"]
    name = next(device["name"] for device in devices if not device["is_default"])
    if machine.has_defaults:
        assert client.audio_set_default(name, kind=kind)["is_default"]
        assert pactl(machine, f"get-default-{kind}") == name
        assert client.audio_set_volume(64, kind=kind)["name"] == name
    else:
        with pytest.raises(BackendError, match="did not change"):
            client.audio_set_default(name, kind=kind, timeout_ms=200)


def test_naming_a_device(machine, client):
    assert client.audio_set_volume(11, device="écouteurs 耳")["name"] == "phones"
    before = pactl(machine, "list", "sinks").count("Mute: yes")
    with pytest.raises(InvalidParams, match="Say speakers or twin"):
        client.audio_mute(device="Speakers")
    for name in ("@DEFAULT_SINK@", "9999"):
        with pytest.raises(NotFound, match="Try speakers"):
            client.audio_mute(device=name)
    assert pactl(machine, "list", "sinks").count("Mute: yes") == before


def test_a_late_answer_is_not_taken_for_the_next(machine, client):
    before = client.audio_list_sinks()
    with stopped(machine.server), pytest.raises(BackendError, match="did not answer"):
        client.audio_list_sources(timeout_ms=100)
    assert client.audio_list_sinks() == before


def test_a_server_that_comes_and_goes(sandbox):
    client = client_of_new_daemon(sandbox)
    with pytest.raises(NotSupported, match="No sound server"):
        client.audio_list_sinks()
    server = start_pulseaudio(sandbox)
    with pytest.raises(NotFound, match="no default sink"):
        client.audio_mute()
    end(server)
    # The second's name is the first's id.
    start_pulseaudio(sandbox, **{"speakers": "Speakers", "0": "Zero"})
    assert client.audio_set_volume(50, device="Zero")["name"] == "0"
    assert [sink["volume"] for sink in client.audio_list_sinks()["sinks"]] == [100, 50]


def test_the_user_needs_no_cookie_but_the_network_does(sandbox):
    start_pulseaudio(sandbox, speakers="Speakers")
    cookie = (sandbox.home / ".config/pulse/cookie").rename(sandbox.home / "kept")
    assert client_of_new_daemon(sandbox).audio_mute()["is_muted"]
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    options = "listen=127.0.0.1", f"port={port}", f"auth-cookie={cookie}"
    pactl(sandbox, "load-module", "module-native-protocol-tcp", *options)
    sandbox.env["PULSE_SERVER"] = f"unix:{sandbox.runtime}/nothing tcp:127.0.0.1:{port}"
    sandbox.env["PULSE_COOKIE"] = sandbox.home / "copy"
    client = client_of_new_daemon(sandbox)
    with pytest.raises(PermissionDenied, match="PULSE_COOKIE"):
        client.audio_list_sinks()
    (sandbox.home / "copy").write_bytes(cookie.read_bytes())
    assert client.audio_list_sinks()["sinks"][0]["is_muted"]


def test_where_the_server_is_looked_for(tmp_path):
    config, native = tmp_path / "client.conf", tmp_path / "pulse/native"
    for path in (config, native, more := tmp_path / "client.conf.d/more.conf"):
        os.makedirs(path.parent, exist_ok=True)
        path.touch()
    variables = {"XDG_RUNTIME_DIR": str(tmp_path), "PULSE_CLIENTCONFIG": str(config)}
    assert locating.addresses(variables)[0] == str(native)
    config.write_text("; default-server = off\n default-server = first:1 # why\n")
    assert locating.addresses(variables) == [("first", 1)]
    more.write_text("default-server=tcp6:[::1]")
    assert locating.addresses(variables) == [("::1", 4713)]
    variables["PULSE_SERVER"] = f"{{another-machine}}unix:{native} {native} tcp4:host:9"
    assert locating.addresses(variables) == [str(native), ("host", 9)]
