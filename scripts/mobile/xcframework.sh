#!/usr/bin/env bash
# Builds bindings/swift/HeedfulFFI.xcframework, for iOS, its simulators and macOS, and the Swift that calls it. Needs Xcode.
# Options go to cargo, such as --features open-model. The whole package is then copied to target/mobile/Heedful.
# shellcheck source=scripts/mobile/common.sh
source "$(dirname "$0")/common.sh"
cd "$root"

has xcodebuild || fail "this needs a Mac with Xcode"
scripts/mobile/generate.sh "$@"

export IPHONEOS_DEPLOYMENT_TARGET=16.0 MACOSX_DEPLOYMENT_TARGET=13.0
for target in aarch64-apple-ios aarch64-apple-ios-sim x86_64-apple-ios {aarch64,x86_64}-apple-darwin; do
  if has rustup; then rustup target add "$target"; fi
  cargo rustc --locked --release --target-dir target -p heedful-ffi --crate-type staticlib --target "$target" "$@"
done

work=target/mobile/xcframework
framework=bindings/swift/HeedfulFFI.xcframework
rm -rf "$work" "$framework"
# In a folder of their own, or the module map would collide with that of any other static XCFramework in the app.
mkdir -p "$work"/{headers/HeedfulFFI,simulator,macos}
cp bindings/swift/Sources/HeedfulFFI/HeedfulFFI.h "$work/headers/HeedfulFFI"
grep -v ' link ' bindings/swift/Sources/HeedfulFFI/module.modulemap >"$work/headers/HeedfulFFI/module.modulemap"
lipo -create target/{aarch64-apple-ios-sim,x86_64-apple-ios}/release/libheedful_ffi.a -output "$work/simulator/libheedful_ffi.a"
lipo -create target/{aarch64,x86_64}-apple-darwin/release/libheedful_ffi.a -output "$work/macos/libheedful_ffi.a"
xcodebuild -create-xcframework \
  -library target/aarch64-apple-ios/release/libheedful_ffi.a -headers "$work/headers" \
  -library "$work/simulator/libheedful_ffi.a" -headers "$work/headers" \
  -library "$work/macos/libheedful_ffi.a" -headers "$work/headers" \
  -output "$framework"
scripts/mobile/swift-package.sh
