#!/usr/bin/env bash
# Lints, formats, tests or times the Swift package and the iOS app's model on Linux.
# Usage: swift.sh lint|format|test [OPTION...], or swift.sh bench FOLDER for a folder in the checkout
# shellcheck source=scripts/mobile/common.sh
source "$(dirname "$0")/common.sh"
cd "$root"

job=$1
shift
mapfile -t sources < <(find bindings/swift ios-demo -name '*.swift' -not -path '*/.build/*' -not -path '*/Generated/*')

case $job in
  format) in_trixie swift format --in-place --parallel "${sources[@]}" ;;
  lint)
    in_trixie swift format lint --strict --parallel "${sources[@]}"
    # The parser also reads what `#if os(iOS)` leaves out.
    in_trixie swiftc -frontend -parse -swift-version 6 "${sources[@]}"
    python3 -c 'import plistlib, sys; plistlib.load(sys.stdin.buffer)' \
      <bindings/swift/Sources/Heedful/PrivacyInfo.xcprivacy
    ;;
  test)
    for package in bindings/swift ios-demo/Care; do
      in_trixie env HEEDFUL_REFERENCE="$root/target/mobile/reference" LD_LIBRARY_PATH="$root/target/mobile/lib" \
        swift test --package-path "$package" --disable-swift-testing -debug-info-format none \
        -Xswiftc -warnings-as-errors -Xlinker -L"$root/target/mobile/lib" "$@"
    done
    ;;
  bench)
    in_trixie env LD_LIBRARY_PATH="$root/target/release" \
      swift run --package-path bindings/swift/Bench -c release -debug-info-format none \
      -Xlinker -L"$root/target/release" Wide "$1"
    ;;
  *) fail "expected lint, format, test or bench" ;;
esac
