#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image.
set -euo pipefail

assignment=@NAME@
source=/autograder/source
umask 022

export DEBIAN_FRONTEND=noninteractive
apt-get update -qq
apt-get install -qq -y --no-install-recommends ca-certificates curl g++ git patchelf >/dev/null

export XDG_CACHE_HOME=/opt/cugrade
[[ ! -d $source/archives ]] || export CUGRADE_ARCHIVES=file://$source/archives
bash "$source/cugrade.sh" --version

# A student's program may run as another user. It must find the tools, and nowhere to leave a note.
chmod -R go+rX "$XDG_CACHE_HOME/cugrade-tool" "$source/course"
chmod 700 "$source"
find / -xdev \( -type d -o -type f \) -perm -o+w ! -path /tmp ! -path /var/tmp -exec chmod o-w {} +

# A copy of the reference is confined as a student's answer is. This also compiles the tests once for all.
cp -r "$source/course/reference/$assignment" "$source/trial"
bash "$source/cugrade.sh" gradescope "$assignment" "$source/trial" --course "$source/course" \
  --output "$source/trial.json" --min-score @POINTS@ || {
  echo "The reference must earn @POINTS@ points here, as it did where the bundle was made. See above." >&2
  exit 1
}
