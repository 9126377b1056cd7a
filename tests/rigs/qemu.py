"""One QEMU process under software emulation, with no network, and the two lines into it."""

import itertools
import json
import shlex
import socket
import threading
from typing import NamedTuple

from tests.rigs.poll import becomes, until
from tests.rigs.sandbox import Sandbox

EMULATOR = "qemu-system-x86_64"
#: A snapshot loads only into the hardware that it was taken from.
HARDWARE = (
    *("-accel", "tcg,thread=multi", "-machine", "pc", "-cpu", "Nehalem", "-smp", "2", "-m", "2048"),
    *("-nodefaults", "-nic", "none", "-display", "none", "-no-reboot"),
    *("-append", "console=ttyS0 quiet rw mitigations=off nokaslr cryptomgr.notests panic=-1"),
    *("-device", "virtio-vga,xres=1024,yres=768,max_outputs=2", "-device", "virtio-rng-pci"),
    *("-device", "virtio-serial-pci", "-device", "virtserialport,chardev=agent,name=agent"),
)
_PATIENCE = 120


class Result(NamedTuple):
    #: Standard output and standard error together.
    output: str
    #: 124 after a timeout, 127 if it could not start, and 128 + N after signal N.
    status: int


class _Line:
    """JSON requests and their replies on a socket. Threads take turns."""

    def __init__(self, connection):
        self._connection, self._unread = connection, b""
        self._numbers, self._turn = itertools.count(), threading.Lock()

    def ask(self, request, timeout):
        with self._turn:
            number = next(self._numbers)
            self._connection.settimeout(timeout)
            self._connection.sendall(json.dumps({**request, "id": number}).encode() + b"\n")
            while (reply := self._read()).get("id") != number:
                pass
            return reply

    def _read(self):
        while b"\n" not in self._unread:
            if not (received := self._connection.recv(1 << 20)):
                raise ConnectionError("QEMU has ended")
            self._unread += received
        line, _, self._unread = self._unread.partition(b"\n")
        return json.loads(line)


class Machine(Sandbox):
    """Boots the disk in the folder `image`, or resumes its snapshot and keeps no changes."""

    def __init__(self, image, resume):
        super().__init__()
        self._image, self._resume = image, resume
        #: What the guest can mount on /share.
        self.share = self.folder / "share"
        self.share.mkdir()
        self.share.chmod(0o777)
        self._log = self.folder / "console.log"

    def __enter__(self):
        try:
            self._power_on()
        except BaseException:
            self.close()
            raise
        return self

    def _power_on(self):
        share = f"local,path={self.share},mount_tag=share,security_model=none"
        disk = "file=disk.img,format=raw,if=virtio,cache=unsafe"
        with self._log.open("a") as log:
            self.process = self.start(
                # A test run that is killed must not leave its guest behind.
                *("setpriv", "--pdeathsig", "KILL", EMULATOR, *HARDWARE),
                *("-kernel", "vmlinuz", "-initrd", "initrd.img", "-acpitable", "file=battery.aml"),
                *("-drive", f"{disk},snapshot={'on' if self._resume else 'off'}"),
                *(("-incoming", "exec:cat memory") if self._resume else ()),
                *("-virtfs", share, "-serial", "stdio"),
                *("-chardev", f"socket,id=agent,path={self.folder}/agent,server=on,wait=off"),
                *("-qmp", f"unix:{self.folder}/qmp,server=on,wait=off"),
                cwd=self._image,
                stdout=log,
                stderr=log,
            )
        self._monitor, self._agent = self._connect("qmp"), self._connect("agent")
        self.qmp("qmp_capabilities")
        if self._resume:
            becomes(lambda: self.qmp("query-status")["status"], "paused", _PATIENCE)
            self.qmp("cont")

    def _connect(self, name):
        connection = self.enter_context(socket.socket(socket.AF_UNIX))

        def is_connected():
            assert self.process.poll() is None, self.console()
            return connection.connect_ex(str(self.folder / name)) == 0

        until(is_connected, _PATIENCE)
        return _Line(connection)

    def _ask(self, line, request, timeout):
        try:
            return line.ask(request, timeout)
        except OSError as error:
            error.add_note(f"The guest's console:\n{self.console()}")
            raise

    def console(self):
        return self._log.read_text(errors="replace")

    def qmp(self, command, arguments=None):
        request = {"execute": command, "arguments": arguments or {}}
        reply = self._ask(self._monitor, request, _PATIENCE)
        assert "return" in reply, f"{command} failed: {reply['error']['desc']}"
        return reply["return"]

    def execute(self, command, user="root", timeout=300, folder="/", env=None, check=True):
        words = ["sh", "-c", command] if isinstance(command, str) else list(map(str, command))
        variables = {name: str(value) for name, value in (env or {}).items()}
        job = {"argv": words, "user": user, "folder": folder, "env": variables, "timeout": timeout}
        reply = self._ask(self._agent, {"arguments": job}, timeout + _PATIENCE)
        output, status = reply["output"], reply["status"]
        assert not (check and status), f"{shlex.join(words)} ended with {status}:\n{output}"
        return Result(output, status)

    def save_snapshot(self):
        self.qmp("stop")
        self.qmp("migrate-set-parameters", {"max-bandwidth": 10**10})
        self.qmp("migrate", {"uri": "exec:cat >memory"})
        becomes(lambda: self.qmp("query-migrate")["status"], "completed", _PATIENCE)
