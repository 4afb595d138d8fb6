"""Part of the trial: work that outlasts its first batch job must go on in a second."""

import os
import sys
import time
from pathlib import Path

from distgraph.cluster.jobqueue import batch_client
from distgraph.settings.cluster import ClusterOptions


def describe_worker(_):
    time.sleep(2)
    names = ("SLURM_JOB_ID", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS", "NUMBA_CACHE_DIR")
    return tuple(os.environ[name] for name in names)


def main():
    options = ClusterOptions(queue_system="slurm", workers=2, job_minutes=2, interface="eth0")
    with batch_client(options, Path(sys.argv[1])) as client:
        assert client.scheduler.address.startswith("tls://")
        seen = set()
        while len({job for job, *_ in seen}) < 2:
            seen.update(client.gather(client.map(describe_worker, range(4), pure=False)))
    scratch = f"{os.environ['TMPDIR']}/distgraph-{os.getuid()}"
    assert {tuple(rest) for _, *rest in seen} == {("1", "1", f"{scratch}/numba")}, seen


if __name__ == "__main__":
    main()
