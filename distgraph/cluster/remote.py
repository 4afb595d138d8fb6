"""Running graphs through a Dask client, with progress and retries."""

from collections.abc import Callable
from typing import Any

from distributed import Client, Future, KilledWorker, futures_of, wait

import distgraph.cluster.tls  # noqa: F401  The scheduler gets it too, as it runs our functions.
from distgraph.cluster.progress import Update
from distgraph.errors import DistgraphError

_SECONDS_BETWEEN_UPDATES = 0.5


class OnCluster:
    remote = True

    def __init__(self, client: Client) -> None:
        self.client = client

    def run(
        self, collections: tuple[Any, ...], keep: bool, update: Update, deaths: Callable[[], int]
    ) -> tuple[Any, ...]:
        if not collections:  # A client refuses to persist nothing.
            return ()
        # Each partition is a future of its own, so that only the lost ones are tried again.
        results = self.client.persist(list(collections))
        futures = futures_of(results)
        explained = deaths()
        while failed := self._wait(futures, update):
            error = failed[0].exception()
            if not isinstance(error, KilledWorker):
                failed[0].result()
            if explained == (explained := deaths()):
                raise DistgraphError(
                    f"workers keep dying in the task {error.task}, most likely for want of memory. "
                    "Use fewer workers, or give each more; finished shards are kept."
                )
            # `retry` fails unless the client has a future for every task on the way to the error.
            erred = self.client.run_on_scheduler(_erred_keys, [future.key for future in failed])
            self.client.retry([Future(key, self.client) for key in erred])
        return tuple(results if keep else self.client.compute(results, sync=True))

    def _wait(self, futures: list[Future], update: Update) -> list[Future]:
        """Wait until all have ended, and return those that failed."""
        keys = [future.key for future in futures]
        while True:
            try:
                wait(futures, timeout=_SECONDS_BETWEEN_UPDATES)
                return [future for future in futures if future.status == "error"]
            except TimeoutError:
                update(*self.client.run_on_scheduler(_count_tasks, keys))


def _tasks_behind(keys: list[Any], scheduler: Any) -> set[Any]:
    pending = [scheduler.tasks[key] for key in keys if key in scheduler.tasks]
    tasks = set(pending)
    while pending:
        unseen = pending.pop().dependencies - tasks
        tasks |= unseen
        pending += unseen
    return tasks


def _count_tasks(keys: list[Any], dask_scheduler: Any) -> tuple[int, int]:
    """How many of the tasks behind `keys` are done, and how many there are."""
    tasks = _tasks_behind(keys, dask_scheduler)
    return sum(task.state in ("memory", "released") for task in tasks), len(tasks)


def _erred_keys(keys: list[Any], dask_scheduler: Any) -> list[Any]:
    return [task.key for task in _tasks_behind(keys, dask_scheduler) if task.state == "erred"]
