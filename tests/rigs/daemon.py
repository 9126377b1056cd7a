"""The real daemon as a process, and the ways that users reach it."""

import itertools
import json
import socket
import subprocess

from deskbrid import Client
from tests.rigs.poll import PATIENCE, SLOWNESS
from tests.rigs.sandbox import CHECKOUT, DESKBRID, SYSTEM_PYTHON, end

_numbers = itertools.count()
_PATIENT_DAEMON = f"""
import sys
sys.path.insert(0, {str(CHECKOUT)!r})
from deskbrid import waiting
deadline, patience = waiting.deadline, waiting.PATIENCE
waiting.PATIENCE *= {SLOWNESS}
waiting._RECHECK_SECONDS *= {SLOWNESS}
waiting.deadline = lambda seconds=patience, **more: deadline(seconds * {SLOWNESS}, **more)
from deskbrid.__main__ import main
sys.exit(main())
"""
#: For a guest, which is too slow for the daemon's own deadlines.
PATIENT_DESKBRID = (SYSTEM_PYTHON, "-c", _PATIENT_DAEMON)


class Daemon:
    def __init__(self, sandbox, *arguments, config=None, env=None, socket_path=None, command=None):
        self.sandbox, number = sandbox, next(_numbers)
        self.socket_path = str(socket_path or sandbox.runtime / f"daemon-{number}.sock")
        self._log = sandbox.folder / f"daemon-{number}.log"
        config_home = sandbox.folder / f"config-{number}"
        (config_home / "deskbrid").mkdir(parents=True)
        (config_home / "deskbrid/config.json").write_text(json.dumps(config or {}))
        with self._log.open("w") as log:
            self.process = sandbox.start(
                *(command or sandbox.daemon_command),
                *("daemon", "--socket", self.socket_path, *arguments),
                # A plain locale, as under an init system.
                env={"LANG": "C", "XDG_CONFIG_HOME": config_home, **(env or {})},
                stdout=subprocess.PIPE,
                stderr=log,
            )
        assert b"is listening" in self.process.stdout.readline(), self.log

    @property
    def log(self):
        return self._log.read_text()

    def client(self):
        return self.sandbox.enter_context(Client(self.socket_path))

    def wire(self):
        return self.sandbox.enter_context(Wire(self.socket_path))

    def cli(self, *words, env=None, **options):
        env = {"DESKBRID_SOCKET": self.socket_path, **(env or {})}
        return self.sandbox.run(*DESKBRID, *words, env=env, **options)

    def stop(self):
        end(self.process)
        faults = self.log.partition("Traceback")[2][:3000]
        assert not faults, faults

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


class Wire:
    """A bare connection, with none of our client's code between the test and the daemon."""

    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.connect(path)
        self.socket.settimeout(PATIENCE)
        self.lines = self.socket.makefile("rb")

    def send(self, request):
        is_raw = isinstance(request, bytes)
        self.socket.sendall(request if is_raw else json.dumps(request).encode() + b"\n")

    def read(self):
        return json.loads(self.lines.readline())

    def ask(self, request):
        self.send(request)
        return self.read()

    def close(self):
        self.lines.close()
        self.socket.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


def next_event(stream, name, /, **fields):
    """The data of the next such event whose data has these fields."""
    return next(
        event["data"]
        for event in stream
        if event["event"] == name and fields.items() <= event["data"].items()
    )
