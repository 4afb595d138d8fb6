"""Two ways to a tree: within a budget of questions, or by the graphlet paper's model selection."""

from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from distgraph.learn.regularisation import regularise
from distgraph.learn.tree import Growth, Tree, grow_tree

#: The paper's grid of minimum split sizes: the fewest rows that a split may leave on a side.
MIN_SPLIT_SIZES = (5, 10, 15, 20, 25, 50)
MAX_COUNT = 4
#: A leaf holds at least this many rows, or fewer where a class has fewer to learn from.
MIN_LEAF = 5


@dataclass(frozen=True, eq=False)
class GrownTree:
    tree: Tree
    #: The columns of a table of the trees that this one was chosen from, if any.
    grid: dict[str, Any] = field(default_factory=dict)


def budget_tree(matrix: csr_array, rows: np.ndarray, codes: np.ndarray, splits: int) -> GrownTree:
    """The most telling questions about counts, with every class weighing the same."""
    sizes = np.bincount(codes)
    min_leaf = int(np.clip(sizes.min() // 2, 1, MIN_LEAF))
    tree = grow_tree(matrix, rows, codes, Growth(splits, min_leaf, MAX_COUNT))
    answers = matrix[:, tree.columns][rows].toarray() >= tree.minimums
    yes = np.reshape([np.bincount(codes, each) for each in answers.T], (-1, len(sizes)))
    return GrownTree(replace(tree, rates=(yes + 0.5) / (sizes + 1)))


def regularised_tree(
    matrix: csr_array, rows: np.ndarray, codes: np.ndarray, splits: int, sizes: np.ndarray
) -> GrownTree:
    """The least CR among trees on the presence of patterns of one size, which `sizes` gives."""
    trees, offered = [], np.unique(sizes) if len(sizes) else [0]
    for size in offered:
        columns = np.flatnonzero(sizes == size)
        of_size = matrix[:, columns]
        for min_leaf in MIN_SPLIT_SIZES:
            tree = grow_tree(of_size, rows, codes, Growth(splits, min_leaf, balanced=False))
            trees.append(replace(tree, columns=columns[tree.columns]))
    maucs = np.array([tree.training_mauc for tree in trees])
    leaves = np.array([len(tree.leaves) for tree in trees])
    fit = regularise(1 - maucs, leaves, len(rows))
    graphlet_sizes, min_split_sizes = zip(*product(offered, MIN_SPLIT_SIZES), strict=True)
    grid = {
        "graphlet_size": graphlet_sizes,
        "min_split_size": min_split_sizes,
        "splits": leaves - 1,
        "training_mauc": maucs,
        "lambda": np.full(len(trees), fit.weight),
        "cr": fit.penalised,
        "udb": fit.bound,
        "chosen": np.arange(len(trees)) == fit.chosen,
    }
    return GrownTree(trees[fit.chosen], grid)
