"""Workers as SLURM or PBS jobs, through dask-jobqueue."""

import logging
import math
import re
import shutil
import tempfile
import time
from asyncio import CancelledError
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dask.utils import parse_bytes
from distributed import Client, Security

from distgraph.cluster import tls
from distgraph.cluster.clients import LOOPBACK, ONE_THREAD
from distgraph.cluster.keeper import JobKeeper, end_marker, remembering_refusals
from distgraph.errors import DistgraphError, UsageError
from distgraph.settings.cluster import ClusterOptions

log = logging.getLogger("distgraph")

_GIGABYTES_PER_CORE = 2
_DEFAULT_JOBS = 4
#: The share of its wall time after which a worker retires, and by how much that varies.
_LIFETIME, _STAGGER = 0.9, 0.05
#: Taken off that, since a worker's clock starts only after the prologue and its imports.
_START_SECONDS = 45
#: Compiled kernels are loaded from here, so it must not be a folder that someone else made.
_NODE_SCRATCH = (
    'scratch="${TMPDIR:-/tmp}/distgraph-$(id -u)"',
    'mkdir -p -m 700 "$scratch" && [ -O "$scratch" ] || scratch=$(mktemp -d)',
    'export NUMBA_CACHE_DIR="$scratch/numba"',
)


@contextmanager
def batch_client(options: ClusterOptions, shared: Path) -> Iterator[Client]:
    """Submit more jobs as work piles up, and cancel all that are left at the end."""
    # Only the user can enter a temporary folder, so the TLS keys in it stay private.
    with (
        tempfile.TemporaryDirectory(dir=shared, ignore_cleanup_errors=True) as folder,
        _start_cluster(options, Path(folder)) as cluster,
        Client(cluster) as client,
    ):
        cores = _job_cores(options)
        keeper = cluster.adapt(
            Adaptive=JobKeeper,
            minimum_jobs=1,
            maximum_jobs=options.workers // cores if options.workers else _DEFAULT_JOBS,
            folder=Path(folder),
            give_up=client.close,
        )
        try:
            log.warning("Waiting for the queue to start the first job")
            while not client.nthreads():  # Unlike wait_for_workers, this ends if the client closes.
                time.sleep(0.5)
            yield client
        except Exception, CancelledError:
            if keeper.fault:
                raise DistgraphError(keeper.fault) from None
            raise


def _start_cluster(options: ClusterOptions, folder: Path) -> Any:
    try:
        import cryptography  # noqa: F401
        from dask_jobqueue import PBSCluster, SLURMCluster
    except ImportError:
        raise UsageError("--queue-system needs distgraph's `cluster` extra") from None
    kind = SLURMCluster if options.queue_system == "slurm" else PBSCluster
    if not shutil.which(kind.job_cls.submit_command):
        raise UsageError(
            f"no {kind.job_cls.submit_command} here; run this where jobs are submitted"
        )
    arguments = _cluster_arguments(options, folder)
    try:
        return kind(job_cls=remembering_refusals(kind.job_cls), **arguments)
    except RuntimeError as error:
        raise DistgraphError(f"cannot start a scheduler: {error}") from None


def _job_cores(options: ClusterOptions) -> int:
    return int(min(options.job_cores, options.workers or math.inf))


def _cluster_arguments(options: ClusterOptions, folder: Path) -> dict[str, Any]:
    """For dask-jobqueue. `folder` takes keys, logs and end marks, and every node must reach it."""
    if re.search(r"[^\w/.,:+=@-]", str(folder)):  # dask-jobqueue quotes nothing in its scripts.
        raise UsageError(
            "with --queue-system, the path of --out can hold no spaces or shell symbols"
        )
    cores, seconds = _job_cores(options), 60 * options.job_minutes
    memory = options.job_memory or f"{_GIGABYTES_PER_CORE * cores}GB"
    _check_memory(memory, cores)
    return {
        "job_name": "distgraph",
        "cores": cores,
        "processes": cores,
        "memory": memory,
        "walltime": f"{options.job_minutes // 60:02}:{options.job_minutes % 60:02}:00",
        "queue": options.queue,
        "account": options.account,
        "security": _write_keys(folder),
        "local_directory": '"$scratch"',
        "log_directory": str(folder),
        "silence_logs": logging.CRITICAL,
        "job_extra_directives": list(options.job_directives),
        "job_script_prologue": [
            end_marker(folder),
            *options.job_prologue,
            *_NODE_SCRATCH,
            *(f"export {name}={value}" for name, value in ONE_THREAD.items()),
        ],
        "worker_extra_args": [
            f"--lifetime={int(_LIFETIME * seconds) - _START_SECONDS}s",
            f"--lifetime-stagger={int(_STAGGER * seconds)}s",
            f"--preload={tls.__name__}",
            f"--preload-nanny={tls.__name__}",
            "--no-dashboard",
            f"--dashboard-address={LOOPBACK}",
        ],
        # Not the workers' interface: a node's may have another name, and they find it by routing.
        "scheduler_options": {
            "interface": options.interface,
            "dashboard": False,
            "dashboard_address": LOOPBACK,
        },
    }


def _write_keys(folder: Path) -> Security:
    """dask-jobqueue could write them, but would fail to delete them once the folder is gone."""
    temporary = Security.temporary()
    files: dict[str, Any] = {}
    for part in ("cert", "key"):
        (folder / part).write_text(getattr(temporary, f"tls_worker_{part}"))
        roles = ("client", "scheduler", "worker")
        files |= {f"tls_{role}_{part}": str(folder / part) for role in roles}
    return Security(require_encryption=True, tls_ca_file=str(folder / "cert"), **files)


def _check_memory(memory: str, cores: int) -> None:
    """To Dask a bare `16` is 16 bytes, and workers with so little would restart for ever."""
    try:
        enough = parse_bytes(memory) >= cores * parse_bytes("500MB")
    except ValueError:
        enough = False
    if not enough:
        raise UsageError(f"job-memory: give at least 500MB a core with its unit, not {memory!r}")
