#!/usr/bin/env bash
# Try the SLURM recipe on a one-node SLURM that lives in a network namespace and a temporary folder.
# Needs root, and from Debian: apt-get install slurm-wlm munge iproute2
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
# shellcheck source=deploy/trial.sh
source "$here/../trial.sh"

address=192.0.2.1
add_host node $address
name=$(hostname -s)
chmod 755 "$work"
mkdir -m 700 "$work"/{state,spool,tmp}
export SLURM_CONF=$work/slurm.conf TMPDIR=$work/tmp
cat >"$SLURM_CONF" <<CONF
ClusterName=trial
SlurmctldHost=$name($address)
SlurmUser=root
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SlurmdParameters=config_overrides
MailProg=/bin/true
JobCompType=jobcomp/filetxt
JobCompLoc=$work/jobs.log
NodeName=$name NodeAddr=$address CPUs=2 RealMemory=8000
PartitionName=main Nodes=ALL Default=YES State=UP
CONF

echo CgroupPlugin=cgroup/v1 >"$work/cgroup.conf" # Left to guess, slurmd would want systemd.

mungekey --create --keyfile "$work/munge.key"
on node munged --foreground --socket "$work/munge.socket" --key-file "$work/munge.key" \
    --pid-file "$work/munge.pid" --seed-file "$work/munge.seed" &>"$work/munge.log" &
eventually test -S "$work/munge.socket"
on node slurmctld -D &>"$work/slurmctld.log" &
on node slurmd -D &>"$work/slurmd.log" &

node_is_idle() { [ "$(on node sinfo -ho %T)" = idle ] && [ -z "$(on node squeue -h)" ]; }
# shellcheck disable=SC2120
submit() {
    on node timeout --foreground 900 distgraph "${job[@]}" --job "$here/job.toml" --out "$work/cluster" \
        --workers 2 --interface eth0 "$@"
}
eventually node_is_idle

refuses "refused the job.*partition" submit --queue nowhere
passed "a job that the queue refuses ends the run with the queue's reason"

refuses "no such module" submit --job-prologue "echo no such module >&2; exit 1"
passed "a job that dies as it starts ends the run with its log"

submit &>"$work/client.log"
! grep -q Traceback "$work/client.log" || failed "it showed a traceback"
same_as_local "$work/cluster"
eventually node_is_idle
passed "the tables of the cluster are those of one process, and no job is left"

: >"$work/jobs.log"
on node timeout --foreground 400 python "$here/outlast.py" "$work" &>"$work/outlast.log"
grep -aq JobState=COMPLETED "$work/jobs.log" || failed "no job retired by itself"
passed "workers retire before their wall time, and a new job takes over"
