import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier

from distgraph.learn.regularisation import regularise
from distgraph.learn.tree import Growth, grow_tree


def noisy_classes(seed, rows=900, columns=40, classes=6):
    rng = np.random.default_rng(seed)
    codes = rng.choice(classes, rows, p=rng.dirichlet(np.full(classes, 8)))
    return rng.poisson(rng.gamma(1, 0.7, (classes, columns))[codes]), codes


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("balanced", [False, True])
@pytest.mark.parametrize("max_count", [1, 3])
def test_leaves_equal_those_of_scikit_learn(seed, balanced, max_count):
    table, codes = noisy_classes(seed)
    matrix = sparse.csr_array(table)
    tree = grow_tree(matrix, np.arange(len(codes)), codes, Growth(9, 15, max_count, balanced))
    capped = np.minimum(table, max_count)
    oracle = DecisionTreeClassifier(
        criterion="entropy",
        max_leaf_nodes=10,
        min_samples_leaf=15,
        class_weight="balanced" if balanced else None,
    ).fit(capped, codes)
    assert len(tree.leaves) == 10
    assert len(set(zip(tree.apply(matrix), oracle.apply(capped), strict=True))) == 10


def test_only_the_given_rows_are_learnt_from():
    table, codes = noisy_classes(0)
    rows = np.arange(0, len(codes), 2)
    part = grow_tree(sparse.csr_array(table), rows, codes[rows], Growth(12, 5, 2))
    alone = grow_tree(sparse.csr_array(table[rows]), rows // 2, codes[rows], Growth(12, 5, 2))
    assert np.array_equal(part.columns, alone.columns)
    assert np.array_equal(part.counts, alone.counts)


def test_training_mauc_agrees_with_scikit_learn():
    table, codes = noisy_classes(1)
    matrix = sparse.csr_array(table)
    tree = grow_tree(matrix, np.arange(len(codes)), codes, Growth(25, 5))
    expected = roc_auc_score(codes, tree.scores(matrix), multi_class="ovr")
    assert tree.training_mauc == pytest.approx(expected)


def test_a_path_selects_the_rows_of_its_leaf():
    table, codes = noisy_classes(2)
    matrix = sparse.csr_array(table)
    tree = grow_tree(matrix, np.arange(len(codes)), codes, Growth(15, 5, 3))
    for leaf in tree.leaves:
        tests = [
            (table[:, tree.columns[split]] >= tree.minimums[split]) == answer
            for split, answer in tree.path(leaf)
        ]
        assert np.array_equal(np.all(tests, axis=0), tree.apply(matrix) == leaf)


@pytest.mark.parametrize("columns", [0, 3])
def test_a_tree_with_nothing_to_ask_gives_the_shares(columns):
    matrix = sparse.csr_array(np.ones((4, columns)))
    tree = grow_tree(matrix, np.arange(4), np.array([0, 1, 1, 1]), Growth(5, 1))
    assert tree.scores(matrix).tolist() == [[0.25, 0.75]] * 4


def test_lambda_of_the_papers_trees_is_the_papers():
    leaves = np.array([23, 24, 24, 16]) + 1
    assert round(regularise(np.full(4, 0.15), leaves, 1357).weight, 1) == 1.3


def test_lambda_minimises_the_distance_to_the_bound_and_small_trees_win_ties():
    leaves, risks = np.array([90, 40, 12]), np.array([0.1, 0.1, 0.1])
    fit = regularise(risks, leaves, 800)
    weights = np.linspace(0, 3, 3001)
    errors = ((risks + weights[:, None] * np.sqrt(leaves / 800) - fit.bound) ** 2).sum(axis=1)
    assert fit.weight == pytest.approx(weights[errors.argmin()], abs=1e-3)
    assert fit.chosen == 2
