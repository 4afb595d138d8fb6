import gzip
import shutil

import numpy as np
import pandas as pd
import pytest

from distgraph.energy.interactions import compute_interactions
from distgraph.errors import UsageError
from distgraph.graphlets.graph import energy_graph, topological_graph
from distgraph.graphlets.notation import Graphlet
from distgraph.graphlets.occurrences import match_graphlet
from distgraph.io.structures import read_protein
from distgraph.learn.splits import Split
from distgraph.pipeline.core.job import Job
from distgraph.pipeline.graphlets import features as graphlets_features
from distgraph.pipeline.graphlets import mine as graphlets
from distgraph.pipeline.graphlets.features import graphlet_features
from distgraph.pipeline.graphlets.mine import mine_graphlets
from distgraph.settings.graphlets import GraphletsSettings

COLUMNS = "graphlet size support frequency null_frequency ratio p p_holm significant"
QUICK = {"workers": 1, "null_graphs": 2, "sizes": "4-6", "topological_sizes": "1-4"}


@pytest.fixture(scope="module")
def files(examples):
    return sorted(examples.iterdir())


@pytest.fixture(scope="module")
def mined(files):
    return mine_graphlets(files, kind="both", groups="none", **QUICK)


@pytest.fixture(scope="module")
def graphs(files):
    """For each structure its plain and its topological graph."""
    options = GraphletsSettings()
    structures = [compute_interactions(read_protein(path), options) for path in files]
    return [(energy_graph(each, options.nodes), topological_graph(each)) for each in structures]


def occurrences(text, graphs):
    graphlet = Graphlet.parse(text)
    return [len(match_graphlet(graphlet, both[graphlet.topological], 10**5)) for both in graphs]


def features_of(inputs, split, significant=False, **options):
    with Job.open("graphlets", inputs, None, GraphletsSettings.of(QUICK | options)) as job:
        return job.compute("Counting", *graphlet_features(job, [split], None, significant))[0]


def test_the_table_agrees_with_matching_each_graphlet(mined, graphs):
    table = mined.graphlets
    assert list(table)[:9] == COLUMNS.split() and table.graphlet.is_unique
    assert set(table.kind) == {"plain", "topological"}
    for row in table.iloc[::40].itertuples():
        assert row.support == np.count_nonzero(occurrences(row.graphlet, graphs))
    by_size = table.groupby(["kind", "size"])
    assert mined.graphlet_sizes.found.tolist() == by_size.size().tolist()
    assert mined.graphlet_sizes.significant.tolist() == by_size.significant.sum().tolist()


def test_order_shards_blocks_and_threads_change_nothing(mined, files, monkeypatch):
    monkeypatch.setattr(graphlets, "BLOCK_ENTRIES", 500)
    stores = [mine_graphlets(files[start::3], **QUICK) for start in (2, 0, 1)]
    again = mine_graphlets(stores, kind="both", groups="none", **QUICK | {"workers": None})
    assert len(list(again.out.glob("store/shards/*"))) == 3
    pd.testing.assert_frame_equal(again.graphlets, mined.graphlets, check_exact=True)


def test_the_seed_changes_only_the_null(mined, files):
    other = mine_graphlets(files, kind="both", groups="none", seed=1, **QUICK).graphlets
    one, other = (table.set_index("graphlet").sort_index() for table in (mined.graphlets, other))
    assert one.frequency.equals(other.frequency)
    assert not one.null_frequency.equals(other.null_frequency)


def test_ten_copies_add_no_significant_graphlet(files, tmp_path):
    for path in files[::3]:
        for copy in range(10):
            shutil.copy(path, tmp_path / f"{copy}{path.name}")
    once, tenfold = (mine_graphlets(inputs, **QUICK).graphlets for inputs in (files[::3], tmp_path))
    pd.testing.assert_frame_equal(once.assign(support=10 * once.support), tenfold)
    ungrouped = mine_graphlets(tmp_path, groups="none", **QUICK).graphlets
    assert ungrouped.significant.sum() > tenfold.significant.sum()


def test_too_few_groups_are_explained(files):
    results = mine_graphlets(files[0], **QUICK)
    assert (results.graphlets.p == 1).all()
    assert "only 1 group of relatives" in results.findings[-1]


@pytest.mark.parametrize("keep", [" CA ", ""])
def test_a_structure_without_graphlets_gives_empty_tables(files, tmp_path, keep):
    """Either it has no energies, or it is too short."""
    lines = gzip.decompress(files[0].read_bytes()).decode().splitlines()
    atoms = [line for line in lines if line.startswith("ATOM") and keep in line]
    (tmp_path / "short.pdb").write_text("\n".join(atoms[:60]))
    results = mine_graphlets(tmp_path, sampling="two-pass", null="half-edges", **QUICK)
    assert results.graphlets.empty and results.graphlet_sizes.empty
    assert "No structure has enough" in results.findings[-1]
    nothing = features_of(tmp_path, Split(np.arange(1), np.arange(0)), kind="plain")
    assert nothing.matrix.shape == (1, 0)


@pytest.mark.parametrize("options", [{"sizes": "4-8"}, {"sizes": "9-"}, {"topological_sizes": 6}])
def test_sizes_out_of_reach_are_refused(files, options):
    with pytest.raises(UsageError, match="is not within"):
        mine_graphlets(files, **options)


def test_features_count_occurrences(mined, graphs):
    features = features_of(mined, Split(np.arange(0, 36, 2), np.arange(1, 36, 2)))
    for column in range(0, len(features.names), 40):
        counts = features.matrix[:, [column]].toarray().ravel()
        assert counts.tolist() == occurrences(features.names[column], graphs)


@pytest.mark.parametrize("significant", [False, True])
def test_test_rows_choose_no_column(files, significant, monkeypatch):
    monkeypatch.setattr(graphlets_features, "MIN_SUPPORT", 0.1)
    train, test = np.arange(28), np.arange(28, 36)
    options = {"groups": "none", "min_ratio": 1.5}
    held_out = features_of(files, Split(train, test), significant, **options)
    absent = features_of(files[:28], Split(train, test[:0]), significant, **options)
    everything = features_of(files, Split(np.arange(36), test[:0]), significant, **options)
    assert held_out.names and held_out.names == absent.names != everything.names
    assert (held_out.matrix[train] != absent.matrix).nnz == 0


def test_the_rarest_columns_give_way_in_a_large_matrix(mined, monkeypatch):
    split = Split(np.arange(36), np.arange(0))
    whole = features_of(mined, split)
    monkeypatch.setattr(graphlets_features, "MOST_ENTRIES", 1000)
    bounded = features_of(mined, split)
    kept, supports = np.isin(whole.names, bounded.names), whole.matrix.count_nonzero(axis=0)
    assert 1000 - 36 < bounded.matrix.nnz <= 1000
    assert supports[kept].min() >= supports[~kept].max()
