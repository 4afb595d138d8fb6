"""Faults, with real client and worker processes."""

import os
import resource
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress

import psutil
import pytest

from tests.commands import command_line, distgraph, rows, tables
from tests.shared_data import ROOT

SABOTAGED = os.environ | {
    "DASK_DISTRIBUTED__WORKER__PRELOAD": "['tests.cluster.sabotage']",
    "PYTHONPATH": str(ROOT),
}
GRAPHLETS = ("graphlets", "--sizes", "4-5")


@pytest.fixture(scope="module")
def inputs(examples, tmp_path_factory):
    """Four copies of the examples, which make two shards."""
    folder = tmp_path_factory.mktemp("inputs")
    for copy in "abcd":
        for path in examples.iterdir():
            shutil.copy(path, folder / f"{copy}{path.name}")
    return folder


@pytest.fixture(scope="module")
def undisturbed(inputs, tmp_path_factory):
    out = tmp_path_factory.mktemp("undisturbed")
    distgraph(*GRAPHLETS, inputs, "--out", out, "--workers", 1)
    return tables(out)


def once_in_last_shard(action, marker):
    return SABOTAGED | {
        "SABOTAGE": action,
        "SABOTAGE_ONCE_AT": "d3p7m",
        "SABOTAGE_MARKER": str(marker),
    }


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def started(*arguments, env=None):
    with subprocess.Popen(
        command_line(*arguments), env=env, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def shard_files(out):
    return {path: path.stat().st_mtime_ns for path in out.glob("store/shards/*/[!.]*.parquet")}


def test_a_killed_worker_changes_no_table(inputs, undisturbed, tmp_path):
    env = once_in_last_shard("kill", tmp_path / "killed")
    distgraph(*GRAPHLETS, inputs, "--out", tmp_path / "out", "--workers", 2, env=env)
    assert (tmp_path / "killed").exists()
    assert tables(tmp_path / "out") == undisturbed


def test_inputs_that_crash_or_hang_fail_alone(examples, tmp_path):
    folder = shutil.copytree(examples, tmp_path / "in")
    for name in ("segfault", "endless"):
        shutil.copy(examples / "1cih.pdb.gz", folder / f"{name}.pdb.gz")
    options = "--out", tmp_path / "out", "--workers", 2, "--timeout", 4
    distgraph("prepare", folder, *options, env=SABOTAGED)
    structures = rows(tmp_path / "out" / "structures.tsv")
    failed = {row["id"]: row["note"] for row in structures if row["status"] != "ok"}
    assert len(structures) == 38
    assert set(failed) == {"segfault", "endless"}
    assert all("crashed its worker" in note for note in failed.values())


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT], ids=["killed", "interrupted"])
def test_a_client_stopped_while_reading_resumes(stop, inputs, undisturbed, tmp_path):
    out, marker = tmp_path / "out", tmp_path / "stalled"
    call = *GRAPHLETS, inputs, "--out", out
    with started(*call, "--workers", 2, env=once_in_last_shard("stall", marker)) as client:
        wait_for(lambda: marker.exists() and list(out.glob("store/receipts/[!.]*")))
        family = [psutil.Process(client.pid), *psutil.Process(client.pid).children(recursive=True)]
        sockets = [each for process in family for each in process.net_connections()]
        assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
        assert "another run is writing" in distgraph(*call, status=1)
        os.killpg(client.pid, stop)
        said = client.communicate(timeout=120)[1]
    if stop == signal.SIGINT:
        assert client.returncode == 130
        assert "resumes" in said
        assert "Traceback" not in said
    finished = shard_files(out)
    assert len(finished) == 1
    assert not list(out.glob("*.tsv"))

    distgraph(*call, "--workers", 1)
    assert finished.items() < shard_files(out).items()
    assert tables(out) == undisturbed


@pytest.mark.parametrize("stage", ["Reading", "Computing", "Counting"])
def test_a_client_killed_after_any_stage_resumes(stage, inputs, undisturbed, tmp_path):
    call = *GRAPHLETS, inputs, "--out", tmp_path, "--workers", 1
    with started(*call) as client:
        assert any(line.startswith(stage) for line in client.stderr)
        client.kill()
    finished = shard_files(tmp_path)
    distgraph(*call)
    assert finished
    assert finished.items() <= shard_files(tmp_path).items()
    assert tables(tmp_path) == undisturbed


def test_a_full_disk_loses_nothing(examples, inputs, tmp_path):
    distgraph("prepare", examples, "--out", tmp_path)
    before = tables(tmp_path), shard_files(tmp_path)

    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    said = distgraph("prepare", inputs, "--out", tmp_path, status=1, preexec_fn=no_room)
    assert str(tmp_path) in said
    assert "File too large" in said
    assert (tables(tmp_path), shard_files(tmp_path)) == before


def test_an_output_folder_that_cannot_be_made(examples, tmp_path):
    (tmp_path / "file").write_text("mine")
    said = distgraph("prepare", examples, "--out", tmp_path / "file" / "out", status=1)
    assert f"{tmp_path / 'file' / 'out'}: Not a directory" in said
    assert (tmp_path / "file").read_text() == "mine"
