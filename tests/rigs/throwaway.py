"""Shell commands in a throwaway copy of a Debian root, with no init and no systemd."""

from tests.rigs.container import AS_ROOT

# The root is moved, since the kernel gives no user namespaces to a process in a plain chroot.
_ENTER = """
mount -t tmpfs tmpfs /mnt && mkdir /mnt/upper /mnt/work /mnt/root && cd /mnt &&
mount -t overlay overlay -o lowerdir="$0",upperdir=upper,workdir=work root && cd root &&
mount --bind "$1" srv && mount --rbind /dev dev && mount --rbind /sys sys &&
mount -t proc proc proc && mount -t tmpfs tmpfs tmp &&
cp --remove-destination /etc/resolv.conf /etc/hosts etc &&
mount --move . / && exec chroot --userspec="$2:$2" . env HOME=/tmp sh -ec "cd /srv; $3"
"""


def in_throwaway(sandbox, root, commands, *, uid=0, has_network=False, timeout=1800):
    """What they print. They start in the sandbox's folder, which is /srv there."""
    apart = ("--mount", "--pid", "--fork", "--kill-child", *([] if has_network else ["--net"]))
    clean = ("env", "-i", "PATH=/usr/bin:/usr/sbin", "LANG=C.UTF-8")
    entering = (*AS_ROOT, *clean, "unshare", *apart, "sh", "-c", _ENTER, root, sandbox.folder)
    return sandbox.output(*entering, uid, commands, timeout=timeout)
