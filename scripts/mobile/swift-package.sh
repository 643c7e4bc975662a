#!/usr/bin/env bash
# Copies the Swift package, as last generated and built, to target/mobile/Heedful. That copy needs nothing else of the
# checkout, and holds only the listener if the bindings do.
# shellcheck source=scripts/mobile/common.sh
source "$(dirname "$0")/common.sh"
cd "$root/bindings/swift"

package=$root/target/mobile/Heedful
rm -rf "$package"
mkdir -p "$package/Sources/Heedful"
grep -v testTarget Package.swift >"$package/Package.swift"
cp "$root"/LICENSE-* "$package"
if [ "$(uname)" = Darwin ]; then cp -R HeedfulFFI.xcframework "$package"; else cp -R Sources/HeedfulFFI "$package/Sources"; fi
if grep -q 'class SessionCore' Sources/Heedful/Generated/Heedful.swift; then
  cp -R Sources/Heedful "$package/Sources"
else
  cp -R Sources/Heedful/{Generated,Listener,PrivacyInfo.xcprivacy} "$package/Sources/Heedful"
fi
