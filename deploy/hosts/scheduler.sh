#!/usr/bin/env bash
# Start the scheduler: scheduler.sh TLS_FOLDER ADDRESS_OF_THIS_HOST [dask scheduler options]
set -euo pipefail
tls=${1:?give the folder that certificates.sh filled}
host=${2:?give the address that the other hosts reach this one by}

# Dask serves plain HTTP even with the dashboard off, so that is kept to this host.
exec dask scheduler --protocol tls --host "$host" --port 8786 \
    --tls-ca-file "$tls/cluster.pem" --tls-cert "$tls/cluster.pem" --tls-key "$tls/cluster.key" \
    --preload distgraph.cluster.tls \
    --no-dashboard --dashboard-address 127.0.0.1:0 "${@:3}"
