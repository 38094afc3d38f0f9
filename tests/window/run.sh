#!/usr/bin/env bash
# Run session.py in a real Blender window on a virtual screen: run.sh PYTHON OUTPUT_FOLDER
# Needs root on Debian. The first run installs Debian trixie's Blender in a chroot (3 minutes, 1.4 GB).
set -euo pipefail
python=$(realpath -s "$1")
mkdir -p "$2"
out=$(realpath "$2")
repo=$(realpath "$(dirname "$0")/../..")
root=${ORTHOSKETCH_CHROOT:-/var/cache/orthosketch/trixie}

if [ ! -e "$root/ready" ]; then
    export DEBIAN_FRONTEND=noninteractive
    command -v debootstrap >/dev/null || { apt-get update -qq && apt-get install -y -qq debootstrap; }
    mkdir -p "$root"
    debootstrap --variant=minbase trixie "$root" >/dev/null
    cp /etc/hosts "$root/etc/"
    chroot "$root" apt-get install -y -qq --no-install-recommends blender libgl1-mesa-dri libglx-mesa0 libegl1 \
        libgl1 python3-numpy python3-requests xvfb xauth x11-apps netpbm >/dev/null
    touch "$root/ready"
fi
# Debian ships no brushes, and without them drawing does nothing.
assets=$("$python" -c "import importlib.util as u; print(u.find_spec('bpy').submodule_search_locations[0])")
mkdir -p "$root/usr/share/blender/datafiles"
cp -rn "$assets"/*/datafiles/assets "$root/usr/share/blender/datafiles/"

# The chroot's Python has no torch, so the worker steps back out of it and runs on PYTHON.
rm -rf "$out/user" "$out/tmp" "$out/passed" "$out"/*.png
mkdir -p "$out/user" "$out/tmp" "$root/host" "$root$repo" "$root$out"
printf '#!/bin/bash\nexec /usr/sbin/chroot /host %q "$@"\n' "$python" >"$out/python"
chmod +x "$out/python"

unshare --mount --pid --fork --kill-child bash -ec '
    mount --rbind / "$1/host"
    mount -t proc proc "$1/proc"
    mount --rbind /dev "$1/dev"
    mount --bind "$2" "$1$2"
    mount --bind "$3" "$1$3"
    chroot "$1" env -i HOME=/root LANG=C.UTF-8 PATH=/usr/bin:/bin OUT="$3" TMPDIR="$3/tmp" \
        BLENDER_USER_RESOURCES="$3/user" xvfb-run -a -s "-screen 0 1400x900x24" timeout 400 \
        blender --factory-startup -noaudio --enable-event-simulate -p 0 0 1400 900 \
        --python "$2/tests/window/session.py"
    exit  # Keeps this shell as process 1: Xvfb never signals a parent with that number.
' bash "$root" "$repo" "$out"
test -e "$out/passed"
echo "window: 1 passed, 0 failed"
