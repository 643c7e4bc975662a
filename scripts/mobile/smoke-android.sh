#!/usr/bin/env bash
# Installs the app on the running emulator, taps through its first run, and waits for the demo's notification.
# Usage: smoke-android.sh APK
# shellcheck source=scripts/mobile/common.sh
source "$(dirname "$0")/common.sh"

# tap LABEL
tap() {
  local bounds left top right bottom
  for _ in $(seq 30); do
    bounds=$(adb exec-out uiautomator dump /dev/tty | grep -o "text=\"$1\"[^>]*" | grep -o 'bounds="[^"]*' || true)
    if [ -n "$bounds" ]; then
      read -r left top right bottom <<<"${bounds//[^0-9]/ }"
      adb shell input tap $(((left + right) / 2)) $(((top + bottom) / 2))
      return
    fi
    adb shell input swipe 200 600 200 300
    sleep 1
  done
  fail "the app never showed \"$1\""
}

adb install -r -g "$1"
adb shell am start -W -n org.heedful.demo/.MainActivity
tap 'I understand'
tap 'It stays with me'
tap 'Skip for now'
tap 'Play demo scene'
for _ in $(seq 60); do
  if [[ $(adb shell dumpsys notification --noredact) = *'Demo: '* ]]; then exit 0; fi
  sleep 1
done
adb logcat -d -t 300
fail "the demo raised no notification"
