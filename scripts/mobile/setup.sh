#!/usr/bin/env bash
# Installs the named toolchains outside the checkout, unless they are there. Needs Debian or Ubuntu, and micromamba.
# Usage: setup.sh gradle|android_sdk|trixie|cross|actionlint...
# shellcheck source=scripts/mobile/common.sh
source "$(dirname "$0")/common.sh"

# debian PACKAGE...
debian() {
  has apt-get || fail "please install what Debian calls: $*"
  as_root apt-get -o DPkg::Lock::Timeout=600 update -qq
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get -o DPkg::Lock::Timeout=600 install -y -qq --no-install-recommends "$@" >/dev/null
}

# conda NAME ARGUMENT...: makes the folder NAME from conda-forge's packages. The stamp tells a whole install from one
# that was cut short or that holds other versions.
conda() {
  local folder=$tools/$1
  shift
  [ "$(cat "$folder/.installed" 2>/dev/null)" != "$*" ] || return 0
  has micromamba || fail "please install micromamba, which fetches: $*"
  rm -rf "$folder"
  micromamba create -q -y -p "$folder" -c conda-forge "$@"
  echo "$*" >"$folder/.installed"
}

setup_gradle() {
  has javac || debian default-jdk-headless
  conda gradle --no-deps 'gradle=9'
}

# The stamp is the recipe, so that a change to that lays it out anew.
setup_android_sdk() {
  local recipe=$root/scripts/mobile/android-sdk folder=$tools/android-sdk
  ! cmp -s "$recipe/build.gradle.kts" "$folder/.installed" || return 0
  setup_gradle
  rm -rf "$folder"
  "$tools/gradle/bin/gradle" --no-daemon --quiet -Dorg.gradle.jvmargs=-Xmx2g -p "$recipe" layOut -Pout="$folder"
  cp "$recipe/build.gradle.kts" "$folder/.installed"
}

setup_actionlint() { conda actionlint actionlint shellcheck; }

setup_cross() {
  if ! has qemu-aarch64 || ! has aarch64-linux-gnu-gcc; then
    debian qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
  fi
  conda rust-cross --no-deps rust=1.93.1 \
    rust-std-{x86_64-unknown-linux-gnu,aarch64-unknown-linux-gnu,aarch64-linux-android,aarch64-apple-ios}=1.93.1
  # This standard library is packaged only for Windows, but its files are the same for every host.
  local target=armv7-linux-androideabi
  conda rust-armv7 --no-deps --platform win-64 rust-std-$target=1.93.1
  ln -sfn "$(find "$tools/rust-armv7" -type d -name $target)" "$tools/rust-cross/lib/rustlib/$target"
}

setup_trixie() {
  [ ! -e "$trixie/.installed" ] || return 0
  [ -x /usr/sbin/debootstrap ] || debian debootstrap debian-archive-keyring
  # The mirror that this system uses, or on another distribution debootstrap's own choice.
  local mirror
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  as_root rm -rf --one-file-system "$trixie"
  mkdir -p "$tools"
  as_root unshare --mount /usr/sbin/debootstrap --variant=minbase trixie "$trixie" ${mirror:+"$mirror"} >/dev/null
  # shellcheck disable=SC2016
  as_root unshare --mount chroot "$trixie" sh -euc '
    mount -t proc proc /proc
    export DEBIAN_FRONTEND=noninteractive PATH=/usr/sbin:/usr/bin
    apt-get update -qq
    apt-get -o DPkg::Options::=--force-unsafe-io install -y -qq --no-install-recommends "$@" >/dev/null
    apt-get clean
    touch /.installed
  ' - swiftlang swiftlang-dev libc6-dev libstdc++-14-dev git
}

for job in "$@"; do
  "setup_$job"
done
