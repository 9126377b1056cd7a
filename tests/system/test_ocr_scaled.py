import pytest

from tests.rigs.apps import Apps
from tests.rigs.daemon import Daemon
from tests.rigs.desktops import CheckingClient, desktops
from tests.rigs.themed import click_by_reading, themed

pytestmark = pytest.mark.slow_on("gnome", "kwin")


@pytest.mark.parametrize("make_desktop", desktops(wayland_only=True))
def test_labels_on_a_scaled_monitor_are_clickable(make_desktop):
    with make_desktop() as desktop, Daemon(desktop) as daemon:
        client = desktop.enter_context(CheckingClient(daemon.socket_path, desktop.unsupported))
        name = client.monitor_list()[0]["name"]
        # GNOME offers no more than 1.5 on a monitor this small.
        for scale in (1.25, 1.5 if client.system_info()["desktop"] == "gnome" else 2):
            client.monitor_set_scale(name, scale)
            with Apps(desktop, client) as apps:
                click_by_reading(client, themed(apps), monitor=name)
