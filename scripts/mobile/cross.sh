#!/usr/bin/env bash
# With `check`, type-checks core and the bindings for Android, 32-bit too, and iOS. With `test`, runs the detector on
# aarch64 under qemu. With `size`, prints the size of the bindings' library for aarch64, or with `listener-size` that of
# the listener alone.
# shellcheck source=scripts/mobile/common.sh
source "$(dirname "$0")/common.sh"
cd "$root"

# This toolchain is also the oldest that the workspace supports.
export PATH=$tools/rust-cross/bin:$PATH CARGO_TARGET_DIR=target/cross
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
cargo=("$tools/rust-cross/bin/cargo" --locked)

case $1 in
  check)
    # No C compiler for these targets is at hand, and a check links nothing: SQLite and Oboe's C++ are left out.
    export LIBSQLITE3_SYS_USE_PKG_CONFIG=1 SQLITE3_LIB_DIR=$root/target DOCS_RS=1
    check=("${cargo[@]}" check --profile quick -p heedful -p heedful-ffi)
    "${check[@]}" --target aarch64-linux-android --target aarch64-apple-ios --features heedful-ffi/oboe
    "${cargo[@]}" check --profile quick -p heedful-ffi --target armv7-linux-androideabi --no-default-features
    "${cargo[@]}" check --profile quick -p heedful-ffi --target armv7-linux-androideabi --no-default-features \
      --features listener-only,open-model
    ;;
  test)
    export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER='qemu-aarch64 -L /usr/aarch64-linux-gnu'
    export HEEDFUL_REFERENCE=$root/target/mobile/reference
    "${cargo[@]}" test --profile emulated --target aarch64-unknown-linux-gnu -p heedful -p heedful-detector -p heedful-ffi --lib \
      --no-fail-fast -- --include-ignored detector::
    ;;
  size | listener-size)
    [ "$1" = size ] || features=(--no-default-features --features 'embedded-model,listener-only')
    "${cargo[@]}" build --quiet --release --target aarch64-unknown-linux-gnu -p heedful-ffi "${features[@]}"
    echo "For aarch64: $(wc -c <target/cross/aarch64-unknown-linux-gnu/release/libheedful_ffi.so) bytes"
    ;;
  *) fail "expected check, test, size or listener-size" ;;
esac
