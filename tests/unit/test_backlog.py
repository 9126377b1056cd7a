import socket
from time import monotonic

import pytest

from deskbrid.backends.wayland.backlog import AppQueues


@pytest.mark.parametrize("reader", ["app", "compositor"])
def test_keys_wait_for_whichever_end_is_behind(sandbox, reader):
    path = str(sandbox.runtime / "wayland-0")
    with (
        socket.create_server(path, family=socket.AF_UNIX) as server,
        socket.socket(socket.AF_UNIX) as app,
    ):
        app.connect(path)
        with server.accept()[0] as compositor:
            slow, other = (app, compositor) if reader == "app" else (compositor, app)
            queues = AppQueues(path)
            queues.begin()
            other.sendall(bytes(20000))
            assert not queues.wait_until_read(monotonic() + 0.05)
            slow.recv(20000, socket.MSG_WAITALL)
            assert queues.wait_until_read(monotonic())
