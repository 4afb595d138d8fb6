"""Batch jobs, through a stand-in for PBS's commands that runs each script on this machine."""

import os
import time
from pathlib import Path

import dask
import pytest

from distgraph.cluster import keeper
from distgraph.cluster.jobqueue import batch_client
from distgraph.errors import DistgraphError, UsageError
from distgraph.settings.cluster import ClusterOptions

pytest.importorskip("dask_jobqueue")

QSUB = """#!/bin/bash
if [ -e "$QUEUE/closed" ]; then echo "qsub: the queue is closed" >&2; exit 1; fi
cp "$1" "$QUEUE/script.$$"
logs=$(sed -n 's/^#PBS -o //p' "$1")
PBS_JOBID=$$.server setsid bash "$QUEUE/script.$$" &>"$logs/$$.server.OU" &
echo $! >"$QUEUE/group.$$"
echo $$.server
"""
QDEL = '#!/bin/bash\nkill -- -"$(cat "$QUEUE/group.$1")"\n'


@pytest.fixture
def queue(tmp_path, monkeypatch):
    for name, script in {"qsub": QSUB, "qdel": QDEL}.items():
        (tmp_path / name).write_text(script)
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("QUEUE", str(tmp_path))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(keeper, "_RETRY_SECONDS", 0)
    with dask.config.set({"jobqueue.pbs.interface": "lo"}):
        yield tmp_path


def pbs(folder, **options):
    return batch_client(
        ClusterOptions(queue_system="pbs", workers=2, interface="lo", **options), folder
    )


def retire_all(client):
    client.wait_for_workers(2, timeout=120)
    client.retire_workers(list(client.nthreads()))


def test_an_ended_job_is_replaced_until_the_queue_closes(queue):
    with pytest.raises(DistgraphError, match="the queue is closed"), pbs(queue) as client:
        assert client.scheduler.address.startswith("tls://")
        cache = client.submit(os.getenv, "NUMBA_CACHE_DIR").result()
        assert Path(cache).is_relative_to(queue)
        first = client.submit(os.getenv, "PBS_JOBID", pure=False).result()
        retire_all(client)
        assert client.submit(os.getenv, "PBS_JOBID", pure=False).result(60) != first
        (queue / "closed").touch()
        retire_all(client)
        client.submit(time.sleep, 0).result(60)
    script = next(queue.glob("script.*")).read_text()
    assert "walltime=01:00:00" in script
    assert "--lifetime=3195s --lifetime-stagger=180s" in script


def test_a_job_that_dies_at_once_shows_its_log(queue):
    with (
        pytest.raises(DistgraphError, match=r"ended before .*\n.*no such module"),
        pbs(queue, job_prologue=("echo no such module; exit 1",)),
    ):
        pass


@pytest.mark.parametrize("memory", ["16", "plenty"])
def test_memory_needs_its_unit(queue, memory):
    with pytest.raises(UsageError, match="job-memory"), pbs(queue, job_memory=memory):
        pass


def test_a_path_that_the_script_would_split_is_refused(queue):
    (queue / "my results").mkdir()
    with pytest.raises(UsageError, match="no spaces"), pbs(queue / "my results"):
        pass
