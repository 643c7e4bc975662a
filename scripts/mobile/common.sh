# What the scripts in this folder share. Source it.
# shellcheck shell=bash
set -euo pipefail
# Under `make -j`, cargo would look for a job server that it has not been given.
unset MAKEFLAGS

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
tools=${HEEDFUL_TOOLS:-$HOME/.cache/heedful}
# Debian 13 has Swift, which Debian 12 lacks.
trixie=$tools/trixie

fail() {
  echo "$(basename "$0"): $*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo --preserve-env "$@"; fi
}

# in_trixie COMMAND...: runs it in the Debian 13 folder, as the caller, with the checkout at its usual
# path. The mounts are private to the command and end with it.
in_trixie() {
  # shellcheck disable=SC2016
  as_root unshare --mount bash -euc '
    for folder in /proc /dev "$3"; do
      mkdir -p "$1$folder"
      mount --rbind "$folder" "$1$folder"
    done
    exec "$(PATH=$PATH:/usr/sbin command -v chroot)" --userspec="$2" "$1" \
      /usr/bin/env -C "$PWD" HOME=/tmp PATH=/usr/bin "${@:4}"
  ' - "$trixie" "$(id -u):$(id -g)" "$root" "$@"
}
