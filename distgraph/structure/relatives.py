"""Groups of relatives: a fast estimate of sequence clusters at about 40% identity.

Sequences are taken longest first. Each joins every earlier representative that it resembles, and
becomes a representative if there is none. Words of four residues propose whom to align it with.
"""

from collections.abc import Sequence

import numpy as np

from distgraph.jit import kernel
from distgraph.structure.blosum import BLOSUM62
from distgraph.structure.protein import UNKNOWN

IDENTITY = 0.4
#: Short sequences reach 40% by chance, so they need this many identities or 90% of their length.
_FEWEST_IDENTITIES = 22
_WORD = 4
#: A word proposes only its latest representatives, which keeps the work linear.
_PROPOSALS_PER_WORD = 128
_BAND = 24
_GAP = 8


def cluster_sequences(sequences: Sequence[bytes]) -> np.ndarray:
    """A group number for each sequence of residue types, whatever their order."""
    distinct = sorted(set(sequences), key=lambda sequence: (-len(sequence), sequence))
    types = np.frombuffer(b"".join(distinct), np.uint8).copy()
    starts = np.cumsum([0, *map(len, distinct)])
    words = _words(types, starts)
    # Room for every occurrence, though only those in representatives are filled in.
    first_slot = np.append(0, np.cumsum(np.bincount(words[words >= 0], minlength=UNKNOWN**_WORD)))
    roots = _cluster(types, starts, words, first_slot, BLOSUM62)
    group_of = dict(zip(distinct, np.unique(roots, return_inverse=True)[1], strict=True))
    return np.array([group_of[sequence] for sequence in sequences], np.int64)


def _words(types: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The word that starts at each residue, or -1 if it leaves the sequence or has an unknown."""
    padded = np.append(types, np.zeros(_WORD, np.uint8))
    words = np.zeros(len(types), np.int32)
    whole = np.ones(len(types), bool)
    for offset in range(_WORD):
        letters = padded[offset : offset + len(types)]
        words = words * UNKNOWN + letters
        whole &= letters != UNKNOWN
        whole[np.maximum(starts[1:] - max(offset, 1), 0)] = False
    return np.where(whole, words, np.int32(-1))


@kernel
def _cluster(
    types: np.ndarray,
    starts: np.ndarray,
    words: np.ndarray,
    first_slot: np.ndarray,
    scores: np.ndarray,
) -> np.ndarray:
    count = len(starts) - 1
    parents = np.empty(count, np.int64)
    slots = np.empty((first_slot[-1], 2), np.int32)  # A representative, and a position in it.
    filled = np.zeros(len(first_slot), np.int64)
    # For each representative: the last query to hit it, on which diagonal, and the last aligned.
    hits = np.zeros((count, 3), np.int32)
    for query in range(count):
        parents[query] = query
        sequence = types[starts[query] : starts[query + 1]]
        needed = max(IDENTITY * len(sequence), min(0.9 * len(sequence), _FEWEST_IDENTITIES))
        joined = False
        for position in range(len(sequence)):
            word = words[starts[query] + position]
            if word < 0:
                continue
            end = first_slot[word] + filled[word]
            for slot in range(max(first_slot[word], end - _PROPOSALS_PER_WORD), end):
                other, diagonal = slots[slot, 0], slots[slot, 1] - position
                second_hit = hits[other, 0] == query and abs(hits[other, 1] - diagonal) <= _BAND
                hits[other, 0], hits[other, 1] = query, diagonal
                if not second_hit or hits[other, 2] == query:
                    continue
                longer = types[starts[other] : starts[other + 1]]
                if 2 * len(sequence) < len(longer):
                    continue
                if not _is_promising(sequence, longer, position, diagonal, scores):
                    continue
                hits[other, 2] = query
                if _identities(sequence, longer, diagonal, scores) >= needed:
                    joined = True
                    parents[_root(parents, query)] = _root(parents, other)
        for position in range(0 if joined else len(sequence)):
            word = words[starts[query] + position]
            if word >= 0:
                slot = first_slot[word] + filled[word]
                slots[slot, 0], slots[slot, 1] = query, position
                filled[word] += 1
    for query in range(count):
        parents[query] = _root(parents, query)
    return parents


@kernel
def _root(parents: np.ndarray, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@kernel
def _is_promising(a: np.ndarray, b: np.ndarray, at: int, diagonal: int, scores: np.ndarray) -> bool:
    """Whether the stretch around a shared word scores at least a half bit for each residue."""
    first, last = max(at - _BAND // 2, 0, -diagonal), min(at + _BAND, len(a), len(b) - diagonal)
    total = 0
    for i in range(first, last):
        total += scores[a[i], b[i + diagonal]]
    return total >= last - first


@kernel
def _identities(a: np.ndarray, b: np.ndarray, diagonal: int, scores: np.ndarray) -> int:
    """Identical pairs in the best local alignment within a band around `diagonal`."""
    # A cell holds its score above its count of identities, so that one maximum carries both.
    row = np.zeros(2 * _BAND + 3, np.int64)
    best = 0
    for i in range(len(a)):
        for cell in range(1, len(row) - 1):
            j = i + diagonal + cell - _BAND - 1
            value = 0
            if 0 <= j < len(b):
                pair = (np.int64(scores[a[i], b[j]]) << 32) + (a[i] == b[j] and a[i] != UNKNOWN)
                value = max(0, row[cell] + pair, max(row[cell - 1], row[cell + 1]) - (_GAP << 32))
            row[cell] = value
            best = max(best, value)
    return best & 0xFFFFFFFF
