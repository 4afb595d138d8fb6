import shutil
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact

import distgraph
from distgraph.errors import DistgraphError, UsageError
from distgraph.io.structures import read_protein
from distgraph.learn.splits import Split
from distgraph.motifs.alphabet import make_alphabet
from distgraph.motifs.notation import parse_motif
from distgraph.pipeline.core.job import Job
from distgraph.pipeline.motifs import blocks as motifs_mining
from distgraph.pipeline.motifs import features as motifs_features
from distgraph.pipeline.motifs.features import motif_features
from distgraph.pipeline.motifs.mine import add_motifs
from distgraph.settings.motifs import MotifsSettings
from tests.motifs.oracle import brute_force
from tests.shared_data import ROOT, data_file, data_set

FULL = make_alphabet("full")
SMALL = {"sizes": "3-4", "min_support": 0.6, "workers": 1}


@pytest.fixture(scope="module")
def store(examples, tmp_path_factory):
    return distgraph.mine_motifs(examples, out=tmp_path_factory.mktemp("store"), **SMALL).out


@pytest.fixture(scope="module")
def traces(examples):
    return {path.name.split(".")[0]: read_protein(path) for path in sorted(examples.iterdir())}


@pytest.fixture(scope="module")
def labels(example_labels, traces):
    return pd.read_csv(example_labels, sep="\t", index_col=0).iloc[:, 0][list(traces)]


@pytest.fixture(scope="module")
def holders(traces):
    return brute_force(list(traces.values()), 1, (3, 4), FULL, keep_redundant=True)


@pytest.fixture(scope="module")
def g_proteins(tmp_path_factory):
    labels = pd.read_csv(data_file("g-proteins-labels.tsv"), sep="\t", index_col=0).label
    files = [data_set("scop40mini") / f"{name}.ent" for name in labels.index]
    out = distgraph.mine_motifs(files, out=tmp_path_factory.mktemp("g"), **SMALL).out
    return out, labels


@pytest.mark.parametrize("block", [1024, 5])
def test_supports_and_groups_are_exact_in_any_blocks(store, traces, tmp_path, monkeypatch, block):
    monkeypatch.setattr(motifs_mining, "BLOCK_STRUCTURES", block)
    groups = pd.DataFrame({"id": list(traces), "kin": [f"k{row % 7}" for row in range(36)]})
    groups.to_csv(tmp_path / "kin.tsv", sep="\t", index=False)
    table = distgraph.mine_motifs(store, groups=f"{tmp_path}/kin.tsv:kin", **SMALL).motifs
    expected = brute_force(list(traces.values()), 22, (3, 4), FULL)
    assert dict(zip(table.motif, zip(table.support, table.groups, strict=True), strict=True)) == {
        motif: (len(rows), len({row % 7 for row in rows})) for motif, rows in expected.items()
    }
    assert table.support.is_monotonic_decreasing


def test_each_class_has_its_own_motifs_and_exact_tests(store, traces, labels, holders, monkeypatch):
    monkeypatch.setattr(motifs_mining, "BLOCK_STRUCTURES", 10)
    results = distgraph.mine_motifs(store, labels=labels, groups="none", **SMALL)
    for label, own in results.motif_classes.groupby("label"):
        members = [traces[name] for name in labels.index[labels == label]]
        expected = brute_force(members, 0.6 * len(members), (3, 4), FULL)
        found = dict(zip(own.motif, own.class_support, strict=True))
        assert found == {motif: len(rows) for motif, rows in expected.items()}

    table = results.motifs
    assert table.motif.is_unique and table.p_adjusted.is_monotonic_increasing
    assert set(table.motif) == set(results.motif_classes.motif)
    # No motif may get more of the error rate than its share of all that its size has.
    totals = Counter()
    for motif, rows in holders.items():
        totals[parse_motif(motif).size] += len(rows)
    fair = table.support / table["size"].map(totals) / (2 * 3)  # Two sizes, three classes.
    assert table.significant.any() and (table.p_adjusted >= np.minimum(table.p / fair, 1)).all()
    for row in table.iloc[:: len(table) // 40].to_dict("records"):
        held, inside = np.isin(range(36), list(holders[row["motif"]])), labels == row["label"]
        counts = [[(held & side).sum(), (~held & side).sum()] for side in (inside, ~inside)]
        assert row["p"] == pytest.approx(fisher_exact(counts, alternative="greater").pvalue)
        assert held[inside].mean() / row["enrichment"] == pytest.approx(held[~inside].mean())
        for label in set(labels):
            assert row[f"support_{label}"] == held[labels == label].sum()


def test_known_motifs_are_significant_and_shuffled_labels_give_nothing(g_proteins):
    store, labels = g_proteins
    table = distgraph.mine_motifs(store, labels=labels, workers=1).motifs
    assert {"G[S]-K", "N-K[D]"} <= set(table.motif[table.significant])  # The P-loop and NKxD.
    for seed in range(5):
        shuffled = pd.Series(np.random.default_rng(seed).permutation(labels), labels.index)
        table = distgraph.mine_motifs(store, labels=shuffled, workers=1).motifs
        assert len(table) and not table.significant.any()


def test_astral_labels_count_only_when_asked_for(g_proteins):
    assert len(distgraph.mine_motifs(g_proteins[0], workers=1).motifs) == 543
    table = distgraph.mine_motifs(g_proteins[0], level="family", workers=1).motifs
    assert table.label[0] == "c.37.1.8"


def test_copies_add_no_significance(examples, labels, tmp_path):
    chosen = labels.groupby(labels).head(5)
    tables = []
    for copies in (1, 4):
        named = {f"{name}-{n}": label for name, label in chosen.items() for n in range(copies)}
        for name in named:
            shutil.copy(examples / f"{name[:-2]}.pdb.gz", tmp_path / f"{name}.pdb.gz")
        tables.append(distgraph.mine_motifs(tmp_path, labels=named, **SMALL).motifs)
    once, fourfold = (table.set_index("motif").sort_index() for table in tables)
    pd.testing.assert_frame_equal(once[["groups", "p"]], fourfold[["groups", "p"]])
    assert (fourfold.support == 4 * once.support).all()


def test_tiny_classes_are_mined_together(store, traces):
    results = distgraph.mine_motifs(store, labels={name: name for name in traces}, **SMALL)
    assert "label" not in results.motifs and len(results.motifs)
    assert any("No class" in finding for finding in results.findings)


def test_one_class_is_never_significant(store, traces):
    table = distgraph.mine_motifs(store, labels=dict.fromkeys(traces, "all"), **SMALL).motifs
    assert len(table) and table.p.to_numpy() == pytest.approx(1)


@pytest.mark.parametrize("labelled", [False, True])
def test_no_motif_is_a_result(store, labels, labelled):
    given = {"labels": labels} if labelled else {}
    results = distgraph.mine_motifs(store, sizes=60, min_support=1, kind="sequential", **given)
    assert results.motifs.empty and results.motif_highlights.empty
    assert "--min-support" in results.findings[-1]


def test_a_flood_stops_motifs_but_not_run(store):
    options = {"sizes": "3-", "min_support": 0.1, "max_motifs": 20_000, "workers": 1}
    with pytest.raises(DistgraphError, match=r"20,000.*--motif-sizes 3-4.*--min-support"):
        distgraph.mine_motifs(store, **options)
    with Job.open("run", store, None, MotifsSettings.of(options)) as job:
        add_motifs(job)
    assert set(job.results.motifs["size"]) == {3, 4}
    assert any("more than 4 nodes are left out" in finding for finding in job.results.findings)


def test_a_mistyped_level_is_refused(store, labels):
    with pytest.raises(UsageError, match="did you mean 'label'"):
        distgraph.mine_motifs(store, labels=labels, level="lable", **SMALL)


def features_of(store, split, kind="ant", **options):
    with Job.open("evaluate", store, None, MotifsSettings.of(SMALL | options)) as job:
        return job.compute("Features", motif_features(job, [split], kind))[0][0], job.results


SPLIT = Split(np.flatnonzero(np.arange(36) % 3), np.arange(3, 36, 3))


def test_features_are_the_motifs_of_the_training_part(store, traces, labels, holders, monkeypatch):
    monkeypatch.setattr(motifs_mining, "BLOCK_STRUCTURES", 10)
    features, _ = features_of(store, SPLIT, labels=labels)
    expected = set()
    for _, own in labels.iloc[SPLIT.train].groupby(labels):
        expected |= set(brute_force([traces[n] for n in own.index], 0.6 * len(own), (3, 4), FULL))
    assert set(features.names) == expected
    for name, column in zip(features.names, features.matrix.T.toarray(), strict=True):
        assert set(np.flatnonzero(column)) == holders[name] - {0}  # Row 0 is in neither part.


def test_a_large_matrix_keeps_the_telling_motifs_and_says_so(store, labels, monkeypatch):
    monkeypatch.setattr(motifs_features, "MOST_ENTRIES", 500)
    features, results = features_of(store, SPLIT, labels=labels)
    training = features.matrix[SPLIT.train].toarray()
    assert 400 < training.sum() <= 500
    assert all(labels.iloc[SPLIT.train][column > 0].nunique() == 1 for column in training.T)
    assert "left out" in results.findings[-1]


def test_subgraphs_are_those_of_the_training_part(store, traces, examples):
    pytest.importorskip("fast_gspan")
    from networkx import Graph, isomorphism

    from distgraph.motifs.notation import LETTERS
    from distgraph.motifs.subgraphs import contact_graph

    options = {"sizes": 3, "min_support": 0.9, "workers": 1}
    split = Split(np.arange(0, 36, 6), np.array([1, 20]))
    features, _ = features_of(store, split, "subgraph", **options)
    files = [examples / f"{name}.pdb.gz" for name in list(traces)[::6]]
    table = distgraph.mine_motifs(files, kind="subgraph", **options).motifs
    assert len(table) and sorted(table.motif) == features.names
    assert (table.support == 6).all() and table.groups.between(3, 5).all()

    host = contact_graph(list(traces.values())[20], FULL, 7.0)
    for name, held in list(zip(features.names, features.matrix.toarray()[20], strict=True))[::25]:
        residues, contacts = name.split("/")
        pattern = Graph([tuple(map(int, pair.split("-"))) for pair in contacts.split(",")])
        for node, letter in enumerate(residues.split("."), 1):
            pattern.nodes[node]["label"] = LETTERS.index(letter)
        matcher = isomorphism.GraphMatcher(host, pattern, node_match=dict.__eq__)
        assert matcher.subgraph_is_monomorphic() == held


def test_find_agrees_with_a_table_of_motifs_and_its_highlights(store):
    mined = distgraph.mine_motifs(store, alphabet="murphy15", **SMALL | {"min_support": 0.9})
    found = distgraph.find(mined.out / "motifs.tsv", store, workers=1).occurrences
    supports = dict(zip(mined.motifs.motif, mined.motifs.support, strict=True))
    assert found.groupby("motif").id.nunique().to_dict() == supports
    shown = mined.motif_highlights[["example", "motif", "residues"]].itertuples(index=False)
    assert set() < set(shown) <= set(found[["id", "motif", "residues"]].itertuples(index=False))


def test_find_gives_the_authors_numbers(examples):
    # The catalytic triad of trypsins, in chymotrypsin's numbering.
    found = distgraph.find("A[D]-A-H-C", examples / "1dsu_A.pdb.gz", workers=1).occurrences
    assert found[["residues", "body", "legs"]].to_numpy().tolist() == [
        ["A:55-58,A:102", "A:55-58", "A:102"]
    ]


def test_find_takes_graphlets_beside_motifs(examples):
    found = distgraph.find(
        ["topo:EE:1a2", "C-G"], examples / "1dsu_A.pdb.gz", workers=1
    ).occurrences
    assert set(found.motif) == {"topo:EE:1a2", "C-G"}
    assert {len(nodes.split()) for nodes in found.nodes[found.motif != "C-G"]} == {2}


def test_find_refuses_floods_and_names_a_bad_line(store, tmp_path):
    with pytest.raises(DistgraphError, match="--max-occurrences"):
        distgraph.find("x", store, max_occurrences=100, workers=1)
    (tmp_path / "list.txt").write_text("# mine\nG-K\n\nG[K\n")
    with pytest.raises(UsageError, match=r"list\.txt, line 4.*character 4"):
        distgraph.find(tmp_path / "list.txt", store)


def test_the_papers_job_scores_each_kind(g_proteins, tmp_path):
    from tests.commands import distgraph as command
    from tests.commands import rows

    command(
        *("ant-motif-paper", g_proteins[0], "--job", ROOT / "jobs" / "ant-motif-paper.toml"),
        *("--labels", data_file("g-proteins-labels.tsv"), "--families", "g_protein"),
        *("--subgraph-size", 0, "--repeats", 1, "--workers", 1, "--out", tmp_path),
    )
    assert [row["motifs"] for row in rows(tmp_path / "table2.tsv")[:2]] == ["2", "543"]
    assert rows(tmp_path / "runtime.tsv")[-1]["motifs"] == "9439"
    drawn = {path.stem: ElementTree.parse(path) for path in (tmp_path / "figures").iterdir()}
    assert drawn.keys() == {"accuracy-svm", "accuracy-bayes", "runtime"}
    assert len(drawn["accuracy-svm"].findall("{*}rect")) == len(rows(tmp_path / "table2.tsv"))
    for row in rows(tmp_path / "accuracy.tsv"):
        sides = float(row["sensitivity"]), float(row["specificity"])
        assert 0.7 < float(row["accuracy"]) == pytest.approx(np.mean(sides), abs=1e-5)
