#!/usr/bin/env bash
# Fuzzes each reader that is named for so many seconds, starting from the project's own files.
# Needs a nightly Rust and cargo-fuzz. Finds land in target/fuzz/READER/finds.
#
#     fuzz/run.sh 600 sdl vol anm ply zen mds pmd messages snapshot
set -euo pipefail
cd "$(dirname "$0")/.."

seconds=$1
shift
# All is safe Rust, so a sanitiser would only cost time.
cargo +nightly fuzz build --sanitizer none --debug-assertions --target-dir target/fuzz
binary=$(ls target/fuzz/*/release/reader)

for reader; do
  work=target/fuzz/$reader
  mkdir -p "$work/corpus" "$work/finds"
  case $reader in
    sdl) find tests examples -name '*.scn' -exec cp {} "$work/corpus" \; ;;
    mds | pmd) find tests examples -name "*.$reader" -exec cp {} "$work/corpus" \; ;;
    # The state, unpacked: the fuzzer can make nothing of deflated bytes.
    snapshot) python3 -c 'import sys, zlib; sys.stdout.buffer.write(zlib.decompress(sys.stdin.buffer.read()[24:], -15))' \
      <tests/saved/everything-1.snap >"$work/corpus/state" ;;
  esac
  find tests/fuzzed -path "*/$reader/*" -exec cp {} "$work/corpus" \;
  READER=$reader RAYON_NUM_THREADS=1 "$binary" "$work/corpus" -artifact_prefix="$work/finds/" \
    -max_total_time="$seconds" -timeout=20 -rss_limit_mb=3000 -fork=1 -ignore_crashes=1 || true
done
