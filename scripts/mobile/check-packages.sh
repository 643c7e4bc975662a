#!/usr/bin/env bash
# Fails unless each APK claims just these processors and has Heedful's library for them, and no AAR needs AndroidX.
# Usage: check-packages.sh [ABI,ABI...]
# shellcheck source=scripts/mobile/common.sh
source "$(dirname "$0")/common.sh"
cd "$root"

python3 - "${1:-}" <<'PYTHON'
import io
import sys
from pathlib import Path
from zipfile import ZipFile

abis = set(filter(None, sys.argv[1].split(",")))
apks = list(Path("android-demo").glob("*/build/outputs/apk/*/*.apk"))
if len(apks) != 4:
    sys.exit(f"expected a debug and a release build of two apps, not {apks}")
for apk in apks:
    libraries = [name.split("/") for name in ZipFile(apk).namelist() if name.startswith("lib/")]
    claimed = {abi for _, abi, _ in libraries}
    built = {abi for _, abi, name in libraries if name == "libheedful_ffi.so"}
    if not claimed == built == abis:
        sys.exit(f"{apk} claims {claimed}, and has Heedful for {built}")
for folder, library in [("android", "heedful-android"), ("android-listener", "heedful-listener")]:
    aar = ZipFile(f"bindings/{folder}/build/outputs/aar/{library}-release.aar")
    classes = ZipFile(io.BytesIO(aar.read("classes.jar")))
    if any(b"androidx/" in classes.read(name) for name in classes.namelist()):
        sys.exit(f"{library} uses AndroidX")
if not abis:
    print("These packages lack the native library, since no processor was named, and cannot run on a device.")
PYTHON
