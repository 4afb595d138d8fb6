"""Frequent subgraphs of contact graphs, the ant-motif paper's rival, mined by gBolt."""

from __future__ import annotations

import importlib.util
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from distgraph.errors import DistgraphError, UsageError
from distgraph.motifs.alphabet import Alphabet, make_alphabet
from distgraph.motifs.notation import write_choice
from distgraph.settings.motifs import MotifOptions
from distgraph.structure.contacts import contact_pairs
from distgraph.structure.protein import Trace

if TYPE_CHECKING:
    import networkx as nx
    from scipy.sparse import csr_array

#: fast-gspan raises any lower support to this share, without a word.
_LOWEST_SUPPORT = 0.01
_ADVICE = "lower the upper size, raise --min-support, or use ant-motifs"


@dataclass(frozen=True, eq=False)
class Subgraphs:
    names: np.ndarray  #: as in `A.G.K/1-2,2-3`: the residues, then the contacts between them
    sizes: np.ndarray
    presence: csr_array  #: subgraphs by structures


def require_miner() -> None:
    if not importlib.util.find_spec("fast_gspan"):
        raise UsageError("subgraphs need an extra: pip install 'distgraph[subgraphs]'")


def mine_subgraphs(traces: Sequence[Trace], least: int, options: MotifOptions) -> Subgraphs:
    """Every connected subgraph with an edge that at least `least` of the structures hold."""
    from scipy.sparse import csr_array

    alphabet = make_alphabet(options.alphabet)
    graphs = [contact_graph(trace, alphabet, options.contact_distance) for trace in traces]
    patterns = {
        _name(pattern, alphabet): pattern
        for pattern in _run_gbolt(graphs, least, options)
        if len(pattern["vertices"]) >= options.motif_sizes.smallest
    }
    if len(patterns) > options.max_motifs:
        raise DistgraphError(f"more than {options.max_motifs:,} subgraphs are frequent; {_ADVICE}")
    names = sorted(patterns)
    holders = [patterns[name]["graph_occurrences"] for name in names]
    columns = np.array([row for rows in holders for row in rows], np.int32)
    stored = np.ones(len(columns), np.uint8), columns, np.cumsum([0, *map(len, holders)])
    return Subgraphs(
        np.array(names, object),
        np.array([len(patterns[name]["vertices"]) for name in names], int),
        csr_array(stored, (len(names), len(traces))),
    )


def contact_graph(trace: Trace, alphabet: Alphabet, distance: float) -> nx.Graph:
    """Residues of known type, labelled by their letter, with an edge for every contact."""
    import networkx as nx

    letters = {acid: letter for letter, group in enumerate(alphabet) for acid in group}
    graph = nx.Graph()
    graph.add_nodes_from(
        (residue, {"label": letters[acid]})
        for residue, acid in enumerate(trace.sequence)
        if acid in letters
    )
    pairs = contact_pairs(trace.ca, distance).tolist()
    graph.add_edges_from(sorted((i, j) for i, j in pairs if i in graph and j in graph))
    return graph


def _run_gbolt(graphs: list[nx.Graph], least: int, options: MotifOptions) -> list[dict[str, Any]]:
    from fast_gspan import GBoltWrapper

    if least < _LOWEST_SUPPORT * len(graphs):
        raise UsageError(f"subgraphs need a support of at least {_LOWEST_SUPPORT:.0%}")
    largest = options.motif_sizes.largest or 0
    try:
        miner = GBoltWrapper(None, least, largest, num_threads=1, timeout=options.subgraph_timeout)
        # The wrapper reports a crash with a warning and an empty result.
        with warnings.catch_warnings(action="error", category=RuntimeWarning):
            return miner.mine_frequent_subgraphs(graphs)
    except RuntimeError as error:
        raise DistgraphError(
            f"no subgraphs: {error} To finish within --subgraph-timeout, {_ADVICE}."
        ) from None


def _name(pattern: dict[str, Any], alphabet: Alphabet) -> str:
    residues = ".".join(write_choice(alphabet[letter]) for _, letter in pattern["vertices"])
    contacts = ",".join(f"{min(i, j) + 1}-{max(i, j) + 1}" for i, j, _ in pattern["edges"])
    return f"{residues}/{contacts}"
