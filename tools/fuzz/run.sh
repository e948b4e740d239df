#!/usr/bin/env bash
# Fuzzes the parsers for a time, and prints the counts and finds of each. Inputs that fail are saved in target/fuzz/.
# usage: run.sh [-t SECONDS] [-j TARGETS_AT_ONCE] [-r RANDOM_SEED] [-s SEED_FOLDER]... [TARGET...]
set -euo pipefail
export BLKBUILD_FUZZ_SECONDS=600 BLKBUILD_FUZZ_SEED=1 BLKBUILD_FUZZ_SEEDS=
jobs=$(getconf _NPROCESSORS_ONLN)
while getopts t:j:r:s: option; do
  case $option in
    t) BLKBUILD_FUZZ_SECONDS=$OPTARG ;;
    j) jobs=$OPTARG ;;
    r) BLKBUILD_FUZZ_SEED=$OPTARG ;;
    s) BLKBUILD_FUZZ_SEEDS+=$(realpath -e "$OPTARG"): ;;
    *) exit 2 ;;
  esac
done
shift $((OPTIND - 1))
cd "$(dirname "$0")/../.."

# Unlike a release build, this keeps the overflow checks.
built=$(CARGO_PROFILE_DEV_OPT_LEVEL=2 "${CARGO:-cargo}" test --lib --no-run --message-format json-render-diagnostics |
  sed -n 's/.*"executable":"\([^"]*\)".*/\1/p')
# A copy, so that a later build does not change a run that is under way.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$built" "$scratch/fuzz"

flags=(--exact --ignored --nocapture --quiet)
targets=${*:-$("$scratch/fuzz" fuzz::list "${flags[@]}" | sed -n 's/^target: //p')}
tr ' ' '\n' <<<"$targets" |
  xargs -P "$jobs" -I {} env BLKBUILD_FUZZ_TARGET={} nice "$scratch/fuzz" fuzz::long_run "${flags[@]}" |
  grep --line-buffered -Ev '^(running 1 test|test result.*|\.|)$'
