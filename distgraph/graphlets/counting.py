"""From structures' interactions to their graphlet counts."""

import hashlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from distgraph.energy.interactions import Interactions
from distgraph.graphlets.batch import GraphBatch
from distgraph.graphlets.census import Census, take_census
from distgraph.graphlets.dictionary import look_up
from distgraph.graphlets.graph import energy_graph, topological_graph
from distgraph.settings.graphlets import CensusOptions

if TYPE_CHECKING:
    from scipy.sparse import csr_array

#: A structure without energies is None, and has no graphlets.
Structures = Sequence[Interactions | None]


def batch_graphs(
    structures: Sequence[Interactions], options: CensusOptions, topological: bool
) -> GraphBatch:
    graphs = [
        topological_graph(each) if topological else energy_graph(each, options.nodes)
        for each in structures
    ]
    return GraphBatch.of(graphs, topological)


def derive_seeds(structures: Sequence[Interactions], seed: int) -> np.ndarray:
    """A seed for each structure, from its secondary structure string.

    Copies of a structure so get the same samples and null graphs, whatever they are called.
    """
    key = f"{seed} ".encode()
    digests = (hashlib.sha256(key + each.states.tobytes()).digest()[:8] for each in structures)
    return np.frombuffer(b"".join(digests), "<u8").astype(np.int64) & np.iinfo(np.int64).max


def drop_missing(structures: Structures) -> tuple[np.ndarray, list[Interactions]]:
    """The places of the structures that have energies, and those structures."""
    places = np.flatnonzero([each is not None for each in structures]).astype(np.int32)
    return places, [each for each in structures if each is not None]


def count_graphlets(
    structures: Structures, options: CensusOptions, kinds: Sequence[bool], seed: int = 0
) -> Census:
    """The census of each structure. `kinds` says of each kind whether it is the topological."""
    places, usable = drop_missing(structures)
    seeds = derive_seeds(usable, seed)
    parts = [
        take_census(batch_graphs(usable, options, kind), options.sizes(kind), options.budget, seeds)
        for kind in kinds
    ]
    return Census(
        places[np.concatenate([part.graphs for part in parts])],
        np.concatenate([part.codes for part in parts]),
        np.concatenate([part.counts for part in parts]),
    )


def count_matrix(census: Census, graphs: int, codes: np.ndarray) -> csr_array:
    """Counts as float32, with a row for each graph and a column for each of the sorted codes."""
    from scipy.sparse import csr_array

    found, columns = look_up(codes, census.codes)
    cells = census.graphs[found], columns.astype(np.int32)
    return csr_array((census.counts[found], cells), (graphs, len(codes)), dtype=np.float32)
