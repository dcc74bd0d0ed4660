#!/usr/bin/env bash
# Builds an earlier commit and the working tree, and races their commands turn about on some scenarios. It prints the earlier
# one's time over this one's, as the median of the laps: of `odds` on one thread, and of a run's 99th-percentile tick.
#
#     benches/race.sh COMMIT SCENARIO...
#
# TRIALS and LAPS set their numbers, and FIGURES picks `odds` or `tick_p99`.
# OPTIONS go to the working tree's command alone, such as `--set blast_model=line`.
set -euo pipefail
shopt -s inherit_errexit
root=$(realpath "$(dirname "$0")/..")
commit=$(git -C "$root" rev-parse --short "$1^{commit}")
shift
target=$(realpath --canonicalize-missing "${CARGO_TARGET_DIR:-$root/target}")
earlier="$target/race/$commit"
read -ra options <<<"${OPTIONS:-}"

build() { cargo build --quiet --locked --release --manifest-path "$1/Cargo.toml" --target-dir "$target" --bin brisance; }
if [[ ! -x $earlier/brisance ]]; then
  mkdir -p "$earlier/source"
  git -C "$root" archive "$commit" | tar --extract --touch --directory "$earlier/source"
  build "$earlier/source"
  cp "$target/release/brisance" "$earlier/"
  # Cargo takes the two trees for one, and tells them apart by their times alone.
  touch "$root"/{rules,engine}/src/lib.rs "$root/tools/src/main.rs"
fi
build "$root"

# A failed expectation is no reason to stop.
quietly() { "$@" 2>/dev/null || [[ $? == 1 ]] || { echo "failed: $*" >&2 && false; }; }
nanoseconds() {
  local start
  start=$(date +%s%N)
  quietly "$@" >/dev/null
  echo $(($(date +%s%N) - start))
}
odds() { nanoseconds "$1" odds "$scenario" --threads 1 --trials "${TRIALS:-200}" "${@:2}"; }
tick_p99() { quietly "$1" run "$scenario" --timing --json "${@:2}" | grep --only-matching --perl-regexp '"p99_ms": *\K[0-9.e-]+'; }

for scenario; do
  for figure in ${FIGURES:-odds tick_p99}; do
    median=$(for _ in $(seq "${LAPS:-3}"); do
      before=$($figure "$earlier/brisance")
      after=$($figure "$target/release/brisance" "${options[@]}")
      echo "$before $after"
    done | awk '{ print $1 / $2 }' | sort --general-numeric-sort | awk '{ laps[NR] = $1 } END { print laps[int((NR + 1) / 2)] }')
    printf '%s %s %.2f\n' "$(basename "$scenario" .scn)" "$figure" "$median"
  done
done
