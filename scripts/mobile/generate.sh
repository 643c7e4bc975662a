#!/usr/bin/env bash
# Writes the Kotlin and Swift bindings. They are the same for every processor, and differ only with `voice` and `listener-only`.
# Usage: generate.sh LIBRARY, a build of heedful-ffi for this computer; or generate.sh [CARGO_OPTION...] to make one.
# shellcheck source=scripts/mobile/common.sh
source "$(dirname "$0")/common.sh"
cd "$root"

library=${1:-}
if [ ! -f "$library" ]; then
  cargo build --locked --profile quick --target-dir target -p heedful-ffi "$@"
  library=target/quick/libheedful_ffi.$([ "$(uname)" = Darwin ] && echo dylib || echo so)
fi

# put FILE FOLDER: leaves an unchanged copy alone, so that nothing is compiled again for it.
put() {
  mkdir -p "$2"
  cmp -s "$1" "$2/$(basename "$1")" || cp "$1" "$2"
}

fresh=target/mobile/fresh
cargo run --locked --profile quick -p heedful-bindgen --features generator -- \
  generate "$library" --language kotlin --language swift --no-format --metadata-no-deps --out-dir "$fresh"
put "$library" target/mobile/lib
put "$fresh/org/heedful/heedful.kt" target/mobile/kotlin/org/heedful
put "$fresh/Heedful.swift" bindings/swift/Sources/Heedful/Generated
put "$fresh/HeedfulFFI.h" bindings/swift/Sources/HeedfulFFI
