#!/usr/bin/env bash
# Builds into target/dist what a developer can use without Rust. The release workflow calls it.
# Usage: release.sh android [GRADLE_OPTION...], or release.sh apple|command|wheel
# shellcheck source=scripts/mobile/common.sh
source "$(dirname "$0")/common.sh"
cd "$root"

part=${1:-}
dist=$root/target/dist
mkdir -p "$dist"

case $part in
  android)
    # A Maven repository, since an AAR alone does not name what it depends on.
    maven=$root/target/mobile/heedful-maven
    rm -rf "$maven"
    gradle "${@:2}" -PreleasesUrl="file://$maven" publish :demo:assembleRelease
    python3 -m zipfile -c "$dist/heedful-maven.zip" "$maven"
    cp android-demo/app/build/outputs/apk/release/demo-release.apk "$dist/heedful-demo.apk"
    ;;
  apple)
    scripts/mobile/xcframework.sh
    python3 -m zipfile -c "$dist/heedful-swift.zip" target/mobile/Heedful
    ;;
  command)
    scripts/setup.sh build
    cargo build --release --locked --bin heedful
    tar -czf "$dist/heedful-$(uname -s)-$(uname -m).tar.gz" LICENSE-* -C target/release heedful
    ;;
  wheel)
    scripts/setup.sh build
    python3 -m pip wheel --no-deps --wheel-dir "$dist" ./bindings/python
    ;;
  *) fail "expected android, apple, command or wheel" ;;
esac
