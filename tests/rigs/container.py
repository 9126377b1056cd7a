"""Real systemd, logind, polkit and NetworkManager in a throwaway container with no network.

The daemon runs inside as an ordinary user. Root comes from sudo where the tests do not have it.
"""

import fcntl
import os
import subprocess
import zlib
from pathlib import Path

from tests.rigs.cache import CACHE
from tests.rigs.daemon import Daemon
from tests.rigs.poll import until
from tests.rigs.sandbox import CHECKOUT, SYSTEM_PYTHON, Sandbox

USER = "tester"
#: The daemon answers only its own user and root.
UID = os.getuid() or 1000
AS_ROOT = ["sudo", "-n"] if os.getuid() else []
SYSTEMD = "systemd,systemd-sysv,dbus,dbus-user-session,libpam-systemd"
# The kernel is the host's, so nothing in here may put it to sleep.
_MASKED = (
    "console-getty.service systemd-firstboot.service sleep.target suspend.target hibernate.target "
    "systemd-suspend.service systemd-hibernate.service"
)
# systemd rearranges every process in the cgroup that it starts in, so it gets an empty one, and
# namespaces in which it sees no other.
_ENTER_CGROUP = """
mkdir "$0" && echo $$ >"$0/cgroup.procs" && exec unshare --cgroup --pid --fork --mount-proc "$@"
"""
_BOOT = """
mount -t tmpfs tmpfs /run && mount -t cgroup2 cgroup2 /sys/fs/cgroup &&
exec systemd-nspawn -q -b -M deskbrid-test --volatile=overlay --register=no --keep-unit \
    --link-journal=no --resolv-conf=off --timezone=off --console=read-only "$@"
"""


def _on_host(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert done.returncode == 0, f"{command} failed: {done.stderr[-2000:]}"
    return done.stdout


def debian_root(name, packages, *options, release="trixie"):
    """A folder with these packages in it, which is made once and never changed."""
    root = CACHE / f"{name}-{zlib.crc32(repr((release, packages, options)).encode()):08x}"
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(f"{root}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not root.exists():
            draft = f"{root}.part"
            mirrors = _on_host(
                "apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"
            ).split()
            assert mirrors, "apt knows no Debian mirror. Run apt-get update."
            # The mirror may be usable only with the settings that apt has for it.
            settings = _on_host("apt-config", "dump", "Acquire::http", "Acquire::https")
            _on_host(*AS_ROOT, "rm", "-rf", "--one-file-system", draft)
            # In namespaces of its own, an interrupted build leaves no mount and no process.
            apart = ("unshare", "--mount", "--pid", "--kill-child", "--mount-proc")
            _on_host(
                *(*AS_ROOT, *apart, "eatmydata", "mmdebstrap", "--format=directory", *options),
                *(f"--aptopt={setting}" for setting in settings.splitlines()),
                *(f"--include={packages}", release, draft, f"deb {mirrors[0]} {release} main"),
            )
            _on_host(*AS_ROOT, "mv", draft, root)
    return root


class Container(Sandbox):
    """Its folder has the same path inside, where the checkout is /checkout."""

    release = "trixie"
    packages = f"{SYSTEMD},polkitd,network-manager,iproute2,python3,python3-jeepney"
    #: For systemd-nspawn.
    options = ("--private-network",)

    def __enter__(self):
        try:
            self._boot()
            self._add_user()
        except BaseException:
            self.close()
            raise
        return self

    def _boot(self):
        mount = _on_host("findmnt", "-n", "-t", "cgroup2", "-o", "TARGET").split()[0]
        own = Path("/proc/self/cgroup").read_text().rpartition("0::")[2].strip()
        self._cgroup = Path(mount + own) / self.folder.name
        masking = f'--customize-hook=chroot "$1" systemctl mask {_MASKED}'
        root = debian_root("systemd", self.packages, "--variant=apt", masking, release=self.release)
        console = self.folder / "console.log"
        with console.open("w") as log:
            self._init = self.start(
                *(*AS_ROOT, "sh", "-c", _ENTER_CGROUP, self._cgroup, "sh", "-c", _BOOT, "boot"),
                *("-D", root, f"--bind={self.folder}", f"--bind-ro={CHECKOUT}:/checkout"),
                *self.options,
                stdout=log,
                stderr=log,
            )
        self.callback(self._end)
        members = self._cgroup / "payload/init.scope/cgroup.procs"

        def leader():
            assert self._init.poll() is None, console.read_text()
            return members.exists() and members.read_text().split()

        self._leader = until(leader)[0]
        is_up = self._entering("systemctl", "is-active", "multi-user.target")
        until(lambda: self.output(*is_up, check=False) == "active\n", 60)

    def _add_user(self):
        self.script(
            f"useradd -m -u {UID} -G systemd-journal {USER} && loginctl enable-linger {USER} && "
            f"systemctl start user@{UID} && chown {UID} {self.folder} {self.runtime}"
        )

    def _end(self):
        if self._cgroup.exists():
            self.run(*AS_ROOT, "tee", self._cgroup / "cgroup.kill", input=b"1")
            until(lambda: "populated 0" in (self._cgroup / "cgroup.events").read_text())
            self.run(*AS_ROOT, "find", self._cgroup, "-depth", "-type", "d", "-delete")
        self._init.wait()

    def _entering(self, *command):
        enter = ("nsenter", "-t", self._leader, "-m", "-u", "-i", "-n", "-p", "-r", "-w")
        return [*AS_ROOT, *enter, "env", "-i", "PATH=/usr/bin:/usr/sbin", *command]

    def _inside(self, *command):
        """In a unit, since logind and polkit look up the caller's cgroup."""
        unit = ("systemd-run", "-q", "--pipe", "--wait", "--collect")
        words = (str(word).replace("$", "$$") for word in command)
        return self._entering(*unit, "env", "LANG=C.UTF-8", *words)

    def as_user(self, *command, groups="--init-groups"):
        return self._inside(
            *(f"HOME=/home/{USER}", f"XDG_RUNTIME_DIR=/run/user/{UID}", "DESKBRID_DESKTOP=none"),
            *("setpriv", f"--reuid={USER}", f"--regid={USER}", groups, *command),
        )

    def root(self, *command):
        """What a command prints, whatever its exit status."""
        return self.output(*self._inside(*command), check=False)

    def user(self, *command):
        return self.output(*self.as_user(*command), check=False)

    def script(self, text, stdin=""):
        """Run shell commands as root. They must succeed."""
        return self.output(*self._inside("sh", "-ec", text), input=stdin.encode())

    def write(self, path, content):
        self.script(f"cat >'{path}'", content)

    def daemon(self, **options):
        command = self.as_user(SYSTEM_PYTHON, "/checkout/deskbrid.py", **options)
        daemon = self.enter_context(Daemon(self, command=command))
        # What sudo started is not ours to signal, so the daemon is ended from the inside.
        self.callback(daemon.process.wait, 10)
        self.callback(self.root, "sh", "-c", f"kill {daemon.client().system_info()['pid']}")
        return daemon
