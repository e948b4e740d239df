#!/usr/bin/env bash
# Starts a one-node Slurm on the loopback address, and builds the example with slurm.sh.
# usage: test-slurm.sh BLKBUILD      As root, with Debian's slurm-wlm and munge installed.
set -euo pipefail
# shellcheck source=tools/nightly/common.sh
source "$(dirname "$0")/common.sh"
submit=$(realpath "$(dirname "$0")/slurm.sh")

mkdir "$scratch/state" "$scratch/spool"
mungekey --create --keyfile "$scratch/munge.key"
export SLURM_CONF=$scratch/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=$(free_port)
SlurmdPort=$(free_port)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$scratch/munge.socket
SlurmUser=root
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=node Default=YES State=UP
END
echo 'CgroupPlugin=cgroup/v1' >"$scratch/cgroup.conf"

trap 'jobs -p | xargs -r kill 2>/dev/null; wait; rm -rf "$scratch"' EXIT
munged --foreground --force --socket "$scratch/munge.socket" --key-file "$scratch/munge.key" \
  --pid-file "$scratch/munge.pid" --seed-file "$scratch/munge.seed" 2>"$scratch/munge.log" &
sleep 1
slurmctld -D >"$scratch/slurmctld.log" 2>&1 &
slurmd -D -N node >"$scratch/slurmd.log" 2>&1 &
for _ in {1..30}; do
  [[ $(sinfo --noheader --format %t 2>/dev/null) == idle ]] && break
  sleep 1
done
[[ $(sinfo --noheader --format %t) == idle ]] || fail "Slurm did not start: $(tail "$scratch"/slurm*.log)"

checkout "a game"
cd "$scratch"
# shellcheck disable=SC2016
printf '%s\n' '#!/bin/sh' 'echo "CPUs: $SLURM_CPUS_ON_NODE"' 'exec "$REAL_BLKBUILD" "$@"' >counting
chmod +x counting
export BLKBUILD=$scratch/counting REAL_BLKBUILD=$blkbuild
"$submit" "a game" "$scratch/cache" 3 --platform PC
[[ $(cat blkbuild-*.log | grep -cx 'CPUs: 4') == 4 ]] || fail "each job should have had the whole node"
grep -h assets: blkbuild-shard-*.log blkbuild-assemble-*.log
[[ $(grep -l ' built' blkbuild-shard-*.log | wc -l) == 3 ]] || fail "each shard should have built something"
grep -Eq 'assets: [0-9]+ from the cache$' blkbuild-assemble-*.log || fail "the assembly should have built nothing"
expect_plain_output "a game"

rm blkbuild-*.log
BLKBUILD_CPUS=2 "$submit" "a game" "$scratch/cache" 1 --platform PC
[[ $(cat blkbuild-*.log | grep -cx 'CPUs: 2') == 2 ]] || fail "each job should have had two CPUs"
echo "Slurm: passed"
