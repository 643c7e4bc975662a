#!/usr/bin/env bash
# Installs what the named jobs lack, or says what that is. Usage: setup.sh build|ffmpeg|lint|test|python|fixtures|fuzz|bench...
set -euo pipefail

tools=${HEEDFUL_TOOLS:-$HOME/.cache/heedful}

fail() {
  echo "setup: $*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

# debian PACKAGE...: installs through apt, where there is apt and the right to use it.
debian() {
  has apt-get || return 1
  local as_root=()
  if [ "$(id -u)" != 0 ]; then
    has sudo || return 1
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# python_packages REQUIREMENT...: installs into a virtual environment of the project's own.
python_packages() {
  if [ ! -x "$tools/python/bin/pip" ]; then
    python3 -c 'import ensurepip' 2>/dev/null || debian python3-venv || fail "please install Python 3 with venv"
    python3 -m venv "$tools/python"
  fi
  "$tools/python/bin/pip" install -q --disable-pip-version-check "$@"
}

setup_build() {
  has cargo || fail "please install Rust 1.93 or later, for example with rustup"
  local missing=()
  has c++ || missing+=(build-essential)
  has cmake || missing+=(cmake)
  if [ "$(uname)" = Linux ]; then
    has pkg-config || missing+=(pkg-config)
    pkg-config --exists alsa 2>/dev/null || missing+=(libasound2-dev)
  fi
  [ ${#missing[@]} = 0 ] || debian "${missing[@]}" || fail "please install what Debian calls: ${missing[*]}"
}

# Only recordings in other formats than WAV, FLAC and Ogg need it.
setup_ffmpeg() {
  { has ffmpeg && has ffprobe; } || debian ffmpeg || echo "setup: to read MP3, AAC and videos, install FFmpeg" >&2
}

setup_python() { python_packages pytest pytest-timeout psutil pandas pyarrow "ray>=2.61,<3"; }

setup_lint() {
  if ! cargo fmt --version >/dev/null || ! cargo clippy --version >/dev/null; then
    rustup component add rustfmt clippy || fail "please install rustfmt and clippy"
  fi
  python_packages "ruff==0.17.8" "mypy==2.5.0" numpy
}

# A test whose program is missing says that it was skipped; in CI it fails.
setup_test() {
  setup_ffmpeg
  if ! has pulseaudio || ! has paplay || ! compgen -G "/usr/lib*/*/alsa-lib/libasound_module_pcm_pulse.so" >/dev/null; then
    debian pulseaudio pulseaudio-utils libasound2-plugins ||
      echo "setup: the virtual microphone needs PulseAudio and its ALSA plugin" >&2
  fi
  if ! has ntfy && [ ! -x "$tools/ntfy/bin/ntfy" ]; then
    { has micromamba && micromamba create -q -y -p "$tools/ntfy" -c conda-forge 'ntfy>=2.16'; } ||
      echo "setup: the second-phone tests need ntfy 2.16 or later on PATH, or micromamba to install it" >&2
  fi
}

setup_fuzz() {
  has cargo-fuzz || [ -x "$tools/cargo-fuzz/bin/cargo-fuzz" ] || cargo install --locked --debug --root "$tools/cargo-fuzz" cargo-fuzz
}

setup_fixtures() { python_packages librosa scikit-learn; }

setup_bench() {
  [ -x /usr/bin/time ] || debian time || fail "please install GNU time"
  python_packages numpy soundfile ai-edge-litert praat-parselmouth
}

for job in "$@"; do
  "setup_$job"
done
