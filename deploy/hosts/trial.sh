#!/usr/bin/env bash
# Try the several-hosts recipe on one Linux machine: a scheduler, two workers and a client, each in
# a network namespace of its own. Needs root, iproute2 and openssl.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
# shellcheck source=deploy/trial.sh
source "$here/../trial.sh"

head=192.0.2.1
add_host head $head
add_host node1 192.0.2.2
add_host node2 192.0.2.3
add_host desk 192.0.2.4

"$here/certificates.sh" "$work/tls" &>"$work/certificates.log"
"$here/certificates.sh" "$work/stranger" &>"$work/certificates.log"
mkdir "$work/private"

on head "$here/scheduler.sh" "$work/tls" $head &>"$work/head.log" &
for node in node1 node2; do
    # Each node has its own disk under private/, and shares the rest of the work folder.
    # shellcheck disable=SC2016
    TMPDIR=$work/private on $node sh -c 'mount -t tmpfs none "$TMPDIR" && exec "$@"' sh \
        "$here/worker.sh" "$work/tls" $head --nworkers 1 &>"$work/$node.log" &
done
eventually grep -q "Registered to" "$work/node1.log"
eventually grep -q "Registered to" "$work/node2.log"

# submit KEY_FOLDER OUT
submit() {
    on desk timeout --foreground 900 distgraph "${job[@]}" --out "$2" --scheduler tls://$head:8786 \
        --tls-ca-file "$work/tls/cluster.pem" --tls-cert "$1/cluster.pem" --tls-key "$1/cluster.key"
}

submit "$work/tls" "$work/cluster" &>"$work/client.log"
same_as_local "$work/cluster"
passed "the tables of the cluster are those of one process"

refuses "shared storage" submit "$work/tls" "$work/private/out"
passed "an output folder that the workers lack is refused"

refuses "cannot join" submit "$work/stranger" "$work/intruder"
passed "a client with another key is refused"

for host in head=$head node1=192.0.2.2 node2=192.0.2.3; do
    ports=$(on "${host%=*}" ss -Hltn4 | awk '$4 !~ /^127\./ { sub(/.*:/, "", $4); print $4 }')
    [ -n "$ports" ] || failed "$host listens nowhere"
    for port in $ports; do
        address=${host#*=}:$port
        on desk openssl s_client -connect "$address" -CAfile "$work/tls/cluster.pem" \
            -cert "$work/tls/cluster.pem" -key "$work/tls/cluster.key" -verify_return_error \
            </dev/null &>"$work/ports.log" || failed "$address is not TLS"
    done
done
passed "every port that another host can reach speaks TLS"
