"""Starting or joining a cluster."""

import logging
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

import dask
from distributed import Client, LocalCluster, Security

from distgraph import jit
from distgraph.errors import DistgraphError, UsageError
from distgraph.settings.cluster import ClusterOptions

#: Workers fill the cores already, so no library may start threads of its own.
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "MKL", "OPENBLAS", "NUMBA")}
#: Dask serves HTTP even with the dashboard off, on every interface unless it is told otherwise.
LOOPBACK = "127.0.0.1:0"
_PRELOAD = "distgraph.cluster.local_worker"


def connect(
    options: ClusterOptions, current: Client | None, workers: int, shared: Path
) -> AbstractContextManager[Client]:
    """The client that the options ask for. `current` is left open afterwards."""
    if options.scheduler:
        return _join(options)
    if options.queue_system:
        from distgraph.cluster.jobqueue import batch_client

        return batch_client(options, shared)
    return nullcontext(current) if current else local_client(workers)


def _join(options: ClusterOptions) -> Client:
    files = options.tls_ca_file, options.tls_cert, options.tls_key
    for path in files:
        if path and not path.is_file():
            raise UsageError(f"the TLS file {path} does not exist")
    authority, certificate, key = (path and str(path) for path in files)
    security = authority and Security(
        tls_ca_file=authority,
        tls_client_cert=certificate,
        tls_client_key=key,
        require_encryption=True,
    )
    try:
        return Client(options.scheduler, security=security, timeout=15)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise DistgraphError(f"cannot join the scheduler {options.scheduler}: {error}") from None


@contextmanager
def local_client(workers: int) -> Iterator[Client]:
    config = {
        "distributed.worker.profile.enabled": False,
        # At Dask's rates, watching an idle cluster takes a tenth of a core from the workers.
        "distributed.admin.tick.interval": "500ms",
        "distributed.admin.system-monitor.interval": "5s",
        "distributed.worker.memory.monitor-interval": "250ms",
        "distributed.worker.preload": [*dask.config.get("distributed.worker.preload"), _PRELOAD],
        "distributed.admin.large-graph-warning-threshold": "1GB",
        # In place of Dask's own, which has glibc return every freed array to the system.
        "distributed.nanny.pre-spawn-environ": ONE_THREAD | {"PYTHONHASHSEED": "0"},
    }
    with (
        dask.config.set(config),
        _main_module_hidden(),
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=LOOPBACK,
            worker_dashboard_address=LOOPBACK,
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster) as client,
    ):
        client.forward_logging(jit.log.name)
        yield client


@contextmanager
def _main_module_hidden() -> Iterator[None]:
    """Keep new workers from importing the user's script, which would start the job again."""
    namespace = vars(sys.modules["__main__"])
    origin = {name: value for name, value in namespace.items() if name in ("__spec__", "__file__")}
    namespace.update(dict.fromkeys(origin))
    try:
        yield
    finally:
        namespace.update(origin)
