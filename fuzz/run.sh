#!/usr/bin/env bash
# Fuzzes each parser that has seeds, or those named, for so many seconds. Usage: run.sh SECONDS [PARSER...]
set -euo pipefail
cd "$(dirname "$0")/.."
seconds=$1
shift
[ $# -gt 0 ] || set -- model fuzz/seeds/*

# The code is safe Rust, so the sanitizers, which need a nightly compiler, have little to find.
fuzz=(env CARGO_PROFILE_DEV_OPT_LEVEL=0 cargo fuzz run --dev --sanitizer none --features run --target-dir target/fuzz)
for parser in "${@##*/}"; do
  found=target/fuzz/corpus/$parser
  mkdir -p "$found"
  if [ "$parser" = model ]; then
    model=core/models/default.safetensors
    head -c "$((8 + $(od -An -N8 -tu8 "$model")))" "$model" | tail -c +9 >"$found/header"
  else
    cp fuzz/seeds/"$parser"/* "$found"
  fi
  echo "== $parser"
  PARSER=$parser "${fuzz[@]}" parsers "$found" -- -max_total_time="$seconds" -timeout=20 -verbosity=0 \
    -print_final_stats=1 -artifact_prefix="target/fuzz/$parser-"
done
