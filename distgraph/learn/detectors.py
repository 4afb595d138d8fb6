"""Predicting from a table of measurements which of many things are present, with a tree each."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from distgraph.learn.metrics import matthews
from distgraph.learn.tree import Growth, Tree, grow_tree

#: Each measurement is cut at up to this many of its values in the training rows.
CUTS = 32
GROWTH = Growth(max_splits=6, min_leaf=10, max_count=CUTS, balanced=False)
RIDGE_PENALTY = 3000.0


@dataclass(frozen=True, eq=False)
class Detectors:
    """The trees, padded to one size and laid out as in `Tree`. The first axis is the things'."""

    splits: np.ndarray  #: how many splits each tree has
    nodes: np.ndarray
    columns: np.ndarray
    minimums: np.ndarray  #: in the units of what is asked about
    counts: np.ndarray  #: (things, nodes, 2), the training rows without and with the thing
    cutoffs: np.ndarray  #: the least chance that is called present
    training_mccs: np.ndarray
    #: (things, measurements). If it has columns, each tree asks about its thing's weighted sum.
    weights: np.ndarray

    def chances(self, table: np.ndarray) -> np.ndarray:
        """(rows, things): how likely each thing is."""
        weighted = self.weights.shape[1] > 0
        sums = np.sqrt(table) @ self.weights.T if weighted else table
        chances = np.empty((len(table), len(self.splits)))
        for thing, n in enumerate(self.splits):
            asked = self.nodes[thing, :n], self.columns[thing, :n], self.minimums[thing, :n]
            tree = Tree(*asked, self.counts[thing, : 2 * n + 1])
            chances[:, thing] = tree.chances[tree.descend(sums[:, tree.columns]), 1]
        return chances


class _Ranked(NamedTuple):
    """Measurements as the number of cuts that each reaches, which is what a tree asks about."""

    matrix: csr_array
    cuts: np.ndarray  #: (columns, CUTS), ascending

    @classmethod
    def of(cls, table: np.ndarray) -> _Ranked:
        cuts = np.zeros((table.shape[1], CUTS))
        ranks = np.zeros(table.shape, np.uint8)
        for column, values in enumerate(table.T):
            # A cut at the least value, which for most patterns is absence, would split nothing.
            above = np.sort(values[values > values.min()])
            found = np.unique(above)
            if len(found) > CUTS:
                found = np.unique(above[np.arange(CUTS) * len(above) // CUTS])
            cuts[column, : len(found)] = found
            ranks[:, column] = np.searchsorted(found, values, side="right")
        return cls(csr_array(ranks), cuts)


def learn_plain(table: np.ndarray, present: np.ndarray) -> Detectors:
    """Trees that ask about single measurements. `present` is (rows, things)."""
    ranked = _Ranked.of(table)
    trees = [_grow(ranked, each) for each in present.T]
    return _pack(trees, np.zeros((len(trees), 0), np.float32))


def learn_weighted(table: np.ndarray, present: np.ndarray, emphasis: np.ndarray) -> Detectors:
    """Trees that each ask about one weighted sum of the measurements' square roots.

    Ridge regression gives the weights, and shrinks less where `emphasis` is higher. The trees
    learn from leave-one-out sums, so that their chances are those of rows never seen.
    """
    roots = np.sqrt(table, dtype=np.float64)
    spread = roots.std(axis=0)
    scales = np.divide(emphasis, spread, out=np.zeros(len(spread)), where=spread > 1e-6)
    inputs = (roots - roots.mean(axis=0)) * scales
    solver = np.linalg.solve(inputs.T @ inputs + RIDGE_PENALTY * np.eye(len(scales)), inputs.T)
    leverages = np.einsum("ij,ji->i", inputs, solver)
    weights = ((solver @ present).T * scales).astype(np.float32)
    sums = roots @ weights.T
    trees = []
    for thing, (own, facts) in enumerate(zip(sums.T, present.T, strict=True)):
        residuals = (facts - facts.mean()) - (own - own.mean())
        unseen = own - residuals * leverages / (1 - leverages)
        trees.append(_grow(_Ranked.of(unseen[:, None]), facts, first_column=thing))
    return _pack(trees, weights)


def _grow(ranked: _Ranked, present: np.ndarray, first_column: int = 0) -> Tree:
    tree = grow_tree(ranked.matrix, np.arange(len(present)), present.astype(np.int64), GROWTH)
    counts = np.zeros((len(tree.counts), 2), np.int64)
    counts[:, : tree.counts.shape[1]] = tree.counts
    minimums = ranked.cuts[tree.columns, tree.minimums - 1]
    return Tree(tree.nodes, tree.columns + first_column, minimums, counts)


def _best_cutoff(tree: Tree) -> tuple[float, float]:
    """The cutoff with the best MCC on the training rows, and that MCC."""
    leaves = tree.leaves
    leaves = leaves[np.argsort(-tree.chances[leaves, 1], kind="stable")]
    both, called = tree.counts[leaves, 1].cumsum(), tree.counts[leaves].sum(axis=1).cumsum()
    mccs = matthews(both, called, both[-1], called[-1])
    return (tree.chances[leaves[mccs.argmax()], 1], mccs.max()) if mccs.max() > 0 else (0.5, 0.0)


def _pack(trees: list[Tree], weights: np.ndarray) -> Detectors:
    shape = len(trees), GROWTH.max_splits
    nodes, columns, minimums = np.zeros(shape, int), np.zeros(shape, int), np.zeros(shape)
    counts = np.zeros((len(trees), 2 * GROWTH.max_splits + 1, 2), int)
    splits = np.array([len(tree.nodes) for tree in trees], int)
    for thing, (tree, n) in enumerate(zip(trees, splits, strict=True)):
        nodes[thing, :n], columns[thing, :n] = tree.nodes, tree.columns
        minimums[thing, :n], counts[thing, : 2 * n + 1] = tree.minimums, tree.counts
    cutoffs, mccs = np.reshape([_best_cutoff(tree) for tree in trees], (-1, 2)).T
    return Detectors(splits, nodes, columns, minimums, counts, cutoffs, mccs, weights)
