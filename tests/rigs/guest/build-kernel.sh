#!/bin/bash
# build-kernel.sh FILE: compile Debian's newest Linux as an ordinary program, with a virtual
# graphics card. Needs root.
set -euo pipefail

options=(
    64BIT STATIC_LINK BINFMT_ELF BINFMT_SCRIPT SYSVIPC NO_HZ_IDLE HIGH_RES_TIMERS
    BLK_DEV BLK_DEV_UBD EXT4_FS HOSTFS TMPFS TMPFS_POSIX_ACL DEVTMPFS DEVTMPFS_MOUNT INOTIFY_USER
    NET UNIX UNIX_DIAG INET STDERR_CONSOLE NULL_CHAN
    # Graphics drivers need the DMA interface, which comes with PCI.
    VIRTIO_UML UML_PCI_OVER_VIRTIO DRM DRM_VKMS DRM_VGEM UDMABUF
    INPUT INPUT_EVDEV INPUT_MISC INPUT_UINPUT
)
export BUILD="
apt-get install -y --no-install-recommends -t trixie-backports linux-source
mkdir /build && cd /build
tar -xf /usr/src/linux-source-*.tar.xz --strip-components=1 --exclude=drm/amd/include
printf 'CONFIG_%s=y\n' ${options[*]} >wanted
make -s ARCH=um KCONFIG_ALLCONFIG=wanted allnoconfig
make -s ARCH=um -j$(nproc) linux
"
"$(dirname "$0")/bootstrap.sh" /dev/null --include=gcc,libc6-dev,make,flex,bison,bc,xz-utils \
    --customize-hook='chroot "$1" sh -ec "$BUILD"' --customize-hook="download /build/linux '$1'"
chmod 755 "$1"
