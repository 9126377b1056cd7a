"""MPRIS against mpv."""

import json

import pytest

from deskbrid.protocol.errors import BackendError, InvalidParams, NotFound, NotSupported
from tests.rigs.buses import PROPERTIES, Mock, PrivateBus
from tests.rigs.daemon import Daemon
from tests.rigs.media import start_mpv
from tests.rigs.poll import becomes
from tests.rigs.sandbox import Sandbox, end, stopped

MPRIS, PATH = "org.mpris.MediaPlayer2", "/org/mpris/MediaPlayer2"
#: A mock's properties, for its own code.
STATE = f"self.props['{MPRIS}.Player']"


@pytest.fixture(scope="module")
def machine():
    with Sandbox() as made:
        made.bus = PrivateBus(made)
        made.daemon = made.enter_context(Daemon(made, env={"DESKBRID_DESKTOP": "none"}))
        yield made


@pytest.fixture(scope="module")
def client(machine):
    return machine.daemon.client()


@pytest.fixture
def mpv(machine):
    player = start_mpv(machine.bus, "Första", "Second")
    yield player
    end(player)
    becomes(lambda: machine.bus.ask("NameHasOwner", "s", f"{MPRIS}.mpv"), False)


@pytest.fixture
def sloppy(machine):
    """A player that has the wrong types and ignores what it is told."""
    player = Mock(machine.bus, f"{MPRIS}.sloppy.instance7", PATH, f"{MPRIS}.Player")
    metadata = {
        "xesam:artist": ("s", "Solo"),
        "xesam:title": ("ay", b"x"),
        "mpris:length": ("s", ""),
    }
    player.add_properties(
        PATH,
        "",
        PlaybackStatus=("s", "Playing"),
        Volume=("d", float("nan")),
        CanGoNext=("b", False),
        Metadata=("a{sv}", metadata),
    )
    player.add_method(PATH, "", "Pause")
    yield player
    end(player.process)


def playerctl(machine, *words):
    return machine.output("playerctl", "--player=mpv", *words).strip()


def test_with_no_player(client):
    assert client.mpris_list() == {"players": []}
    with pytest.raises(NotFound, match="No media player"):
        client.mpris_control("play")


def test_playing_and_pausing(machine, client, mpv):
    (player,) = client.mpris_list()["players"]
    assert (player["player"], player["title"], player["length"]) == ("mpv", "Första.wav", 120)
    assert client.mpris_get("MPV") == player
    for action, status in (
        ("play", "playing"),
        ("play", "playing"),
        ("play_pause", "paused"),
        ("pause", "paused"),
        ("play_pause", "playing"),
    ):
        assert client.mpris_control(action)["status"] == status
        assert playerctl(machine, "status").lower() == status
    assert client.mpris_control("stop")["status"] == "stopped"


def test_tracks_position_and_volume(machine, client, mpv):
    for action, values, position in (
        ("set_position", {"position": 60}, 60),
        ("seek", {"offset": -20.5}, 39.5),
        ("seek", {"offset": -500}, 0),
    ):
        moved = client.mpris_control(action, **values)
        assert moved["position"] == pytest.approx(position, abs=1)
        assert float(playerctl(machine, "position")) == pytest.approx(position, abs=1)
    with pytest.raises(InvalidParams, match="past the end"):
        client.mpris_control("set_position", position=121)
    assert (
        json.loads(machine.daemon.cli("mpris", "control", "set_volume", "35").stdout)["volume"]
        == 35
    )
    assert float(playerctl(machine, "volume")) == pytest.approx(0.35)
    for action, title in (("next", "Second.wav"), ("previous", "Första.wav")):
        assert client.mpris_control(action)["title"] == title
        assert playerctl(machine, "metadata", "title") == title


def test_the_player_that_plays_is_the_default_and_must_obey(client, mpv, sloppy):
    player = client.mpris_get()
    assert player == client.mpris_get("sloppy")
    assert (player["artists"], player["title"], player["volume"]) == (["Solo"], None, None)
    with pytest.raises(BackendError, match="nothing changed"):
        client.mpris_control("pause", timeout_ms=500)
    assert sloppy.calls("Pause") == [[]]
    with pytest.raises(NotSupported, match="does not offer next"):
        client.mpris_control("next")
    with pytest.raises(NotFound, match="Try mpv or sloppy"):
        client.mpris_get("not a bus name")


def test_a_seek_goes_whole_to_a_player_that_always_says_zero(client, sloppy):
    sloppy.add_properties(PATH, "", Position=("x", 0))
    sloppy.add_method(PATH, "", "Seek", "x")
    client.mpris_control("seek", offset=-10)
    assert sloppy.calls("Seek") == [[-10_000_000]]


def test_playing_on_does_not_pass_for_a_seek(client, sloppy):
    sloppy.add_method(PATH, "", "Seek", "x")
    state = "{'PlaybackStatus': 'Playing', 'Position': dbus.Int64(time.monotonic() * 1e6)}"
    sloppy.add_method(PATH, PROPERTIES, "GetAll", "s", "a{sv}", f"ret = {state}")
    with pytest.raises(BackendError, match="nothing changed"):
        client.mpris_control("seek", offset=2)


def test_a_player_with_no_track_id_is_sought_by_distance(client, sloppy):
    no_track = {"mpris:trackid": ("o", f"{PATH}/TrackList/NoTrack")}
    sloppy.set(PATH, f"{MPRIS}.Player", Metadata=("a{sv}", no_track))
    sloppy.add_properties(PATH, "", Position=("x", 10_000_000))
    sloppy.add_method(PATH, "", "Seek", "x", code=f"{STATE}['Position'] += args[0]")
    assert client.mpris_control("set_position", position=4)["position"] == 4


def test_a_track_differs_from_its_repeat_only_by_its_id(client, sloppy):
    repeat = "'mpris:trackid'] = dbus.ObjectPath('/repeat')"
    sloppy.add_method(PATH, "", "Previous", code=f"{STATE}['Metadata'][{repeat}")
    assert client.mpris_control("previous")["artists"] == ["Solo"]


def test_the_old_volume_does_not_pass_for_one_a_percent_away(client, sloppy):
    sloppy.set(PATH, f"{MPRIS}.Player", Volume=("d", 0.4))
    # It changes only after it has once been seen unchanged.
    sloppy.add_method(PATH, PROPERTIES, "Set", "ssv", code="self.coming = [args[2], 0.4]")
    volume = "self.coming.pop() if getattr(self, 'coming', None) else 0.4"
    sloppy.add_method(PATH, PROPERTIES, "GetAll", "s", "a{sv}", f"ret = {{'Volume': {volume}}}")
    assert client.mpris_control("set_volume", volume=41)["volume"] == 41


def test_a_player_that_quits_has_not_begun_to_play(client, sloppy):
    sloppy.set(PATH, f"{MPRIS}.Player", PlaybackStatus=("s", "Paused"))
    sloppy.add_method(PATH, "", "Play", code=f"self.connection.release_name({sloppy.name!r})")
    with pytest.raises(BackendError, match="quit"):
        client.mpris_control("play")


def test_players_that_come_and_go_leave_no_match_rules(machine, client, sloppy):
    def rules():
        stats = machine.bus.ask("GetAllMatchRules", interface="org.freedesktop.DBus.Debug.Stats")
        return [rule for each in stats.values() for rule in each if f"'{MPRIS}." in rule]

    # It quits as it is first asked whether it has stopped.
    sloppy.add_method(PATH, "", "Stop", code="self.is_quitting = True")
    quits = f"hasattr(self, 'is_quitting') and self.connection.release_name({sloppy.name!r})"
    sloppy.add_method(PATH, PROPERTIES, "GetAll", "s", "a{sv}", f"{quits}; ret = {STATE}")
    assert client.mpris_control("stop")["status"] == "stopped"
    becomes(rules, [])


def test_a_hung_player_hides_no_other(client, mpv, sloppy):
    with stopped(sloppy.process):
        players = client.mpris_list()["players"]
    assert [player["status"] for player in players] == ["paused", "unresponsive"]
