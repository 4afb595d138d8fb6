"""A tree of 25 splits on scop40mini's graphlets against scikit-learn's, in CPU time."""

import time

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from distgraph.estimators import GraphletVectorizer
from distgraph.learn.tree import Growth, grow_tree
from tests.shared_data import data_file, data_set

pytestmark = pytest.mark.benchmark(
    timer=time.process_time, max_time=2, warmup_iterations=1, warmup=True
)


@pytest.fixture(scope="module")
def superfamilies():
    paths = sorted(data_set("scop40mini").iterdir())
    labels = pd.read_csv(data_file("scop40mini-labels.tsv"), sep="\t", index_col=0).sccs
    names = [labels[path.stem].rpartition(".")[0] for path in paths]
    matrix = GraphletVectorizer(binary=True).fit_transform(paths)
    return matrix, np.unique(names, return_inverse=True)[1]


def test_distgraph(benchmark, superfamilies):
    matrix, codes = superfamilies
    tree = benchmark(grow_tree, matrix, np.arange(len(codes)), codes, Growth(25, 5))
    assert len(tree.leaves) == 26


def test_scikit_learn(benchmark, superfamilies):
    matrix, codes = superfamilies
    tree = DecisionTreeClassifier(
        criterion="entropy", max_leaf_nodes=26, min_samples_leaf=5, class_weight="balanced"
    )
    assert benchmark(tree.fit, matrix.tocsc(), codes).get_n_leaves() == 26
