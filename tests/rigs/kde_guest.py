"""KWin 6 in the guest, where a graphics device lets it composite with OpenGL."""

import subprocess

from tests.rigs.container import AS_ROOT
from tests.rigs.guest import Guest
from tests.rigs.kde import kwin_6_root

# Both are Debian 13, so KWin's root can lie under the guest's own. KWin takes the first graphics
# device, and can draw in software only on vgem.
_INSTALL = """
set -e
modprobe -a loop overlay vgem
mount -o loop,ro /share/kwin.img /mnt
mount -t overlay -o lowerdir=/usr:/mnt kwin /usr
for device in /sys/bus/virtio/drivers/virtio_gpu/virtio*; do
    basename $device >/sys/bus/virtio/drivers/virtio_gpu/unbind
done
udevadm settle
chmod a+rw /dev/dri/*
"""


class KdeGuest(Guest):
    """The rig `kwin_6_guest` works in here."""

    def __enter__(self):
        super().__enter__()
        image = self.share / "kwin.img"
        make = (
            "/usr/sbin/mke2fs",
            "-qt",
            "ext4",
            "-O",
            "^has_journal",
            "-d",
            kwin_6_root() / "usr",
        )
        image.touch()
        try:
            subprocess.run([*AS_ROOT, *make, image, "1500M"], check=True)
            self.run(_INSTALL, user="root", check=True)
        except BaseException:
            self.close()
            raise
        return self
