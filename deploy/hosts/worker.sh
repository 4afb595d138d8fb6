#!/usr/bin/env bash
# Start a worker for each core: worker.sh TLS_FOLDER ADDRESS_OF_SCHEDULER [dask worker options]
set -euo pipefail
tls=${1:?give the folder that certificates.sh filled}
scheduler=${2:?give the address of the scheduler}
cores=$(nproc)

# Compiled kernels are loaded from here, so it must not be a folder that someone else made.
scratch="${TMPDIR:-/tmp}/distgraph-$(id -u)"
(umask 077 && mkdir -p "$scratch") && [ -O "$scratch" ] || scratch=$(mktemp -d)
export NUMBA_CACHE_DIR=${NUMBA_CACHE_DIR:-$scratch/numba}
export OMP_NUM_THREADS=1 MKL_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 NUMBA_NUM_THREADS=1

exec dask worker "tls://$scheduler:8786" --nworkers "$cores" --nthreads 1 \
    --tls-ca-file "$tls/cluster.pem" --tls-cert "$tls/cluster.pem" --tls-key "$tls/cluster.key" \
    --preload distgraph.cluster.tls --preload-nanny distgraph.cluster.tls \
    --local-directory "$scratch" --no-dashboard --dashboard-address 127.0.0.1:0 "${@:3}"
