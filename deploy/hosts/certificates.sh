#!/usr/bin/env bash
# Make the TLS files of one cluster: certificates.sh FOLDER
# Whoever can read cluster.key can run code on every worker.
set -euo pipefail
umask 077
mkdir -p "${1:?give a folder for the files}"
cd "$1"

# One self-signed certificate is both the authority and the identity of every member.
# Dask checks the signature and not the host name, so it serves any number of hosts.
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 365 \
    -subj /CN=distgraph -keyout cluster.key -out cluster.pem
