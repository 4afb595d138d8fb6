"""One pipeline, wherever it runs."""

import gzip
import os
import random
import subprocess
import sys

import pytest
from distributed import Client, LocalCluster

import distgraph
from distgraph.pipeline.core import ingest
from tests.commands import distgraph as command
from tests.commands import tables


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
    ) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def expected(examples, example_labels):
    results = distgraph.run(examples, labels=example_labels, workers=1)
    return tables(results.out)


@pytest.mark.parametrize("where", ["threads", "scheduler"])
def test_tables_ignore_workers_batches_and_order(
    where, cluster, expected, examples, example_labels, monkeypatch
):
    monkeypatch.setattr(ingest, "SHARD_STRUCTURES", 5 if where == "threads" else 11)
    paths = sorted(examples.iterdir())
    random.Random(0).shuffle(paths)
    scheduler = cluster.scheduler_address if where == "scheduler" else None
    results = distgraph.run(paths, labels=example_labels, scheduler=scheduler)
    assert tables(results.out) == expected


def test_the_current_client_is_used_and_left_open(cluster, examples):
    with Client(cluster) as client:
        executed = lambda: sum(  # noqa: E731
            client.run(lambda dask_worker: dask_worker.state.executed_count).values()
        )
        before = executed()
        distgraph.prepare(examples)
        assert executed() > before


def test_a_worker_of_another_version_is_named(cluster, examples):
    def set_version(version):
        sys.modules["distgraph"].__version__ = version

    with Client(cluster) as client:
        client.run(lambda: __import__("distgraph") and None)
        client.run(set_version, "0.0.0")
        try:
            with pytest.raises(distgraph.DistgraphError, match=r"but 0\.0\.0 on 2 worker"):
                distgraph.prepare(examples)
        finally:
            client.run(set_version, distgraph.__version__)


def test_a_script_without_a_main_guard_can_start_workers(examples, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import distgraph\n"
        f"print(len(distgraph.prepare({str(examples)!r}, workers=2).structures))\n"
    )
    assert subprocess.check_output([sys.executable, script], text=True, timeout=300) == "36\n"


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_inputs_that_workers_cannot_see_are_named(cluster, examples):
    # This path leads to the examples in one process only.
    with (examples / "1cih.pdb.gz").open("rb") as file:
        private = f"/proc/self/fd/{os.dup2(file.fileno(), 900)}"
    with pytest.raises(distgraph.DistgraphError, match=f"shared storage, but {private} is missing"):
        distgraph.prepare(private, scheduler=cluster.scheduler_address)
    os.close(900)


def test_compiling_on_workers_is_announced_once(examples, tmp_path):
    fresh = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "kernels")}
    arguments = "find", "G-K", examples, "--workers", 2, "--out"
    said = [command(*arguments, tmp_path / out, env=fresh) for out in ("first", "second")]
    assert [text.count("Compiling kernels") for text in said] == [1, 0]


def test_a_stage_with_no_tasks(cluster, examples, tmp_path):
    """A peptide has no graphlets to test."""
    text = gzip.decompress(min(examples.iterdir()).read_bytes()).decode()
    atoms = [line for line in text.splitlines() if line.startswith("ATOM")]
    (tmp_path / "peptide.pdb").write_text("\n".join(atoms[:60]))
    results = distgraph.mine_graphlets(tmp_path, scheduler=cluster.scheduler_address)
    assert results.graphlets.empty
    assert results.structures.status.tolist() == ["ok"]
