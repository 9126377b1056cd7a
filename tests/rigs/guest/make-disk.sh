#!/bin/bash
# make-disk.sh PACKAGES.tar FOLDER: write a disk, kernel, initrd and battery to FOLDER. Needs root.
set -euo pipefail
umask 022

here=$(dirname "$(realpath "$0")")
packages=$1
out=$2
root=$out/root
trap 'rm -rf --one-file-system "$root"' EXIT

put() { install -D -m "${2:-644}" /dev/stdin "$root$1"; }
units() { SYSTEMD_LOG_LEVEL=err chroot "$root" systemctl -q "$@"; }

configure() {
    {
        echo 'u tester 1000 - /home/tester /bin/bash'
        printf 'm tester %s\n' input video render systemd-journal
    } | put /etc/sysusers.d/tester.conf
    chroot "$root" systemd-sysusers
    install -d -o 1000 -g 1000 "$root/home/tester"
    echo guest | put /etc/hostname
    echo '127.0.0.1 localhost guest' | put /etc/hosts
    echo 0123456789abcdef0123456789abcdef | put /etc/machine-id
    echo LANG=C.UTF-8 | put /etc/locale.conf
    echo 'share /share 9p trans=virtio,version=9p2000.L,msize=512000,noauto 0 0' | put /etc/fstab
    mkdir -p "$root/share"
    # Waking from a full suspend hangs this guest; with pm_test the kernel returns after 5 s.
    echo 'w /sys/power/pm_test - - - - freezer' | put /etc/tmpfiles.d/short-suspend.conf
    echo uinput | put /etc/modules-load.d/uinput.conf
    echo 'KERNEL=="uinput", GROUP="input", MODE="0660"' | put /etc/udev/rules.d/70-uinput.rules

    # A real logind session on seat0, as a display manager would open it. Commands join it.
    put /etc/systemd/system/tester-session.service <<'END'
[Unit]
After=systemd-user-sessions.service systemd-logind.service
Wants=systemd-logind.service
[Service]
User=tester
PAMName=login
TTYPath=/dev/tty1
StandardInput=tty
ExecStart=/bin/sh -c 'cp /proc/self/cgroup /run/user/1000/session-cgroup; exec sleep infinity'
[Install]
WantedBy=multi-user.target
END
    put /usr/local/bin/guest-agent 755 <"$here/agent.py"
    put /etc/systemd/system/guest-agent.service <<'END'
[Unit]
StartLimitIntervalSec=0
[Service]
ExecStart=/usr/bin/python3 -I /usr/local/bin/guest-agent
Restart=always
RestartSec=1
KillMode=process
[Install]
WantedBy=multi-user.target
END
    units enable guest-agent.service tester-session.service seatd.service
    units set-default multi-user.target
    units mask getty@.service serial-getty@.service getty-static.service \
        apt-daily.timer apt-daily-upgrade.timer dpkg-db-backup.timer fstrim.timer \
        e2scrub_all.timer e2scrub_reap.service systemd-firstboot.service ldconfig.service \
        systemd-hwdb-update.service
    # Whether ydotool's daemon runs is for each test to decide.
    units --global disable ydotool.service
    touch "$root/etc/.updated" "$root/var/.updated"
}

make_initrd() {
    local version tree=$root/tmp/initrd module
    version=$(ls "$root/usr/lib/modules" | sort -V | tail -1)
    cp -L "$root/boot/vmlinuz-$version" "$out/vmlinuz"
    mkdir -p "$tree"/{bin,dev,modules,new}
    cp "$root/usr/bin/busybox" "$tree/bin/"
    {
        echo '#!/bin/busybox sh'
        chroot "$root" modprobe -S "$version" -a --show-depends virtio_pci virtio_blk crc32c ext4 |
            awk '$1 == "insmod" && !seen[$2]++ { print $2 }' |
            while read -r module; do
                xz -dcf "$root$module" >"$tree/modules/$(basename "$module" .xz)"
                echo "busybox insmod /modules/$(basename "$module" .xz)"
            done
        echo 'busybox mount -t devtmpfs dev /dev'
        echo 'until [ -b /dev/vda ]; do busybox sleep 0.1; done'
        echo 'busybox mount -t ext4 -o noatime /dev/vda /new'
        echo 'exec busybox switch_root /new /sbin/init'
    } >"$tree/init"
    chmod +x "$tree/init"
    chroot "$root" sh -c 'cd /tmp/initrd && find . | busybox cpio -o -H newc' >"$out/initrd.img"
    rm -rf "$tree"
}

# Debian's kernel has no test_power module, so the firmware describes a battery instead.
make_battery() {
    put /tmp/battery.asl <<'END'
DefinitionBlock ("", "SSDT", 2, "TEST", "BATTERY", 1) {
    Device (\_SB.BAT0) {
        Name (_HID, EisaId ("PNP0C0A"))
        Name (_STA, 0x1F)
        // 50 Wh when full; 30 Wh left, discharging at 10 W
        Name (_BIF, Package () { 0, 50000, 50000, 1, 12000, 5000, 2000, 1, 1, "test", "1", "LION", "test" })
        Name (_BST, Package () { 1, 10000, 30000, 12000 })
    }
}
END
    chroot "$root" iasl /tmp/battery.asl >/dev/null
    mv "$root/tmp/battery.aml" "$out/"
    rm "$root/tmp/battery.asl"
}

mkdir "$root"
tar -xf "$packages" -C "$root" --numeric-owner --xattrs --xattrs-include='*'
configure
make_initrd
make_battery
eatmydata mke2fs -q -t ext4 -O ^has_journal -d "$root" "$out/disk.img" 5G >/dev/null
chown --reference="$out" "$out"/{vmlinuz,initrd.img,battery.aml,disk.img}
