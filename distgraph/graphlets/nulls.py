"""Random graphs that keep each node's label and degree."""

import numpy as np

from distgraph.graphlets.batch import GraphBatch, list_neighbours
from distgraph.jit import kernel

#: Swaps tried for each edge. In a topological graph most are refused.
SWAPS = 20
TOPOLOGICAL_SWAPS = 200

#: Rewirings tried before one that is in pieces is kept.
REWIRINGS = 100

#: Bins of separation grow by this factor. With a factor of 2, few edges have a partner to swap.
_BIN_RATIO = 4


def swap_edges(batch: GraphBatch, seeds: np.ndarray) -> GraphBatch:
    """Turn pairs of edges a–b, c–d into a–d, c–b, as long as a graph stays simple and connected.

    A topological graph keeps its edges between chain neighbours, and swaps the others only within
    an edge label and a bin of separation along the chain: 2–7, 8–31, 32–127 and so on.
    """
    neighbours = batch.neighbours.copy()
    _swap(
        batch.firsts, batch.starts, batch.owners, neighbours, batch.links, batch.topological, seeds
    )
    return batch._replace(neighbours=neighbours)


def rewire_half_edges(batch: GraphBatch, seeds: np.ndarray) -> GraphBatch:
    """The paper's null: pair up the half-edges at random, again and again until connected.

    Loops and repeated edges are then dropped. For plain graphs only.
    """
    halves = batch.owners
    _shuffle_until_connected(batch.firsts, batch.starts, halves, seeds)
    edges = halves.reshape(-1, 2)
    starts, neighbours, links = list_neighbours(len(batch.labels), edges, batch.links[::2])
    return batch._replace(starts=starts, neighbours=neighbours, links=links)


@kernel
def _swap(
    firsts: np.ndarray,
    starts: np.ndarray,
    owners: np.ndarray,
    neighbours: np.ndarray,
    links: np.ndarray,
    topological: bool,
    seeds: np.ndarray,
) -> None:
    """A swap is proposed as often as its reverse, so all graphs within reach are equally likely."""
    marks, queue = np.zeros(len(starts), np.int64), np.empty(len(starts), np.int64)
    search = 0
    for graph in range(len(seeds)):
        state = seeds[graph]
        first, end = firsts[graph], firsts[graph + 1]
        low, slots = starts[first], starts[end] - starts[first]
        for _ in range((TOPOLOGICAL_SWAPS if topological else SWAPS) * slots // 2):
            state, one = _below(state, slots)
            ab = low + one
            a, b = owners[ab], neighbours[ab]
            if topological:
                # Partners picked blindly would hardly ever share the bin in a long chain.
                near = _bin_start(a - b)
                width = (_BIN_RATIO - 1) * near
                state, step = _below(state, 2 * width)
                c = b - near - step if step < width else b + near + step - width
                if near == 0 or not first <= c < end:
                    continue
                state, other = _below(state, starts[c + 1] - starts[c])
                cd = starts[c] + other
                d = neighbours[cd]
                if _bin_start(c - d) != near or _bin_start(a - d) != near:
                    continue
            else:
                state, other = _below(state, slots)
                cd = low + other
                c, d = owners[cd], neighbours[cd]
            if a == d or c == b or links[ab] != links[cd]:
                continue
            if _slot(starts, neighbours, a, d) >= 0 or _slot(starts, neighbours, c, b) >= 0:
                continue
            ba, dc = _slot(starts, neighbours, b, a), _slot(starts, neighbours, d, c)
            neighbours[ab], neighbours[dc], neighbours[cd], neighbours[ba] = d, a, b, c
            search += 2
            if not _joined(starts, neighbours, a, b, marks, search, queue):
                neighbours[ab], neighbours[ba], neighbours[cd], neighbours[dc] = b, a, d, c


@kernel
def _joined(
    starts: np.ndarray,
    neighbours: np.ndarray,
    a: int,
    b: int,
    marks: np.ndarray,
    search: int,
    queue: np.ndarray,
) -> bool:
    """Whether searches from both nodes meet. They mark with `search` and `search + 1`."""
    queue[0], queue[1] = a, b
    marks[a], marks[b] = search, search + 1
    head, tail, waiting_for_b = 0, 2, 1
    while 0 < waiting_for_b < tail - head:
        node = queue[head]
        head += 1
        side = marks[node] - search
        waiting_for_b -= side
        for slot in range(starts[node], starts[node + 1]):
            other = neighbours[slot]
            if marks[other] < search:
                marks[other], queue[tail] = search + side, other
                tail += 1
                waiting_for_b += side
            elif marks[other] != search + side:
                return True
    return False


@kernel
def _slot(starts: np.ndarray, neighbours: np.ndarray, node: int, other: int) -> int:
    for slot in range(starts[node], starts[node + 1]):
        if neighbours[slot] == other:
            return slot
    return -1


@kernel
def _bin_start(separation: int) -> int:
    """The least separation in the same bin, or 0 for chain neighbours."""
    start, following = 0, 2
    while following <= abs(separation):
        start, following = following, following * _BIN_RATIO
    return start


@kernel
def _shuffle_until_connected(
    firsts: np.ndarray, starts: np.ndarray, halves: np.ndarray, seeds: np.ndarray
) -> None:
    parents = np.empty(len(starts), np.int64)
    for graph in range(len(seeds)):
        state = seeds[graph]
        first, end = firsts[graph], firsts[graph + 1]
        low, high = starts[first], starts[end]
        for _ in range(REWIRINGS):
            for half in range(low, high):
                state, step = _below(state, high - half)
                halves[half], halves[half + step] = halves[half + step], halves[half]
            for node in range(first, end):
                parents[node] = node
            pieces = end - first
            for half in range(low, high, 2):
                a, b = _root(parents, halves[half]), _root(parents, halves[half + 1])
                parents[a] = b
                pieces -= a != b
            if pieces <= 1:
                break


@kernel
def _root(parents: np.ndarray, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@kernel
def _below(state: int, bound: int) -> tuple[int, int]:
    """Step Knuth's 64-bit linear congruential generator, and scale its top bits to the bound."""
    state = state * 6364136223846793005 + 1442695040888963407
    return state, (state >> 32 & 0xFFFFFFFF) * bound >> 32
