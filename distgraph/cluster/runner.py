"""Running Dask graphs, in this process or on a cluster."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, Protocol

import dask
from dask import threaded
from dask.local import get_sync
from dask.system import CPU_COUNT

from distgraph.cluster.progress import Update
from distgraph.settings.cluster import ClusterOptions

#: A large job repays worker processes. Peptides take so little in kernels that threads only queue.
type Load = Literal["peptides", "small", "large"]


class Runner(Protocol):
    #: Whether tasks run in other processes, whose death the job survives.
    remote: bool

    def run(
        self, collections: tuple[Any, ...], keep: bool, update: Update, deaths: Callable[[], int]
    ) -> tuple[Any, ...]:
        """Compute collections or, with `keep`, persist them.

        A task that has killed too many workers is tried again for as long as `deaths` grows, since
        a guard is then closing in on the input to blame.
        """


class InProcess:
    """Kernels release the GIL, so threads use the cores without the cost of starting workers."""

    remote = False

    def __init__(self, threads: int) -> None:
        self.threads = threads

    def run(
        self, collections: tuple[Any, ...], keep: bool, update: Update, deaths: Callable[[], int]
    ) -> tuple[Any, ...]:
        def finished(key: Any, result: Any, graph: Any, state: dict[str, Any], worker: Any) -> None:
            done = len(state["finished"])
            update(done, done + sum(len(state[part]) for part in ("ready", "waiting", "running")))

        return (dask.persist if keep else dask.compute)(
            *collections,
            # Given by name, a scheduler would make Dask import distributed, which is slow.
            scheduler=threaded.get if self.threads > 1 else get_sync,
            num_workers=self.threads,
            callbacks=[(None, None, None, finished, None)],
        )


@contextmanager
def open_runner(
    options: ClusterOptions, load: Load, shared: Path, inputs: list[str]
) -> Iterator[Runner]:
    """Choose where a job runs. Every worker must be able to write in `shared` and see `inputs`."""
    named = options.scheduler or options.queue_system
    current = None if named or options.workers else _current_client()
    workers = options.workers or (CPU_COUNT if load == "large" else 1)
    if not named and current is None and workers == 1:
        yield InProcess(1 if options.workers or load == "peptides" else CPU_COUNT)
        return

    from distgraph.cluster import clients
    from distgraph.cluster.checks import check_workers
    from distgraph.cluster.remote import OnCluster

    with clients.connect(options, current, workers, shared) as client:
        check_workers(client, shared, inputs)
        yield OnCluster(client)


def _current_client() -> Any:
    # Nobody has a client without having imported distributed, which is slow to import.
    if "distributed" in sys.modules:
        try:
            return sys.modules["distributed"].Client.current()
        except ValueError:
            pass
    return None
