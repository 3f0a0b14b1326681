#!/usr/bin/env bash
# Tries a release as a new user would, in Debian 12 roots that have nothing else. It needs root.
# Usage: clean_root.sh PACKAGES GCC TOOLS   The last two are conda prefixes; TOOLS has CMake and Node.
set -euo pipefail
source=$(cd "$(dirname "$0")/../.." && pwd)
packages=$1 gcc=$2 tools=$3
work=$(mktemp -d)
trap 'rm -rf --one-file-system "$work"' EXIT

debootstrap --variant=minbase --include=ca-certificates bookworm "$work/base" >/dev/null
# Whatever this machine needs to reach Debian's and npm's registries.
cp /etc/hosts /etc/resolv.conf "$work/base/etc"
cp -r /usr/local/share/ca-certificates "$work/base/usr/local/share"

# A root's script calls these for what Debian 12 is too old to have.
cat >"$work/base/toolchain.sh" <<END
use_tools() { ln -s "$tools"/bin/{cmake,ctest,node,npm} /usr/local/bin; }
use_gcc() {
  apt-get install -y -qq libc6-dev make >/dev/null
  printf '#!/bin/sh\nexec "%s" --sysroot=/ "\$@"\n' "$gcc/bin/x86_64-conda-linux-gnu-g++" >/usr/local/bin/g++
  chmod +x /usr/local/bin/g++
  ln -s g++ /usr/local/bin/c++
  ln -s "$gcc"/bin/x86_64-conda-linux-gnu-ar /usr/local/bin/ar
  echo "$gcc/lib" >/etc/ld.so.conf.d/00-gcc.conf
  ldconfig
}
END

# Usage: in_new_root NAME SCRIPT FILE...  The files are in the script's folder.
in_new_root() {
  local root=$work/$1
  echo "== $1, at ${SECONDS}s"
  cp -a "$work/base" "$root"
  cp -r "${@:3}" "$root/srv"
  mkdir -p "$root$gcc" "$root$tools"
  # shellcheck disable=SC2016 # The inner shell expands them.
  unshare --mount --pid --fork --mount-proc="$root/proc" bash -euc '
    for prefix in "$2" "$3"; do mount --bind -o ro "$prefix" "$1$prefix"; done
    exec chroot "$1" "${@:4}"' - "$root" "$gcc" "$tools" \
    env -i HOME=/root PATH=/usr/local/bin:/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive \
    AWS_EC2_METADATA_DISABLED=true AWS_ENDPOINT_URL=http://127.0.0.1:9 \
    NODE_EXTRA_CA_CERTS=/etc/ssl/certs/ca-certificates.crt bash -euo pipefail -c "
      mount -t devpts -o newinstance devpts /dev/pts
      source /toolchain.sh
      cd /srv
      update-ca-certificates >/dev/null
      apt-get update -qq
      $2"
  rm -rf --one-file-system "$root"
}

in_new_root package '
  use_tools && use_gcc
  apt-get install -y -qq --no-install-recommends ./monotable_*.deb man-db sqlite3 >/dev/null
  cmake -S package -B outside >/dev/null
  cmake --build outside >/dev/null
  outside/outside | grep "stored and read"
  bash command-line/tour.sh monotable >/dev/null
  man monotable | grep -c "monotable design"' \
  "$packages"/monotable_*.deb "$source"/tests/{package,toolkit} "$source/examples/command-line"

# These must work with neither a compiler nor its runtime.
example() { awk -v fence="\`\`\`$1" '/^```/ { inside = ($0 == fence); next } inside' "$source/docs/guides/$2.md"; }
mkdir "$work/project"
example js node >"$work/project/page.mjs"
example python python >"$work/project/page.py"
(cd "$work/project" && "$packages/monotable" init && "$packages/monotable" generate python >schema.py)
in_new_root bindings '
  apt-get install -y -qq --no-install-recommends libcurl4 python3-venv >/dev/null
  python3 -m venv venv
  venv/bin/pip install --quiet --no-index monotable-*.whl
  cp -r project of-node
  (cd project && ../venv/bin/python page.py)
  use_tools
  cd of-node
  npm install --silent --offline --no-audit ../monotable-*.tgz
  node page.mjs' "$packages"/monotable-*.{whl,tgz} "$work/project"

git clone -q "$source" "$work/monotable"
# shellcheck disable=SC2016 # The root's shell expands it.
in_new_root checkout '
  use_tools && use_gcc
  time monotable/dev test >tests.log || { tail -n 100 tests.log && exit 1; }
  grep "tests passed" tests.log' "$work/monotable"
echo "== all passed in ${SECONDS}s"
