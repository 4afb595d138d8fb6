"""`export`: energies, graphs and feature matrices in forms that other programs read.

These tables grow too large for the client, so workers write them in parts, which are then joined.
"""

from __future__ import annotations

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import dask
import numpy as np

from distgraph.graphlets.annotated import AnnotatedGraph
from distgraph.io.store import Shard, key_of
from distgraph.io.tables import Table, write_pieces, write_table
from distgraph.learn.features import Features
from distgraph.learn.splits import Split
from distgraph.pipeline.core.job import Inputs, Job, PathLike, Results
from distgraph.pipeline.core.tasks import once
from distgraph.pipeline.evaluation.features import provide_features
from distgraph.pipeline.graphlets.energies import energy_layer
from distgraph.settings.export import ExportSettings, GraphChoice, GraphsSettings
from distgraph.wording import counted

if TYPE_CHECKING:
    import networkx as nx

_NODES_IN_A_PIECE = 64
_CELLS_IN_A_PIECE = 2_000_000
_LONGEST_STEM = 180  # File systems take names of 255 bytes.


def export(inputs: Inputs, *, out: PathLike | None = None, **options: Any) -> Results:
    """Write `nodes.tsv`, `energies.tsv`, a GraphML file for each structure, and feature matrices.

    `what` chooses among "energies", "graphs" and "features". For networkx objects, see
    `energy_graphs`.
    """
    with Job.open("export", inputs, out, ExportSettings.of(options)) as job:
        if "energies" in job.settings.what:
            _export_energies(job)
        if "graphs" in job.settings.what:
            _export_graphs(job)
        if "features" in job.settings.what:
            for kind in dict.fromkeys(job.settings.features):
                _export_features(job, kind)
    return job.results


def energy_graphs(inputs: Inputs, **options: Any) -> dict[str, nx.Graph]:
    """The graph of each structure that has one, by id.

    Nodes carry `kind`, `residues` and `length`; edges carry `van_der_waals`, `coulomb` and their
    sum `energy`, in kcal/mol. With `graph="topological"`, edges also carry `orientation`.
    """
    with Job.open("export", inputs, None, GraphsSettings.of(options)) as job:
        graphs = _map_shards(job, "Building graphs", _networks)
    return dict(sorted(graphs, key=lambda named: named[0]))


def _map_shards(job: Job, label: str, task: Any, *arguments: Any) -> list[Any]:
    job.ensure(energy_layer(job.settings))
    tasks = job.bag().map(task, job.settings.only(GraphChoice), *arguments)
    return job.compute(label, tasks.flatten())[0]


def _annotate(shard: Shard, options: GraphChoice) -> Iterator[tuple[int, str, AnnotatedGraph]]:
    found = shard.load(energy_layer(options))
    topological = options.graph == "topological"
    for row, name, trace, each in zip(shard.rows, shard.ids, shard.traces(), found, strict=True):
        if each is not None:
            yield int(row), name, AnnotatedGraph.of(trace, each, options.nodes, topological)


def _networks(shard: Shard, options: GraphChoice) -> list[tuple[str, nx.Graph]]:
    return [(name, graph.to_networkx(name)) for _, name, graph in _annotate(shard, options)]


def _export_graphs(job: Job) -> None:
    with job.writing("graphs") as folder:
        folder.mkdir()
        written = _map_shards(job, "Writing graphs", _write_graphs, folder)
    job.finding(f"Wrote {counted(len(written), 'graph')} as GraphML.")


def _write_graphs(shard: Shard, options: GraphChoice, folder: Path) -> list[str]:
    import networkx as nx

    networks = dict(_networks(shard, options))
    for name, network in networks.items():
        nx.write_graphml(network, folder / f"{_file_stem(name)}.graphml", named_key_ids=True)
    return list(networks)


def _file_stem(name: str) -> str:
    """An id may hold slashes, and be of any length."""
    stem = quote(name, safe="", errors="surrogateescape")
    return stem if len(stem) <= _LONGEST_STEM else f"{stem[:_LONGEST_STEM]}-{key_of(name)}"


def _export_energies(job: Job) -> None:
    parts = sorted(_map_shards(job, "Writing energies", _write_energies, job.scratch))
    for table in ("nodes", "energies") if parts else ():
        with job.writing(f"{table}.tsv") as path:
            _join([job.scratch / f"{table}-{row}" for row in parts], path)


def _write_energies(shard: Shard, options: GraphChoice, folder: Path) -> list[int]:
    """Write a part of each table for each structure that has a graph, and return their rows."""
    rows = []
    for row, name, graph in _annotate(shard, options):
        write_table(_with_id(name, graph.node_columns()), folder / f"nodes-{row}")
        starts = range(0, len(graph.names) or 1, _NODES_IN_A_PIECE)
        pairs = (graph.pair_columns(slice(start, start + _NODES_IN_A_PIECE)) for start in starts)
        write_pieces((_with_id(name, piece) for piece in pairs), folder / f"energies-{row}")
        rows.append(row)
    return rows


def _with_id(name: str, columns: Table) -> Table:
    return {"id": [name] * len(next(iter(columns.values()))), **columns}


def _join(parts: Sequence[Path], path: Path) -> None:
    """Concatenate tables, keeping the first one's header."""
    with path.open("wb") as whole:
        for part in parts:
            with part.open("rb") as file:
                if whole.tell():
                    file.readline()
                shutil.copyfileobj(file, whole)


def _export_features(job: Job, kind: str) -> None:
    everything = Split.whole(np.arange(len(job.ids)))
    (features,) = provide_features(job, [everything], kind)
    sparse = job.settings.matrix_format == "mtx"
    with job.writing(f"features_{kind}{'' if sparse else '.tsv'}") as path:
        ids = once(job.ids)
        task = dask.delayed(_write_sparse if sparse else _write_dense)(features, ids, path)
        (columns,) = job.compute("Writing features", task)
    shape = f"{counted(len(job.ids), 'row')} and {counted(columns, 'column')}"
    job.finding(f"The matrix of `{kind}` features has {shape}.")


def _write_sparse(features: Features, ids: list[str], folder: Path) -> int:
    from scipy.io import mmwrite

    folder.mkdir()
    mmwrite(folder / "matrix.mtx", features.matrix.astype(np.int64), symmetry="general")
    write_table({"id": ids}, folder / "rows.tsv")
    write_table({"pattern": features.names}, folder / "columns.tsv")
    return len(features.names)


def _write_dense(features: Features, ids: list[str], path: Path) -> int:
    def piece(rows: slice) -> Table:
        counts = features.matrix[rows].toarray().astype(np.int64).T
        return {"id": ids[rows], **dict(zip(features.names, counts, strict=True))}

    step = _CELLS_IN_A_PIECE // (len(features.names) + 1) + 1
    write_pieces((piece(slice(start, start + step)) for start in range(0, len(ids), step)), path)
    return len(features.names)
