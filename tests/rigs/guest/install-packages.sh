#!/bin/bash
# Write a Debian 13 root with the guest's packages to standard output, as a tar file. Needs root.
set -euo pipefail

packages=(
    # Booting, logind, the battery and a radio
    systemd systemd-sysv udev dbus dbus-user-session libpam-systemd kmod procps busybox-static
    tiny-initramfs linux-image-amd64 iproute2 iw upower polkitd acpica-tools
    # Wayland
    labwc sway seatd xwayland libgl1-mesa-dri libegl-mesa0
    foot grim wl-clipboard wtype wlr-randr wayland-utils swaylock
    # X11
    xserver-xorg-core xserver-xorg-input-libinput openbox xterm libxkbcommon-x11-0
    xauth xclip xdotool xinput wmctrl x11-utils x11-xkb-utils x11-xserver-utils
    # Apps, and what runs the tests
    fonts-dejavu-core gir1.2-gtk-3.0 gir1.2-gtk-4.0 python3-pyqt5 qtwayland5 chromium socat
    python3 python3-{pytest,pytest-timeout,hypothesis,xlib,pil,psutil,jeepney,evdev,gi,pyte}
)
backports=({hyprland,ydotool,libxkbcommon0,libxkbcommon-x11-0}/trixie-backports)

# INITRD=No: the kernel package skips its initramfs, since make-disk.sh writes a smaller one.
INITRD=No "$(dirname "$0")/bootstrap.sh" - --format=tar --include="${packages[*]}" \
    --customize-hook="chroot \"\$1\" apt-get install -y --no-install-recommends ${backports[*]}"
