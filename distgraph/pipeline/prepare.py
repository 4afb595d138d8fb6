"""`prepare`: read structures and compute their energies once, for other commands to use."""

from typing import Any

import numpy as np

from distgraph.graphlets.graph import energy_graph
from distgraph.io.store import Shard
from distgraph.pipeline.core.job import Inputs, Job, PathLike, Results
from distgraph.pipeline.graphlets.energies import energy_layer
from distgraph.settings.graphs import GraphOptions, PrepareSettings
from distgraph.structure.elements import HELIX
from distgraph.wording import counted

_COLUMNS = ("id", "helices", "strands", "sheets", "nodes", "edges", "secondary_structure")


def prepare(inputs: Inputs, *, out: PathLike | None = None, **options: Any) -> Results:
    """Read structures into a store, with their helices, strands and interaction energies.

    The folder `out`, or the returned results, can be the input of any other command. The table
    `graphs` sums up each structure's energy graph.
    """
    with Job.open("prepare", inputs, out, PrepareSettings.of(options)) as job:
        job.ensure(energy_layer(job.settings))
        tasks = job.bag().map(_summarise, job.settings.only(GraphOptions)).flatten()
        rows = sorted(job.compute("Building graphs", tasks)[0])
        table = {name: [row[place] for row in rows] for place, name in enumerate(_COLUMNS)}
        job.table("graphs", table)
        if rows:
            job.finding(
                f"Built {counted(len(rows), 'energy graph')}, with a median of "
                f"{np.median(table['nodes']):g} nodes and {np.median(table['edges']):g} edges."
            )
    return job.results


def _summarise(shard: Shard, options: GraphOptions) -> list[tuple[Any, ...]]:
    rows = []
    for name, found in zip(shard.ids, shard.load(energy_layer(options)), strict=True):
        if found is not None:
            graph = energy_graph(found, options.nodes)
            helices = int(np.count_nonzero(found.kinds == HELIX))
            counts = helices, len(found) - helices, int(found.sheets.max(initial=-1)) + 1
            rows.append((name, *counts, len(graph), len(graph.edges), found.string))
    return rows
