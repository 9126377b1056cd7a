"""Runs the host's commands in the guest: a JSON line each way on a virtio serial port."""

import contextlib
import json
import os
import pwd
import signal
import subprocess
import tempfile
import time
from pathlib import Path

TIMED_OUT = 124


def environment(account):
    variables = {
        "PATH": "/usr/local/bin:/usr/bin:/usr/sbin",
        "LANG": "C.UTF-8",
        "HOME": account.pw_dir,
        "USER": account.pw_name,
    }
    if (runtime := Path(f"/run/user/{account.pw_uid}")).exists():
        variables["XDG_RUNTIME_DIR"] = str(runtime)
        variables["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={runtime}/bus"
    return variables


def become(account):
    # logind and polkit tell a process's session by its cgroup.
    with contextlib.suppress(FileNotFoundError):
        session = Path(f"/run/user/{account.pw_uid}/session-cgroup").read_text()
        Path(f"/sys/fs/cgroup{session.strip().removeprefix('0::')}/cgroup.procs").write_text("0")
    os.initgroups(account.pw_name, account.pw_gid)
    os.setgid(account.pw_gid)
    os.setuid(account.pw_uid)


def run(argv, user, folder, env, timeout):
    account = pwd.getpwnam(user)
    # With a file, a child left in the background neither holds up the reply nor gets SIGPIPE.
    with tempfile.TemporaryFile() as output:
        child = subprocess.Popen(
            argv,
            env=environment(account) | env,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            preexec_fn=lambda: become(account),
        )
        try:
            status = child.wait(timeout)
        except subprocess.TimeoutExpired:
            os.killpg(child.pid, signal.SIGKILL)
            child.wait()
            status = TIMED_OUT
        written = os.pread(output.fileno(), os.fstat(output.fileno()).st_size, 0)
    return status if status >= 0 else 128 - status, written.decode(errors="replace")


def answer(request):
    try:
        status, output = run(**request["arguments"])
    except (OSError, KeyError) as error:
        status, output = 127, f"{error}\n"
    return {"id": request["id"], "status": status, "output": output}


def serve(port):
    pending = b""
    while True:
        if not (chunk := port.read(65536)):
            time.sleep(0.1)  # Reading does not block while the host is not connected.
        *lines, pending = (pending + chunk).split(b"\n")
        for line in lines:
            unsent = json.dumps(answer(json.loads(line))).encode() + b"\n"
            while unsent:
                unsent = unsent[port.write(unsent) :]


with open("/dev/virtio-ports/agent", "r+b", buffering=0) as serial_port:
    serve(serial_port)
