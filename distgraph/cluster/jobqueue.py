"""Workers as SLURM or PBS jobs."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from distributed import Client

from distgraph.cluster.clients import LOOPBACK, ONE_THREAD
from distgraph.errors import UsageError
from distgraph.settings.cluster import ClusterOptions

_GIGABYTES_PER_CORE = 2
_DEFAULT_JOBS = 4
_NODE_SCRATCH = '"${TMPDIR:-/tmp}/distgraph-$(id -u)"'


@contextmanager
def batch_client(options: ClusterOptions, shared: Path) -> Iterator[Client]:
    try:
        from dask_jobqueue import PBSCluster, SLURMCluster
    except ImportError:
        raise UsageError("--queue-system needs distgraph's `cluster` extra") from None
    kind = SLURMCluster if options.queue_system == "slurm" else PBSCluster
    # Only the user can enter a temporary folder, so the TLS keys in it stay private.
    with (
        tempfile.TemporaryDirectory(dir=shared) as keys,
        kind(**cluster_arguments(options, shared, keys)) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        cluster.adapt(minimum=1, maximum=options.workers or _DEFAULT_JOBS * options.job_cores)
        yield client


def cluster_arguments(options: ClusterOptions, shared: Path, keys: str) -> dict[str, Any]:
    seconds = 60 * options.job_minutes
    return {
        "cores": options.job_cores,
        "processes": options.job_cores,
        "memory": options.job_memory or f"{_GIGABYTES_PER_CORE * options.job_cores}GB",
        "walltime": f"{options.job_minutes // 60:02}:{options.job_minutes % 60:02}:00",
        "queue": options.queue,
        "account": options.account,
        "security": True,
        "shared_temp_directory": keys,
        "local_directory": _NODE_SCRATCH,
        "log_directory": str(shared),
        "job_extra_directives": list(options.job_directives),
        "job_script_prologue": [
            *options.job_prologue,
            *(f"export {name}={value}" for name, value in ONE_THREAD.items()),
            f"export NUMBA_CACHE_DIR={_NODE_SCRATCH}/numba",
        ],
        # Workers hand over their results and retire before the queue would kill them.
        "worker_extra_args": [
            f"--lifetime={int(0.85 * seconds)}s",
            f"--lifetime-stagger={int(0.05 * seconds)}s",
        ],
        "scheduler_options": {
            "interface": options.interface,
            "dashboard": False,
            "dashboard_address": LOOPBACK,
        },
    }
