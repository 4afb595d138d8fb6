"""Kernels that enumerate connected induced subgraphs and give each its canonical code.

A code is the whole labelled adjacency matrix in one integer, so two subgraphs share one only if
they are isomorphic. Row `i` starts at bit `i (i + 1)` and has two bits for the label of node `i`,
then two for its link to each earlier node. Above the rows come the size and the topological flag,
so codes sort by kind and then by size.

The enumeration is ESU (Wernicke 2006), whose search tree has each subgraph of size k exactly once
at depth k.
"""

import numpy as np

from distgraph.jit import kernel
from distgraph.settings.graphlets import LARGEST_GRAPHLET

SIZE_SHIFT = LARGEST_GRAPHLET * (LARGEST_GRAPHLET + 1)
TOPOLOGICAL = 8 << SIZE_SHIFT

#: No graphlet has more orders of its nodes than this.
MOST_ORDERS = 5040

#: The cache of canonical codes is int64 (2 ** CACHE_BITS, 2), and starts as zeros.
CACHE_BITS = 18

#: The fields of a GraphBatch after `firsts`.
_Graphs = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, bool]

_PLACED = 0x80
_EACH_BYTE = 0x01010101010101
_SKIP_ALL = 1 << 62  # A stride that only counts the branches.
_SCATTER = 0x1E3779B97F4A7C15  # An odd multiplier that mixes low bits into high ones.


@kernel
def count_subgraphs(
    firsts: np.ndarray,
    graphs: _Graphs,
    smallest: int,
    largest: int,
    budget: int,
    seeds: np.ndarray,
    cache: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Count the graphlets of each graph of a batch.

    Returns where each graph's entries start, the entries as rows of a code and a count, and for
    each graph and size the number of subgraphs that one counted stands for.
    """
    topological = graphs[-1]
    offsets = np.zeros(len(firsts), np.int64)
    entries = np.empty((1024, 2), np.int64)
    found = np.empty(budget * largest, np.int64)
    table = np.zeros(1024, np.int32)
    scales = np.empty((len(seeds), largest))
    strides = np.empty(largest, np.int64)
    orders = np.empty((2, MOST_ORDERS), np.int64)
    for graph in range(len(seeds)):
        span = firsts[graph], firsts[graph + 1], seeds[graph]
        for depth in range(largest):
            strides[depth] = 1
        count, _ = _walk(graphs, span, smallest, largest, budget, strides, found)
        if count < 0:
            # Each depth's stride is fixed before its own draws are made, so no bias comes in.
            for depth in range(largest):
                strides[depth] = _SKIP_ALL
                _, offered = _walk(graphs, span, largest + 1, depth + 1, budget, strides, found)
                strides[depth] = max(1, (offered + budget - 1) // budget)
            count, _ = _walk(graphs, span, smallest, largest, budget, strides, found)
        scale = 1.0
        for depth in range(largest):
            scale *= strides[depth]
            scales[graph, depth] = scale
        used = offsets[graph]
        if used + count > len(entries):
            full, entries = entries, np.empty((2 * (used + count), 2), np.int64)
            for entry in range(used):
                entries[entry, 0], entries[entry, 1] = full[entry, 0], full[entry, 1]
        if len(table) < 4 * count:
            table = np.zeros(8 * count, np.int32)
        if not topological:
            _canonise(found, count, cache, orders)
        offsets[graph + 1] = _tally(found, count, table, entries, used)
    return offsets, entries[: offsets[-1]], scales


@kernel
def _walk(
    graphs: _Graphs,
    span: tuple[int, int, int],
    smallest: int,
    largest: int,
    budget: int,
    strides: np.ndarray,
    found: np.ndarray,
) -> tuple[int, int]:
    """Write the codes of one graph's subgraphs to `found`, with plain nodes in the order met.

    Of every `strides[depth]` successive branches at a depth, one drawn at random is followed.
    Returns how many were found, or -1 if a size passed the budget, and how many branches there
    were at the last depth.
    """
    labels, starts, neighbours, links, topological = graphs
    first, end, seed = span
    nodes = end - first
    # The roots, then the nodes that may extend the current subgraph, in the order met.
    stack = np.empty(2 * nodes, np.int64)
    # Each node's links to the current members, as its row of a code would have them.
    rows = np.zeros(nodes, np.int64)
    levels = np.zeros((6, largest), np.int64)
    # By depth: the part of the stack still to try, and how many of those branches to pass over.
    at, stop, skip = levels[0], levels[1], levels[2]
    # By depth: branches followed so far, the code of the members above, and the node chosen.
    visits, prefix, members = levels[3], levels[4], levels[5]
    for node in range(nodes):
        stack[node] = node
    for depth in range(largest):
        skip[depth] = _draw(seed, depth, visits[depth], strides[depth])
    stop[0] = nodes
    count, depth = 0, 0
    offered = nodes if largest == 1 else 0
    while True:
        if at[depth] + skip[depth] >= stop[depth]:
            skip[depth] -= stop[depth] - at[depth]
            depth -= 1
            if depth < 0:
                return count, offered
            for slot in range(starts[first + members[depth]], starts[first + members[depth] + 1]):
                rows[neighbours[slot] - first] &= ~(3 << 2 * depth + 2)
            continue
        node = members[depth] = stack[at[depth] + skip[depth]]
        at[depth] += skip[depth] + 1
        visits[depth] += 1
        if strides[depth] > 1:
            skip[depth] = strides[depth] - 1 - _draw(seed, depth, visits[depth] - 1, strides[depth])
            skip[depth] += _draw(seed, depth, visits[depth], strides[depth])
        elif visits[depth] > budget:
            return -1, offered
        size = depth + 1
        code = prefix[depth] | (rows[node] | labels[first + node]) << depth * size
        if size >= smallest:
            whole = _in_chain_order(code, members, size) if topological else code
            found[count] = whole | size << SIZE_SHIFT
            count += 1
        if size == largest:
            continue
        top = stop[depth]
        for slot in range(starts[first + node], starts[first + node + 1]):
            other = neighbours[slot] - first
            if other > members[0] and rows[other] == 0:
                stack[top] = other
                top += 1
            rows[other] |= links[slot] << 2 * size
        at[size], stop[size], prefix[size] = at[depth] if depth else nodes, top, code
        if size == largest - 1:
            offered += top - at[size]
        depth = size


@kernel
def _draw(seed: int, depth: int, block: int, stride: int) -> int:
    """A number below `stride` that is the same whenever a walk comes to this block."""
    mixed = np.uint64(seed + block * LARGEST_GRAPHLET + depth)
    for _ in range(3):
        mixed *= np.uint64(_SCATTER)
        mixed ^= mixed >> np.uint64(31)
    return np.int64(mixed % np.uint64(stride))  # type: ignore[return-value]


@kernel
def _in_chain_order(code: int, members: np.ndarray, size: int) -> int:
    """The topological code of the subgraph whose rows are in the order of `members`."""
    ordered, ranks = TOPOLOGICAL, 0
    for i in range(size):
        rank = 0
        for j in range(size):
            rank += members[j] < members[i]
        ranks |= rank << 4 * i
        ordered |= (code & 3) << rank * (rank + 1)
        code >>= 2
        for j in range(i):
            later, earlier = max(rank, ranks >> 4 * j & 7), min(rank, ranks >> 4 * j & 7)
            ordered |= (code & 3) << later * (later + 1) + 2 * earlier + 2
            code >>= 2
    return ordered


@kernel
def _canonise(found: np.ndarray, count: int, cache: np.ndarray, orders: np.ndarray) -> None:
    """Make the found codes canonical. Each has one line of the cache, and evicts what is there."""
    for index in range(count):
        code = found[index]
        line = code * _SCATTER >> 64 - CACHE_BITS & (1 << CACHE_BITS) - 1
        if cache[line, 0] != code:
            cache[line, 0], cache[line, 1] = code, canonical_code(code, orders)
        found[index] = cache[line, 1]


@kernel
def _tally(found: np.ndarray, count: int, table: np.ndarray, entries: np.ndarray, used: int) -> int:
    """Add a row to `entries` for each graphlet among the found. Returns the rows now used.

    The hash table holds row numbers plus one. Those of earlier graphs count as free slots.
    """
    bits = 1
    while 1 << bits < 2 * count:
        bits += 1
    mask, earlier = (1 << bits) - 1, used
    for index in range(count):
        code = found[index]
        slot = code * _SCATTER >> 64 - bits & mask
        while table[slot] > earlier and entries[table[slot] - 1, 0] != code:
            slot = slot + 1 & mask
        if table[slot] <= earlier:
            entries[used, 0], entries[used, 1] = code, 0
            used += 1
            table[slot] = used
        entries[table[slot] - 1, 1] += 1
    return used


@kernel
def canonical_code(code: int, orders: np.ndarray) -> int:
    """The one code that all orders of a plain graphlet's nodes lead to.

    Nodes are placed one by one: first those linked to the latest placed, then those of low degree,
    then helices, so a chain is numbered from end to end. All ties are followed side by side in
    `orders`, int64 (2, MOST_ORDERS). A partial order has a byte for each node, holding the places
    it is linked to; orders that agree in all bytes have the same future, and one is kept.
    """
    size = code >> SIZE_SHIFT
    joined, traits = 0, 0  # A byte for each node: its neighbours; 4 × its degree + its label.
    for i in range(size):
        row = code >> i * (i + 1)
        traits += (row & 3) << 8 * i
        for j in range(i):
            link = row >> 2 * j + 2 & 1
            joined |= link << 8 * i + j | link << 8 * j + i
            traits += link << 8 * i + 2 | link << 8 * j + 2
    canonical = size << SIZE_SHIFT
    orders[0, 0], tied = 0, 1
    for place in range(size):
        now, then = place & 1, ~place & 1
        best, kept = -1, 0
        for index in range(tied):
            order = orders[now, index]
            for node in range(size):
                byte = order >> 8 * node & 0xFF
                merit = byte << 8 | ~traits >> 8 * node & 0xFF
                if byte == _PLACED or merit < best:
                    continue
                if merit > best:
                    best, kept = merit, 0
                longer = order ^ (byte ^ _PLACED) << 8 * node
                longer |= (joined >> node & ~order >> 7 & _EACH_BYTE) << place
                orders[then, kept] = longer
                twin = 0
                while orders[then, twin] != longer:
                    twin += 1
                kept += twin == kept
        tied = kept
        row = ~best & 3
        for earlier in range(place):
            row |= (best >> 8 + earlier & 1) << 2 * earlier + 2
        canonical |= row << place * (place + 1)
    return canonical
