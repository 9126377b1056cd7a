"""A real notification server, sound server and media player."""

import subprocess
import wave

from tests.rigs.cache import kept
from tests.rigs.poll import until

NOTIFICATIONS = "org.freedesktop.Notifications"
_DUNST_CONFIG = "[global]\nmarkup = full\nhistory_length = 0\nstack_duplicates = false\n"
# It has no session manager and loads nothing that reaches hardware.
_PIPEWIRE_CONFIG = """
context.properties = {{ core.daemon = true, core.name = pipewire-0, support.dbus = false }}
context.spa-libs = {{
    audio.convert.* = audioconvert/libspa-audioconvert, support.* = support/libspa-support
}}
context.modules = [
    {{ name = libpipewire-module-protocol-native }} {{ name = libpipewire-module-access }}
    {{ name = libpipewire-module-metadata }} {{ name = libpipewire-module-adapter }}
    {{ name = libpipewire-module-protocol-pulse, args = {{ server.address = [ "unix:native" ] }} }}
]
context.objects = [ {{ factory = metadata, args = {{ metadata.name = default }} }} {sinks} ]
"""
# Release 1.4.2 shows no client the new volume of a null sink that has never run.
_PIPEWIRE_SINK = """{{ factory = adapter, args = {{
    factory.name = support.null-audio-sink, media.class = Audio/Sink, audio.position = "FL,FR"
    node.name = "{}", node.description = "{}", node.always-process = true
    node.param.PortConfig = {{ direction = Input, mode = dsp, format = {{
        mediaType = audio, mediaSubtype = raw, format = F32P, rate = 48000
        channels = 2, position = [ FL FR ]
    }} }}
}} }}"""


def start_dunst(bus):
    """The bus's sandbox must be a desktop."""
    config = bus.sandbox.folder / "dunstrc"
    config.write_text(_DUNST_CONFIG)
    return bus.serve(NOTIFICATIONS, "dunst", "-config", config)


def _unpacked_pulseaudio():
    """To install it would remove the PipeWire that most desktops play through."""
    release = subprocess.getoutput("dpkg-query -Wf '${Version}' pulseaudio-utils")
    script = 'apt-get -qq download "pulseaudio=$0" && dpkg -x pulseaudio_*.deb .'
    command = "sh", "-c", script, release
    return kept("pulseaudio", release, lambda to: subprocess.run(command, cwd=to, check=True))


def start_pulseaudio(sandbox, **sinks):
    """With a null sink for each name and description, and no way to reach real hardware."""
    usr = _unpacked_pulseaudio() / "usr"
    (modules,), (core,) = usr.glob("lib/pulse-*/modules"), usr.glob("lib/*/pulseaudio")
    server = sandbox.start(
        *(usr / "bin/pulseaudio", f"--dl-search-path={modules}"),
        *("-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no"),
        *("--realtime=no", "--high-priority=no", "--load=module-native-protocol-unix"),
        *(
            f"--load=module-null-sink sink_name={name} "
            f"""sink_properties='device.description="{description}"'"""
            for name, description in sinks.items()
        ),
        env={"LD_LIBRARY_PATH": f"{core}:{modules}"},
    )
    until(lambda: sandbox.run("pactl", "info", check=False).returncode == 0)
    return server


def start_pipewire(sandbox, **sinks):
    """As `start_pulseaudio`. Nothing in it chooses a default device."""
    config = sandbox.folder / "pipewire.conf"
    nodes = " ".join(_PIPEWIRE_SINK.format(*sink) for sink in sinks.items())
    config.write_text(_PIPEWIRE_CONFIG.format(sinks=nodes))
    server = sandbox.start("pipewire", "-c", config)
    until(lambda: sandbox.output("pactl", "list", "sinks", check=False).count("#") == len(sinks))
    return server


def start_mpv(bus, *titles):
    """Paused at the start of the first of several silent tracks, each two minutes long."""
    tracks = [bus.sandbox.folder / f"{title}.wav" for title in titles]
    for track in tracks:
        with wave.open(str(track), "wb") as sound:
            sound.setparams((1, 1, 8000, 0, "NONE", ""))
            sound.writeframes(b"\x80" * 8000 * 120)
    player = bus.sandbox.start("mpv", "--ao=null", "--vo=null", "--pause", "--idle=once", *tracks)
    asking = ("playerctl", "--all-players", "metadata", "--format", "{{title}} {{mpris:length}}")
    until(lambda: f"{titles[0]}.wav 120000000" in bus.sandbox.output(*asking, check=False))
    return player
