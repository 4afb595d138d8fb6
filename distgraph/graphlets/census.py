"""How often each graphlet occurs in each graph."""

import threading
from dataclasses import dataclass

import numpy as np

from distgraph.graphlets.batch import GraphBatch
from distgraph.graphlets.subgraphs import CACHE_BITS, SIZE_SHIFT, count_subgraphs
from distgraph.settings.base import Sizes
from distgraph.settings.graphlets import LARGEST_GRAPHLET

#: The number of strata: a stratum is a kind of graphlet and a size, and is a code's top bits.
STRATA = 16


class _Memory(threading.local):
    """Canonical codes that this thread has worked out. They save time and change no result."""

    def __init__(self) -> None:
        self.cache = np.zeros((1 << CACHE_BITS, 2), np.int64)


_memory = _Memory()


def stratum_of(codes: np.ndarray) -> np.ndarray:
    return codes >> SIZE_SHIFT


def size_of(codes: np.ndarray) -> np.ndarray:
    return stratum_of(codes) % (STRATA // 2)


def is_topological(codes: np.ndarray) -> np.ndarray:
    return stratum_of(codes) >= STRATA // 2


@dataclass(frozen=True, eq=False)
class Census:
    """One entry for each graph and each graphlet in it."""

    graphs: np.ndarray  #: int32, the graph's place in its batch
    codes: np.ndarray  #: int64
    counts: np.ndarray  #: float64, exact within the budget and an unbiased estimate beyond it

    @property
    def frequencies(self) -> np.ndarray:
        """Each entry's share of its graph's graphlets of that size."""
        cells = self.graphs * STRATA + stratum_of(self.codes)
        return self.counts / np.bincount(cells, self.counts)[cells]

    def take(self, entries: np.ndarray) -> Census:
        return Census(self.graphs[entries], self.codes[entries], self.counts[entries])


def take_census(batch: GraphBatch, sizes: Sizes, budget: int, seeds: np.ndarray) -> Census:
    """Count the graphlets of every graph.

    Where a graph has more than `budget` subgraphs of a size, at most that many are drawn, each
    with the same probability, from the graph's int64 seed.
    """
    largest = sizes.largest or LARGEST_GRAPHLET
    offsets, entries, scales = count_subgraphs(
        batch.firsts, tuple(batch[1:]), sizes.smallest, largest, budget, seeds, _memory.cache
    )
    graphs = np.repeat(np.arange(batch.graphs, dtype=np.int32), np.diff(offsets))
    codes = entries[:, 0].copy()
    return Census(graphs, codes, entries[:, 1] * scales[graphs, size_of(codes) - 1])


def draw_subgraphs(census: Census, draws: int, seeds: np.ndarray) -> Census:
    """Sample as the paper does: `draws` subgraphs of each size a graph, with replacement."""
    cells = census.graphs * STRATA + stratum_of(census.codes)
    order = np.argsort(cells, kind="stable")
    frequencies, counts = census.frequencies, np.zeros(len(cells))
    names, starts = np.unique(cells[order], return_index=True)
    for cell, entries in zip(names.tolist(), np.split(order, starts)[1:], strict=True):
        graph, stratum = divmod(cell, STRATA)
        random = np.random.default_rng([seeds[graph], stratum])
        counts[entries] = random.multinomial(draws, frequencies[entries])
    return Census(census.graphs, census.codes, counts).take(counts > 0)
