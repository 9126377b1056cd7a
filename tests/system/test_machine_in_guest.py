"""Suspend, the battery, Wi-Fi and Bluetooth, on a real kernel with emulated hardware."""

import json
import subprocess

import pytest

from tests.rigs.container import debian_root
from tests.rigs.guest import BUILD_TIME, Guest
from tests.rigs.poll import becomes, until

pytestmark = [pytest.mark.slow, pytest.mark.timeout(BUILD_TIME + 600)]

RADIO_PACKAGES = "network-manager,wpasupplicant,bluez,bluez-test-tools"
PASSWORD = "correct horse"
ACCESS_POINT = f"""
modprobe -r mac80211_hwsim; modprobe mac80211_hwsim radios=2; udevadm settle
ip netns add router
iw phy "$(cat /sys/class/net/wlan1/phy80211/name)" set netns name router
cat >/tmp/router.conf <<END
network={{
    ssid="Café"
    mode=2
    frequency=2412
    key_mgmt=WPA-PSK
    proto=RSN
    pairwise=CCMP
    psk="{PASSWORD}"
}}
END
cat >/tmp/dhcp.conf <<END
interface wlan1
start 192.0.2.9
end 192.0.2.9
lease_file /tmp/leases
END
ip netns exec router sh -ec '
    wpa_supplicant -B -i wlan1 -c /tmp/router.conf
    ip address add 192.0.2.1/24 dev wlan1
    busybox udhcpd -a 1 /tmp/dhcp.conf'
systemctl start NetworkManager
"""


@pytest.fixture(scope="module")
def guest():
    with Guest() as made:
        made.run(
            "DESKBRID_DESKTOP=none python3 deskbrid.py daemon --log-level debug >/tmp/log 2>&1 &"
        )
        until(lambda: made.run("python3 deskbrid.py ping").status == 0, 120)
        yield made
        assert "Traceback" not in made.run("cat /tmp/log").output


@pytest.fixture(scope="module")
def radios(guest):
    """The programs that the guest's own disk lacks."""
    root = debian_root("radios", RADIO_PACKAGES, "--variant=extract")
    unwanted = [f"--exclude=usr/share/{name}" for name in ("doc", "man", "locale")]
    packing = [
        "tar",
        "-cf",
        guest.share / "radios.tar",
        *unwanted,
        "-C",
        root,
        "usr",
        "etc/bluetooth",
    ]
    subprocess.run(packing, check=True)
    as_root(
        guest,
        "tar -xf /share/radios.tar -C / --skip-old-files; ldconfig; groupadd -f netdev;"
        "systemctl daemon-reload; systemctl reload dbus",
    )


def as_root(guest, script):
    return guest.run(["sh", "-ec", script], user="root", check=True).output


def ask(guest, name, /, **values):
    """The data or the error. The guest is slow, so every wait is long."""
    request = json.dumps({"type": name, "timeout_ms": 120000, **values})
    sending = 'printf %s "$0" | socat -t 150 - UNIX-CONNECT:$XDG_RUNTIME_DIR/deskbrid.sock'
    reply = json.loads(guest.run(["bash", "-c", sending, request]).output)
    return reply.get("data") or reply["error"]


def test_battery(guest):
    kernels = int(as_root(guest, "cat /sys/class/power_supply/BAT*/capacity"))
    status = ask(guest, "system.battery")
    assert status["percentage"] == kernels == 60
    assert [(each["kind"], each["percentage"]) for each in status["batteries"]] == [("battery", 60)]


def test_suspend_waits_for_inhibitors_and_the_daemon_wakes_up(guest):
    def suspends():
        return int(as_root(guest, "cat /sys/power/suspend_stats/success"))

    held = ask(guest, "system.inhibit")
    refusal = ask(guest, "system.power", action="suspend")
    assert (refusal["code"], suspends()) == ("permission_denied", 0)
    assert "system.inhibitors" in refusal["message"]
    assert ask(guest, "system.release_inhibit", **held) == held
    assert ask(guest, "system.power", action="suspend") == {"action": "suspend"}
    becomes(suspends, 1, 120)
    assert "seat0" in [session["seat"] for session in ask(guest, "system.sessions")["sessions"]]
    assert ask(guest, "system.power", action="hibernate")["code"] in (
        "not_supported",
        "backend_error",
    )


def test_wifi(guest, radios):
    def saved():
        return as_root(guest, "grep -rh ^psk= /etc/NetworkManager/system-connections || true")

    as_root(guest, ACCESS_POINT)
    (network,) = until(lambda: ask(guest, "network.wifi.scan").get("networks"), 120)
    assert (network["ssid"], network["security"]) == ("Café", "wpa-psk")
    for before in ("", f"psk={PASSWORD}\n"):
        refusal = ask(guest, "network.wifi.connect", ssid="Café", password="wrong horse")
        assert refusal.get("code") == "permission_denied", refusal
        becomes(saved, before)
        joined = ask(guest, "network.wifi.connect", ssid="Café", password=PASSWORD)
        assert "192.0.2.9/24" in joined.get("addresses", ()), joined
        assert saved() == f"psk={PASSWORD}\n"
    as_root(guest, "nmcli device disconnect wlan0")
    assert ask(guest, "network.wifi.connect", ssid="Café")["state"] == "connected"
    assert "authorized:\tyes" in as_root(guest, "ip netns exec router iw wlan1 station dump")
    assert "horse" not in as_root(guest, "cat /tmp/log; journalctl -u NetworkManager")


def test_bluetooth(guest, radios):
    # The first adapter misses the kernel's deadline while the modules that it needs are loading.
    as_root(
        guest, "modprobe hci_vhci; systemd-run -u adapters btvirt -l2; systemctl start bluetooth"
    )
    until(lambda: ask(guest, "bluetooth.list")["adapters"], 60)
    as_root(guest, "systemctl restart adapters")

    def powered():
        return [a["address"] for a in ask(guest, "bluetooth.list")["adapters"] if a["is_powered"]]

    until(lambda: len(powered()) == 2, 60)
    other = powered()[1]
    for hci, setting in (("hci0", "Pairable"), ("hci1", "Pairable"), ("hci1", "Discoverable")):
        adapter = f"org.bluez /org/bluez/{hci} org.bluez.Adapter1"
        as_root(guest, f"busctl set-property {adapter} {setting} b true")
    until(lambda: other in str(ask(guest, "bluetooth.scan", wait_ms=2000)["devices"]), 60)
    paired = ask(guest, "bluetooth.pair", address=other)
    assert paired.get("is_paired"), paired
    assert not ask(guest, "bluetooth.disconnect", address=other)["is_connected"]
    assert ask(guest, "bluetooth.forget", address=other) == {"address": other}
    assert "adapters" in ask(guest, "bluetooth.scan_stop")
