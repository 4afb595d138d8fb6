"""Against a server on loopback, laid out as the publishers' are."""

import time
import tomllib
from pathlib import Path

import pytest

import distgraph
from distgraph.errors import DistgraphError, UsageError
from distgraph.io.ids import assign_ids
from distgraph.io.labels import read_labels
from tests.io.samples import PDB, read_all, tar
from tests.shared_data import ROOT

CATH = "cath/releases/all-releases/v4_4_0"
SCOPE_ARCHIVE = tar([("pdbstyle-2.08/ux/d1ux8a_.ent", PDB)], "w:gz")
SERVED = {
    "downloads/pdbstyle/pdbstyle-sel-gs-bib-40-2.08.tgz": SCOPE_ARCHIVE,
    "downloads/pdbstyle/pdbstyle-sel-gs-bib-95-2.08.tgz": SCOPE_ARCHIVE,
    "downloads/parse/dir.cla.scope.2.08-stable.txt": b"# dir.cla\n"
    b"d1ux8a_\t1ux8\tA:\ta.1.1.1\t113449\tcl=46456,cf=46457\n",
    "downloads/parse/dir.des.scope.2.08-stable.txt": b"46456\tcl\ta\t-\tAll alpha proteins\n",
    f"{CATH}/non-redundant-data-sets/cath-dataset-nonredundant-S40-v4_4_0.pdb.tgz": tar(
        [("dompdb/1oaiA00", PDB)], "w:gz"
    ),
    f"{CATH}/cath-classification-data/cath-domain-list-v4_4_0.txt": b"# CLF\n"
    b"1oaiA00     1    10     8    10     1     1     1     1     1    59 1.000\n",
    f"{CATH}/cath-classification-data/cath-names-v4_4_0.txt": b"1    1oaiA00    :Mainly Alpha\n",
}


@pytest.fixture
def publisher(server, tmp_path, monkeypatch):
    for path, data in SERVED.items():
        (server.root / path).parent.mkdir(parents=True, exist_ok=True)
        (server.root / path).write_bytes(data)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(time, "sleep", lambda seconds: None)  # Between tries.
    return server


@pytest.mark.parametrize("name", ["scope40", "scope95", "cath-s40"])
def test_each_job_finds_what_was_downloaded(publisher, name):
    distgraph.download(name, mirror=publisher.url)
    job = tomllib.loads((ROOT / "jobs" / f"{name}.toml").read_text())
    found = read_all(job["inputs"])
    assert list(found.values()) == [40]
    labels, messages = read_labels(job["labels"], [assign_ids(list(found))[0][0]], job["names"])
    assert "alpha" in labels.names[labels.levels["class"][0]].lower()
    assert not messages
    distgraph.download(name, mirror=publisher.url)
    assert len(publisher.requests) == 3


def test_broken_transfers_are_tried_again(publisher):
    def web_page(data):
        return b"<html>".ljust(len(data))

    def wrong_sum(data):
        return data[:-8] + bytes(8)

    publisher.faults += reversed([web_page, bytes, bytes, lambda data: data[:100], wrong_sum])
    results = distgraph.download("scope40", mirror=publisher.url)
    assert Path(results.details["structures"]).read_bytes() == SCOPE_ARCHIVE
    assert Path(results.details["names"]).read_bytes().startswith(b"46456")
    assert len(publisher.requests) == 6


def test_a_failure_names_the_address_and_leaves_no_partial_file(publisher):
    publisher.faults += [lambda data: data[:10]] * 4
    with pytest.raises(DistgraphError, match=r"cannot fetch http://127.*dir\.des"):
        distgraph.download("scope40", mirror=publisher.url)
    assert not list(Path("scope40").glob("[!.]*"))


def test_an_unknown_set(publisher):
    with pytest.raises(UsageError, match="did you mean 'scope40'"):
        distgraph.download("scop40", mirror=publisher.url)
