"""Keeping a pool of batch jobs alive, or saying why that cannot be done.

Dask's own adaptive scaling never replaces an ended job of several workers, and waits for ever on
one that was refused or died as it started.
"""

import contextlib
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from distributed import Adaptive, SchedulerPlugin
from distributed.core import Status

#: A job is hard to get back, so it is given up only after this many idle seconds.
_IDLE_SECONDS = 60
#: A job whose workers have all been gone this long has lost its node. A restart is quicker.
_LOST_SECONDS = 60
_RETRY_SECONDS = 30
_FAILURES_TO_GIVE_UP = 3
_LOG_LINES = 8


def end_marker(folder: Path) -> str:
    """The line by which a job's script says that it has ended, so that no queue is polled."""
    return f"trap 'id=${{PBS_JOBID:-$SLURM_JOB_ID}}; : > {folder}/ended-${{id%%.*}}' EXIT"


def remembering_refusals(kind: Any) -> Any:
    class Job(kind):
        refusal = ""

        async def start(self) -> None:
            try:
                await super().start()
            except (RuntimeError, ValueError, OSError) as error:
                self.refusal = str(error).rpartition("stderr:")[2].strip()
                self.status = Status.running

        async def close(self) -> None:
            await super().close()
            self.status = Status.closed  # Dask checks this of every job that is still remembered.

    return Job


class JobKeeper(Adaptive, SchedulerPlugin):
    """It lives beside the scheduler, which tells it of each worker that joins."""

    def __init__(
        self, cluster: Any, folder: Path, give_up: Callable[[], object], **limits: Any
    ) -> None:
        # In a job of several workers, each is named after the job with a dash and a number.
        several = "group" in cluster.new_spec
        super().__init__(
            cluster,
            interval=1,
            wait_count=_IDLE_SECONDS,
            worker_key=_job_of if several else None,  # Workers of one job can only leave together.
            **limits,
        )
        #: Why no worker can be had. It is set just before `give_up` is called.
        self.fault = ""
        self._folder = folder
        self._give_up = give_up
        self._job_of = _job_of if several else lambda worker: worker.name
        # By job and not by name, since a new job may be given the name of one that has ended.
        self._last_seen: dict[Any, float] = {}
        self._failed_at: dict[Any, float] = {}
        cluster.scheduler.add_plugin(self, name="job-keeper")

    def add_worker(self, scheduler: Any, worker: str) -> None:
        cluster: Any = self.cluster
        job = cluster.workers.get(self._job_of(scheduler.workers[worker]))
        self._last_seen[job] = time.monotonic()
        self._failed_at.clear()

    async def recommendations(self, target: int) -> dict[str, Any]:
        cluster: Any = self.cluster
        running = set(map(self._job_of, cluster.scheduler.workers.values()))
        now, cause = time.monotonic(), ""
        over = []
        for name, job in list(cluster.workers.items()):
            ended = (self._folder / f"ended-{job.job_id}").exists()
            if name in running:
                self._last_seen[job] = now
            elif job in self._last_seen:
                over += [name] if ended or now - self._last_seen[job] > _LOST_SECONDS else []
            elif ended or job.refusal:
                cause = self._explain(job)
                if now - self._failed_at.setdefault(job, now) > _RETRY_SECONDS:
                    over.append(name)
        tries = _FAILURES_TO_GIVE_UP if self._last_seen else 1
        if (
            cause
            and len(self._failed_at) >= tries
            and self._failed_at.keys() >= set(cluster.workers.values())
        ):
            self.fault = cause
            self.stop(reason=cause)
            threading.Thread(target=self._give_up).start()  # It blocks, and needs this event loop.
            return {"status": "same"}
        if over:
            await cluster.scale_down(over)
        return await super().recommendations(target)

    def _explain(self, job: Any) -> str:
        if job.refusal:
            return f"the queue refused the job: {job.refusal}"
        lines = []
        for log in sorted(self._folder.glob("*")):
            if job.job_id in log.name.replace("-", ".").split("."):
                with contextlib.suppress(OSError):
                    lines += log.read_text(errors="replace").splitlines()
        ending = "".join(f"\n  {line}" for line in lines[-_LOG_LINES:])
        said = ending and f"; it said:{ending}"
        return f"job {job.job_id} ended before any of its workers joined{said}"


def _job_of(worker: Any) -> str:
    return worker.name.rpartition("-")[0]
