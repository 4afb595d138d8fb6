import shutil

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.io import mmread

from distgraph.energy.interactions import compute_interactions
from distgraph.graphlets.graph import energy_graph
from distgraph.graphlets.notation import Graphlet
from distgraph.graphlets.occurrences import match_graphlet
from distgraph.io.structures import read_protein
from distgraph.pipeline import export as exporting
from distgraph.pipeline.export import energy_graphs, export
from distgraph.pipeline.prepare import prepare
from distgraph.settings.graphs import EnergyOptions


def read(path):
    return pd.read_csv(path, sep="\t", dtype={"id": str, "residues": str})


@pytest.fixture(scope="module")
def paths(examples):
    return {path.name.removesuffix(".pdb.gz"): path for path in sorted(examples.iterdir())[::6]}


@pytest.fixture(scope="module")
def exported(paths):
    return export(list(paths.values()), nodes="sheets", graphlet_kind="plain", workers=1)


def test_a_sheets_energy_is_the_sum_over_its_strands(paths, exported):
    nodes, energies = read(exported.out / "nodes.tsv"), read(exported.out / "energies.tsv")
    assert energies["id"].unique().tolist() == sorted(paths)
    assert set(nodes["kind"]) == {"helix", "sheet"}
    for name, path in paths.items():
        protein = read_protein(path)
        found = compute_interactions(protein, EnergyOptions())
        graph = energy_graph(found, "sheets")
        groups = [graph.elements(node) for node in range(len(graph))]
        ranges = [protein.describe(found.residues(group)) for group in groups]
        assert nodes[nodes["id"] == name]["residues"].tolist() == ranges
        rows = energies[energies["id"] == name]
        assert len(rows) == len(groups) * (len(groups) - 1) // 2
        for row in rows.itertuples():
            a, b = ranges.index(row.residues_a), ranges.index(row.residues_b)
            block = np.ix_(groups[a], groups[b])
            expected = [terms[block].sum() for terms in (found.van_der_waals, found.coulomb)]
            assert [row.van_der_waals, row.coulomb] == pytest.approx(expected, rel=1e-4, abs=1e-6)
            assert row.energy == pytest.approx(sum(expected), rel=1e-4, abs=1e-6)
            assert row.edge == ([a, b] in graph.edges.tolist())


def test_graphml_networkx_and_the_table_agree(paths, exported):
    energies = read(exported.out / "energies.tsv")
    graphs = energy_graphs(exported, nodes="sheets", workers=1)
    assert list(graphs) == sorted(paths)
    for name, graph in graphs.items():
        saved = nx.read_graphml(exported.out / "graphs" / f"{name}.graphml")
        assert dict(saved.nodes(data=True)) == dict(graph.nodes(data=True))
        assert nx.to_dict_of_dicts(saved) == nx.to_dict_of_dicts(graph)
        edges = energies[(energies["id"] == name) & energies["edge"]]
        listed = {(row.node_a, row.node_b): row.energy for row in edges.itertuples()}
        assert nx.get_edge_attributes(graph, "energy") == pytest.approx(listed, rel=1e-4)


def test_topological_edges_have_an_orientation(exported):
    graphs = energy_graphs(exported, graph="topological", workers=1).values()
    orientations = {each for graph in graphs for *_, each in graph.edges(data="orientation")}
    assert orientations == {"parallel", "antiparallel"}


def test_a_feature_column_marks_the_structures_with_its_graphlet(paths, exported):
    features = read(exported.out / "features_graphlets.tsv").set_index("id")
    assert features.shape[1] > 10
    for name, path in paths.items():
        graph = energy_graph(compute_interactions(read_protein(path), EnergyOptions()), "sheets")
        for text, count in features.loc[name].items():
            assert (count > 0) == (len(match_graphlet(Graphlet.parse(text), graph)) > 0)


def test_the_sparse_matrix_is_the_full_one(exported):
    options = {"nodes": "sheets", "graphlet_kind": "plain", "workers": 1}
    sparse = export(exported, what="features", matrix_format="mtx", **options)
    full, folder = read(exported.out / "features_graphlets.tsv"), sparse.out / "features_graphlets"
    assert not (sparse.out / "energies.tsv").exists()
    assert read(folder / "rows.tsv")["id"].tolist() == full.pop("id").tolist()
    assert read(folder / "columns.tsv")["pattern"].tolist() == list(full)
    np.testing.assert_array_equal(mmread(folder / "matrix.mtx", spmatrix=False).toarray(), full)


def test_tables_do_not_depend_on_their_parts(exported, monkeypatch):
    monkeypatch.setattr(exporting, "_NODES_IN_A_PIECE", 2)
    monkeypatch.setattr(exporting, "_CELLS_IN_A_PIECE", 1)
    again = export(exported, nodes="sheets", graphlet_kind="plain", workers=1)
    for name in ("energies.tsv", "features_graphlets.tsv"):
        assert (again.out / name).read_text() == (exported.out / name).read_text()


def test_any_id_gets_a_file_of_its_own(paths, tmp_path):
    for name in ("a/same", "b/same", "a/" + "é" * 100, "a/" + "é" * 101):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(next(iter(paths.values())), tmp_path / f"{name}.pdb.gz")
    results = export(tmp_path, what="graphs", workers=1)
    names = {nx.read_graphml(path).name for path in (results.out / "graphs").iterdir()}
    assert names == set(results.structures["id"])
    assert len(names) == 4


def test_prepare_sums_up_graphs_and_notes_a_bare_trace(paths, tmp_path):
    name, path = next(iter(paths.items()))
    protein = read_protein(path)
    (tmp_path / "trace.pdb").write_text(
        "".join(
            f"ATOM  {n:5}  CA  ALA A{n:4}    {x:8.3f}{y:8.3f}{z:8.3f}  1.00  0.00           C\n"
            for n, (x, y, z) in enumerate(protein.ca, 1)
        )
    )
    results = prepare([path, tmp_path / "trace.pdb"], workers=1)
    (row,) = results.graphs.itertuples()
    found = compute_interactions(protein, EnergyOptions())
    assert (row.id, row.secondary_structure) == (name, found.string)
    assert row.helices + row.strands == row.nodes == len(found)
    assert "no energy graph" in results.structures.set_index("id").loc["trace", "note"]
