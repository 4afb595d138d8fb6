"""The main job on odd collections, and with options that cannot apply."""

import gzip

import pytest

import distgraph
from distgraph.errors import UsageError
from tests.commands import rows

QUICK = {"motif_sizes": 3, "graphlet_sizes": 4, "groups": "none", "folds": 2, "workers": 1}


@pytest.fixture(scope="module")
def labels(example_labels):
    """Three members of each of the three families."""
    families = {}
    for row in rows(example_labels):
        families.setdefault(row["label"], []).append(row["id"])
    return {name: label for label, names in families.items() for name in names[:3]}


@pytest.fixture
def write(examples, labels, tmp_path):
    """Make a folder of the chosen structures, with some of their atoms."""

    def write(choose=list, copies=1):
        folder = tmp_path / f"structures{copies}"
        folder.mkdir()
        for name in labels:
            text = gzip.decompress((examples / f"{name}.pdb.gz").read_bytes()).decode()
            atoms = choose([line for line in text.splitlines() if line.startswith("ATOM")])
            for copy in range(copies):
                (folder / f"{name}{'+' * copy}.pdb").write_text("\n".join(atoms))
        return folder

    return write


def test_labelled_peptides_get_a_report_but_no_model(write, labels):
    results = distgraph.run(write(lambda atoms: atoms[:16]), labels=labels, **QUICK)
    assert "report.html" in results.files
    assert "model" not in results.files
    assert any("no model" in finding for finding in results.findings)


def test_the_summary_says_that_traces_have_no_energies(write, labels):
    traces = write(lambda atoms: [atom for atom in atoms if atom[12:16] == " CA "])
    results = distgraph.run(traces, labels=labels, **QUICK)
    assert any("no energies for 9 structures" in finding for finding in results.findings)
    assert results.evaluation.set_index("classifier").accuracy["match"] == 1


def test_one_class_has_nothing_to_be_tested_against(write, labels):
    results = distgraph.run(write(), labels=dict.fromkeys(labels, "all"), **QUICK)
    assert not results.motifs.significant.any()
    assert any("to test against" in finding for finding in results.findings)


def test_copies_add_no_significance(write, labels):
    labels = {name + "+" * copy: label for name, label in labels.items() for copy in range(3)}
    options = QUICK | {"labels": labels, "groups": "sequence", "min_support": 1}
    once, thrice = (distgraph.run(write(copies=copies), **options) for copies in (1, 3))
    for table, key in (("graphlets", "graphlet"), ("motifs", "motif")):
        before, after = (getattr(each, table).set_index(key).p for each in (once, thrice))
        assert after.to_dict() == pytest.approx(before.to_dict())


@pytest.mark.parametrize("labelled", [False, True])
def test_bad_splits_fail_before_the_long_stages(write, labels, tmp_path, labelled):
    with pytest.raises(UsageError, match="absent" if labelled else "--splits needs --labels"):
        distgraph.run(
            write(), out=tmp_path / "out", labels=labels if labelled else None, splits="absent:x"
        )
    assert not list(tmp_path.rglob("energies-*"))


def test_targets_without_labels_are_refused(write):
    with pytest.raises(UsageError, match="needs --labels"):
        distgraph.run(write(), targets="fold")


def test_files_of_an_earlier_command_are_named(write, tmp_path):
    structures, out = write(), tmp_path / "out"
    assert "Left by" not in distgraph.prepare(structures, out=out).findings[-1]
    for _ in range(2):
        assert distgraph.find("G-x-G", structures, out=out).findings[-1].endswith(": graphs.tsv.")
    (out / "graphs.tsv").unlink()
    assert "Left by" not in distgraph.find("G-x-G", structures, out=out).findings[-1]


def test_each_stage_is_shown_once(write, labels, caplog):
    with caplog.at_level("INFO", "distgraph"):
        distgraph.run(write(), labels=labels, **QUICK)
    stages = [message.split(":")[0] for message in caplog.messages]
    assert "Mining motifs" in stages
    assert len(stages) == len(set(stages))
