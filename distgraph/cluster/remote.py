"""Running graphs through a Dask client, with progress and retries."""

from collections.abc import Callable
from typing import Any

from distributed import Client, Future, KilledWorker, futures_of, wait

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
            self.client.retry(failed)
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


def _count_tasks(keys: list[Any], dask_scheduler: Any) -> tuple[int, int]:
    """How many of the tasks behind `keys` are done, and how many there are."""
    pending = [dask_scheduler.tasks[key] for key in keys if key in dask_scheduler.tasks]
    tasks = set(pending)
    while pending:
        unseen = pending.pop().dependencies - tasks
        tasks |= unseen
        pending += unseen
    return sum(task.state in ("memory", "released") for task in tasks), len(tasks)
