import json
import shutil

import gemmi
import numpy as np
import pytest

import distgraph
from distgraph.errors import DistgraphError, UsageError
from distgraph.io.structures import read_protein
from tests.classifier.builders import join, make_trace, write_trace
from tests.shared_data import data_file, data_set

SCOP = {"1fon_A": "b.47.1.2", "1dsu_A": "b.47.1", "1cih": "a.3.1.1"}


@pytest.fixture(scope="module")
def files(examples):
    return lambda names: [examples / f"{name}.pdb.gz" for name in names]


@pytest.fixture(scope="module")
def trained(files, truth, held_out, tmp_path_factory):
    names = [name for name in truth if name not in held_out]
    out = tmp_path_factory.mktemp("model")
    return distgraph.train(files(names), labels=truth, out=out, workers=1).out


@pytest.fixture
def copied(trained, tmp_path):
    return shutil.copytree(trained / "model", tmp_path / "copy")


def test_a_moved_model_labels_and_gives_evidence(copied, files, truth, held_out):
    results = distgraph.classify(copied, files(held_out), top=3, workers=1)
    table = results.predictions.set_index("id")
    assert table.label.to_dict() == {name: truth[name] for name in held_out}
    assert table.match.map(truth).tolist() == table.label.tolist()
    for name, hits in results.hits.groupby("id"):
        assert len(hits) == 3
        assert hits.score.is_monotonic_decreasing
        assert hits.match.iloc[0] == table.match[name]
    assert results.domains.set_index("id").residues["1a0j_A"] == "A:16-245"
    assert set(results.shared_motifs.id) == set(held_out)


def test_label_stops_where_confidence_does(files, held_out):
    model = distgraph.train(files(SCOP), labels=SCOP, workers=1)
    queries = files([*held_out, "1dsu_A"])
    table = distgraph.classify(model, queries, workers=1).predictions.set_index("id")
    assert table.label["1a0j_A"].startswith("b.47.1")
    assert table.label["1a5z_A"] == "unknown"
    assert table.best_label["1a5z_A"] != ""
    assert table.label["1dsu_A"] == table.best_label["1dsu_A"] == "b.47.1"
    assert np.isnan(table.confidence_family["1dsu_A"])
    bold = distgraph.classify(model, queries, min_confidence=0, workers=1).predictions
    assert bold.label.tolist() == bold.best_label.tolist()


def test_one_structure_makes_a_model(files, held_out):
    model = distgraph.train(files(["1cih"]), labels={"1cih": "cytochrome"}, workers=1)
    table = distgraph.classify(model, files(held_out), workers=1).predictions
    assert table.label.tolist() == ["unknown", "unknown", "cytochrome"]


def test_a_chain_of_two_domains_and_its_superpositions(trained, traces, truth, tmp_path, rng):
    names = "1m60_A", "1a0j_A"
    path = write_trace(join([traces[name] for name in names], rng), tmp_path / "a b;$(c).pdb")
    results = distgraph.classify(trained, path, superpose=True, workers=1)
    assert results.domains.label.tolist() == [truth[name] for name in names]
    assert set(results.hits.domain) == {1, 2}
    for region in results.domains.itertuples():
        file = results.out / region.file
        query, match = (
            np.array([residue[0].pos.tolist() for residue in chain])
            for chain in gemmi.read_structure(str(file))[0]
        )
        assert query == pytest.approx(read_protein(path).ca, abs=1e-3)
        assert np.median(np.linalg.norm(match[:, None] - query, axis=2).min(axis=1)) < 2
        for suffix in (".pml", ".cxc"):
            script = file.with_suffix(suffix).read_text()
            assert file.name in script
            assert " red" in script
            assert not set(script) & set(";$")


def test_a_peptide_is_unknown_and_no_reference(trained, traces, files, tmp_path):
    path = write_trace(make_trace(traces["1cih"].ca[:4]), tmp_path / "peptide.pdb")
    table = distgraph.classify(trained, path, workers=1).predictions
    assert (table.label[0], table.domains[0]) == ("unknown", 0)
    labels = {"peptide": "short", "1cih": "cytochrome"}
    notes = distgraph.train([path, *files(["1cih"])], labels=labels, workers=1).structures.note
    assert "not in the model" in notes[1]
    with pytest.raises(DistgraphError, match="size of a reference"):
        distgraph.train(path, labels=labels, workers=1)


def test_adding_structures_keeps_old_profiles_and_equals_starting_afresh(files, truth, tmp_path):
    names, grown = sorted(truth)[:12], tmp_path / "grown"
    distgraph.train(files(names[::2]), labels=truth, out=grown, workers=1)
    before = {path: path.stat().st_mtime_ns for path in grown.rglob("profiles-*")}
    distgraph.train(files(names), labels=truth, out=grown, workers=1)
    assert before
    assert before == {path: path.stat().st_mtime_ns for path in before}
    fresh = distgraph.train(files(names[::-1]), labels=truth, workers=1)
    queries = files(sorted(truth)[-3:])
    first, second = (distgraph.classify(model, queries, workers=1) for model in (grown, fresh))
    assert first.hits.equals(second.hits)
    assert first.predictions.equals(second.predictions)


def test_a_rerun_with_another_model_serves_nothing_stale(trained, files, tmp_path):
    other = distgraph.train(files(SCOP), labels=SCOP, workers=1)
    labels = [
        distgraph.classify(model, files(["1cih"]), out=tmp_path, workers=1).predictions.best_label[
            0
        ]
        for model in (trained, trained, other)
    ]
    assert labels == ["cytochrome c", "cytochrome c", "a.3.1.1"]


@pytest.mark.parametrize(
    "name", ["model.json", "codes.npy", "index/0.records.npy", "index/0.entries.npy"]
)
def test_a_truncated_model_is_reported(copied, files, name):
    content = (copied / name).read_bytes()
    (copied / name).write_bytes(content[: len(content) // 2])
    with pytest.raises(DistgraphError, match="damaged"):
        distgraph.classify(copied, files(["1cih"]), workers=1)


@pytest.mark.parametrize("change", [{"version": 2}, {"network": "other"}])
def test_a_model_of_another_version_is_refused(copied, files, change):
    manifest = copied / "model.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(DistgraphError, match="another version"):
        distgraph.classify(copied, files(["1cih"]), workers=1)


def test_wrong_calls(trained, files, tmp_path):
    with pytest.raises(UsageError, match="not a model"):
        distgraph.classify(tmp_path, files(["1cih"]))
    with pytest.raises(UsageError, match="another --out"):
        distgraph.classify(trained, files(["1cih"]), out=trained)
    with pytest.raises(UsageError, match="--labels"):
        distgraph.train(files(["1cih"]), workers=1)


def test_evaluation_never_matches_a_structure_to_itself(examples, truth, rng):
    shuffled = dict(zip(truth, rng.permutation(list(truth.values())), strict=True))
    right, by_chance = (
        distgraph.evaluate(
            examples, labels=labels, classifier="match", groups="none", workers=1
        ).evaluation.accuracy[0]
        for labels in (truth, shuffled)
    )
    assert right == 1
    assert by_chance < 0.7


def test_cath_domains_from_one_example_of_each_superfamily():
    rows = data_file("cath-small-labels.tsv").read_text().splitlines()[1:]
    labels = dict(row.split("\t") for row in rows)
    examples = {label: data_set("cath-small") / f"{name}.pdb" for name, label in labels.items()}
    model = distgraph.train(list(examples.values()), labels=labels, workers=1)
    table = distgraph.classify(model, data_set("cath-small"), workers=1).predictions
    assert (table.best_label == table.id.map(labels)).mean() > 0.95
    assert "confidence_topology" in table


def test_answers_never_replace_the_results_that_hold_the_model(trained, files):
    for model in (trained, trained / "model"):
        with pytest.raises(UsageError, match="holds the model"):
            distgraph.classify(model, files(["1a0j_A"]), out=trained)
