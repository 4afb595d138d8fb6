"""Small decision trees over sparse counts.

A tree grows best question first, by information gain. Finding a node's best question costs one
pass over its nonzero entries, however many classes there are.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from distgraph.jit import kernel
from distgraph.learn.metrics import mean_auc

if TYPE_CHECKING:
    from scipy.sparse import csr_array

#: A node's class shares are drawn towards its parent's as if by this many more members.
SHRINKAGE = 5.0
#: The same where the classes' rates say how the parent's shares should divide: a better guess.
INFORMED_SHRINKAGE = 40.0
#: A smaller gain than this, for each unit of weight, is rounding error.
NO_GAIN = 1e-9


class Growth(NamedTuple):
    """The limits and aims of a tree."""

    max_splits: int
    min_leaf: int
    #: Questions ask whether a value is at least 1, 2, … up to this. With 1, only presence counts.
    max_count: int = 1
    #: Whether all classes weigh the same, as they do in a mean AUC, however few their members.
    balanced: bool = True


@dataclass(frozen=True, eq=False)
class Tree:
    """Split k asks a question at `nodes[k]`, and leads to node 2k + 1 for no and 2k + 2 for yes."""

    nodes: np.ndarray
    columns: np.ndarray  #: the question is whether this column ...
    minimums: np.ndarray  #: ... holds at least this value
    counts: np.ndarray  #: (nodes, classes), the training rows that reach each node
    #: (splits, classes), the share of each whole class that would answer yes, if known.
    rates: np.ndarray | None = None

    @property
    def leaves(self) -> np.ndarray:
        return np.delete(np.arange(len(self.counts)), self.nodes)

    @cached_property
    def chances(self) -> np.ndarray:
        """(nodes, classes). A class that a leaf lacks is likelier the nearer to it it was seen."""
        chances = self.counts / np.maximum(self.counts.sum(axis=1, keepdims=True), 1)
        for split, parent in enumerate(self.nodes):
            children = slice(2 * split + 1, 2 * split + 3)
            if self.rates is None:
                expected = SHRINKAGE * chances[parent]
            else:
                expected = chances[parent] * [1 - self.rates[split], self.rates[split]]
                expected *= INFORMED_SHRINKAGE / expected.sum(axis=1, keepdims=True)
            members = self.counts[children] + expected
            chances[children] = members / members.sum(axis=1, keepdims=True)
        return chances

    @property
    def training_mauc(self) -> float:
        """The mean AUC on the rows that the tree was grown from, which its counts determine."""
        counts = self.counts[self.leaves]
        order = np.argsort(self.chances[self.leaves], axis=0)
        members = np.take_along_axis(counts, order, axis=0)
        outsiders = counts.sum(axis=1)[order] - members
        wins = (members * (outsiders.cumsum(axis=0) - outsiders / 2)).sum(axis=0)
        return mean_auc(np.stack([wins, members.sum(axis=0) * outsiders.sum(axis=0)]))

    def path(self, node: int) -> list[tuple[int, bool]]:
        """The splits that lead from the root to `node`, each with its answer."""
        steps = []
        while node:
            split, answer = divmod(node - 1, 2)
            steps.append((split, bool(answer)))
            node = int(self.nodes[split])
        return steps[::-1]

    def apply(self, matrix: csr_array) -> np.ndarray:
        """The leaf that each row reaches."""
        return self.descend(matrix[:, self.columns].toarray())

    def descend(self, asked: np.ndarray) -> np.ndarray:
        """The same, from a dense table of just the `columns`."""
        answers = asked >= self.minimums
        reached = np.zeros(len(asked), np.int64)
        for split, node in enumerate(self.nodes):
            here = reached == node
            reached[here] = 2 * split + 1 + answers[here, split]
        return reached

    def scores(self, matrix: csr_array) -> np.ndarray:
        return self.chances[self.apply(matrix)]


def grow_tree(matrix: csr_array, rows: np.ndarray, codes: np.ndarray, growth: Growth) -> Tree:
    """Learn the class numbers `codes` of `rows`. Of equally good columns, the first is asked."""
    sizes = np.bincount(codes)
    weights = 1 / np.maximum(sizes, 1) if growth.balanced else np.ones(len(sizes))
    order = np.argsort(codes, kind="stable")
    values = np.empty(matrix.nnz, np.uint8)
    np.minimum(matrix.data, growth.max_count, out=values, casting="unsafe")
    members = np.arange(len(rows) + 1.0)
    questions, counts = _grow(
        (matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False), values),
        (matrix.shape[1], growth.max_count, growth.min_leaf),
        rows[order].astype(np.int64),
        codes[order].astype(np.int64),
        weights,
        members * np.log(np.maximum(members, 1)),
        min(growth.max_splits, len(rows) // growth.min_leaf),
    )
    nodes, columns, minimums = questions.T
    return Tree(nodes, columns, minimums, counts)


Sparse = tuple[np.ndarray, np.ndarray, np.ndarray]


@kernel
def _grow(
    matrix: Sparse,
    limits: tuple[int, int, int],
    rows: np.ndarray,
    codes: np.ndarray,
    weights: np.ndarray,
    n_log_n: np.ndarray,
    max_splits: int,
) -> tuple[np.ndarray, np.ndarray]:
    """The (node, column, minimum) of each split, and each node's class counts."""
    starts, columns, values = matrix
    counts = np.zeros((2 * max_splits + 1, len(weights)), np.int64)
    best = np.zeros((2 * max_splits + 1, 2), np.int64)
    gains = np.zeros(2 * max_splits + 1)
    questions = np.zeros((max_splits, 3), np.int64)
    reached = np.zeros(len(rows), np.int64)
    for code in codes:
        counts[0, code] += 1
    splits = 0
    while splits < max_splits:
        for new in range(max(0, 2 * splits - 1), 2 * splits + 1):
            gains[new], best[new, 0], best[new, 1] = _best_question(
                matrix, limits, rows, reached, new, codes, counts[new], weights, n_log_n
            )
        node = 0
        for other in range(2 * splits + 1):
            if gains[other] > gains[node]:
                node = other
        if gains[node] == 0:
            break
        gains[node] = 0
        column, minimum = best[node, 0], best[node, 1]
        questions[splits, 0], questions[splits, 1], questions[splits, 2] = node, column, minimum
        for member, row in enumerate(rows):
            if reached[member] == node:
                answer = False
                for entry in range(starts[row], starts[row + 1]):
                    answer |= (columns[entry] == column) & (values[entry] >= minimum)
                reached[member] = 2 * splits + 1 + answer
                counts[reached[member], codes[member]] += 1
        splits += 1
    return questions[:splits], counts[: 2 * splits + 1]


@kernel
def _best_question(
    matrix: Sparse,
    limits: tuple[int, int, int],
    rows: np.ndarray,
    reached: np.ndarray,
    node: int,
    codes: np.ndarray,
    sizes: np.ndarray,
    weights: np.ndarray,
    n_log_n: np.ndarray,
) -> tuple[float, int, int]:
    """The gain, column and minimum of a node's best question, or no gain. Rows are by class."""
    starts, columns, values = matrix
    width, max_count, min_leaf = limits
    total, total_weight = 0, 0.0
    for code, size in enumerate(sizes):
        total += size
        total_weight += size * weights[code]
    best = (0.0, 0, 0)
    if total < 2 * min_leaf:
        return best

    # For each question: the rows that say yes, their weight, and the entropy of the answer
    # within the classes. A class adds only to the columns that it touches.
    yes = np.zeros((width, max_count), np.int64)
    yes_weight = np.zeros((width, max_count))
    noise = np.zeros((width, max_count))
    histogram = np.zeros((width, max_count + 1), np.int32)
    last_class = np.zeros(width, np.int64)
    touched = np.zeros(width, np.int64)
    n_touched = seen = 0
    for member, row in enumerate(rows):
        if reached[member] != node:
            continue
        code = codes[member]
        for entry in range(starts[row], starts[row + 1]):
            column = columns[entry]
            histogram[column, values[entry]] += 1
            if last_class[column] != code + 1:
                last_class[column] = code + 1
                touched[n_touched] = column
                n_touched += 1
        seen += 1
        if seen < sizes[code]:
            continue
        for column in touched[:n_touched]:
            have = 0
            for step in range(max_count - 1, -1, -1):
                have += histogram[column, step + 1]
                histogram[column, step + 1] = 0
                yes[column, step] += have
                yes_weight[column, step] += have * weights[code]
                entropy = n_log_n[seen] - n_log_n[have] - n_log_n[seen - have]
                noise[column, step] += entropy * weights[code]
        n_touched = seen = 0

    for column in range(width):
        for step in range(max_count):
            if min_leaf <= yes[column, step] <= total - min_leaf:
                share = yes_weight[column, step] / total_weight
                entropy = -share * np.log(share) - (1 - share) * np.log(1 - share)
                gain = entropy * total_weight - noise[column, step]
                if gain > best[0] + NO_GAIN * total_weight:
                    best = (gain, column, step + 1)
    return best
