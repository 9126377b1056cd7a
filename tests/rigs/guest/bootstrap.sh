#!/bin/bash
# bootstrap.sh TARGET OPTION...: run mmdebstrap for Debian 13 with its backports. Needs root.
set -euo pipefail

mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sort -u | sed -n 1p)
[ -n "$mirror" ] || { echo "apt knows no Debian mirror; run apt-get update" >&2; exit 1; }
# The mirror may be usable only with the settings that apt has for it.
settings=$(apt-config dump Acquire::http Acquire::https Acquire::Check-Valid-Until)

exec eatmydata mmdebstrap --variant=apt "${@:2}" \
    --aptopt="${settings:-Acquire::Retries \"3\"}" \
    --dpkgopt=force-unsafe-io \
    --dpkgopt='path-exclude=/usr/share/doc/*' \
    --dpkgopt='path-exclude=/usr/share/man/*' \
    --dpkgopt='path-exclude=/usr/share/locale/*' \
    trixie "$1" "deb $mirror trixie main" "deb $mirror trixie-backports main"
