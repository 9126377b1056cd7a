#!/bin/sh
# The first process under the user-mode kernel. Runs /share/job as tester, then powers off.
export PATH=/usr/bin:/usr/sbin LANG=C.UTF-8
(
    set -e
    mount -t proc proc /proc
    mount -t sysfs sysfs /sys
    mkdir -p /dev/pts /dev/shm
    mount -t devpts devpts /dev/pts
    for folder in /run /tmp /dev/shm /home/tester; do mount -t tmpfs tmpfs $folder; done
    mkdir -m 1777 /tmp/.X11-unix
    ln -s /proc/self/fd /dev/fd
    hostname guest
    ip link set lo up
    /usr/lib/systemd/systemd-udevd --daemon 2>/dev/null
    udevadm trigger --action=add --settle -s drm -s misc -s mem -s tty
    # This kernel has no virtual terminals.
    SEATD_VTBOUND=0 seatd -g video -l error &
    cd /home/tester
    chown tester .
    exec setpriv --reuid=tester --regid=tester --init-groups env HOME="$PWD" USER=tester \
        sh -ec 'mkdir checkout; cd checkout; tar -xf /share/checkout.tar; . /share/job'
) >/share/output 2>&1
echo $? >/share/status
sync
busybox poweroff -f
