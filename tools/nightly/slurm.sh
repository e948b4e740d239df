#!/usr/bin/env bash
# A nightly build on Slurm: a job array fills the shared cache, then one job assembles the packs.
#
# usage: slurm.sh PROJECT CACHE SHARDS [EXPORT OPTIONS...]
#
# Every node must see PROJECT and have blkbuild on its PATH (or set BLKBUILD). Each job takes a whole node, or with
# BLKBUILD_CPUS=N that many CPUs of one. Slurm's own SBATCH_* variables choose the partition, time and memory.
# This waits for the end, and exits with the assembly's code.
set -euo pipefail

if (($# < 3)) || [[ ! $3 =~ ^[1-9][0-9]*$ ]]; then
  sed -n '2,8s/^# \?//p' "$0" >&2
  exit 2
fi
project=$(realpath "$1") cache=$2 shards=$3
shift 3
export=("${BLKBUILD:-blkbuild}" export --project "$project" --cache "$cache" "$@")

# Left to itself, Slurm gives a job one CPU.
resources=(--nodes 1 --ntasks 1)
if [[ -n ${BLKBUILD_CPUS:-} ]]; then
  resources+=(--cpus-per-task "$BLKBUILD_CPUS")
else
  resources+=(--exclusive)
fi

# The command travels as the script's arguments, so no shell ever parses a path or an option.
array=$(sbatch --parsable "${resources[@]}" --job-name blkbuild-shard --array "1-$shards" \
  --output 'blkbuild-shard-%A-%a.log' \
  <(printf '%s\n' '#!/bin/sh' "exec \"\$@\" --shard \"\$SLURM_ARRAY_TASK_ID/$shards\"") "${export[@]}")

# `afterany`: whatever a lost shard left undone, the assembly builds itself.
sbatch --wait "${resources[@]}" --job-name blkbuild-assemble --dependency "afterany:${array%%;*}" \
  --output 'blkbuild-assemble-%j.log' \
  <(printf '%s\n' '#!/bin/sh' 'exec "$@"') "${export[@]}" --report blkbuild-report.html
