import networkx as nx
import numpy as np
import pytest
from scipy import stats

from distgraph.graphlets.batch import GraphBatch
from distgraph.graphlets.census import size_of
from distgraph.graphlets.notation import Graphlet, name_graphlets
from distgraph.graphlets.nulls import swap_edges
from distgraph.graphlets.significance import permute_groups
from tests.graphlets import oracles
from tests.graphlets.oracles import element_graph, random_graph

RING = "EEEE:1-2,1-4,2-3,3-4"


def assess(graphs, groups=None, seeds=None, **options):
    groups = np.arange(len(graphs)) if groups is None else groups
    seeds = np.random.default_rng(0).integers(2**63, size=len(graphs)) if seeds is None else seeds
    return oracles.assess(GraphBatch.of(graphs), seeds, groups, **options)[0]


def with_ring(seed):
    """A random tree with a ring of four strands hanging from it."""
    tree = random_graph(seed, 16, 0)
    graph = nx.Graph([*tree.edges.tolist(), (0, 16), (16, 17), (17, 18), (18, 19), (19, 16)])
    return element_graph(graph, [*tree.labels, 1, 1, 1, 1])


@pytest.fixture(scope="module")
def planted():
    return [with_ring(seed) for seed in range(40)]


@pytest.mark.parametrize(
    "options", [{}, {"null": "half-edges", "sampling": "two-pass", "null_graphs": 1}]
)
def test_a_planted_graphlet_is_found(planted, options):
    tested = assess(planted, graphlet_sizes=4, **options)
    assert name_graphlets(tested.codes[tested.significant]) == [RING]
    assert tested.support[tested.significant] == tested.groups[tested.significant] == 40


@pytest.mark.parametrize("relatives", [1, 4])
def test_null_against_null_is_not_significant(relatives):
    """Tests of one collection are correlated, so it is drawn many times.

    Relatives have one graph but null graphs of their own. A rare graphlet is then in more groups
    of null graphs than of real ones, and the correction holds only for enrichment.
    """
    rng, groups = np.random.default_rng(0), np.arange(160) // relatives
    trees = GraphBatch.of([random_graph(group, 8 + group % 9, 0) for group in groups.tolist()])
    raw, adjusted = [], []
    for _ in range(20):
        shared, own = rng.integers(2**63, size=(2, len(groups)))
        null = swap_edges(trees, shared[groups])
        tested, _ = oracles.assess(null, own, groups, graphlet_sizes="4-6", null_graphs=2)
        raw += tested.p[tested.groups >= 10].tolist()
        adjusted.append(tested.p_holm[(tested.ratio > 1) | (relatives == 1)].min())
    assert 0.03 < np.mean(np.array(raw) < 0.05) < 0.065
    assert np.sum(np.array(adjusted) < 0.05 / 3) <= 2


def test_copies_change_no_test_unless_they_are_taken_as_unrelated(planted):
    groups = np.tile(np.arange(6), 10)
    once = assess(planted[:6], seeds=np.arange(6))
    tenfold = assess(planted[:6] * 10, groups, seeds=groups)
    for name in ("codes", "groups", "p", "ratio", "frequency"):
        assert getattr(tenfold, name) == pytest.approx(getattr(once, name), rel=1e-12)
    assert not tenfold.significant.any()
    assert assess(planted[:6] * 10).significant.any()


def test_blocks_change_no_result(planted):
    whole, blocked = assess(planted), assess(planted, entries=100)
    for name, values in vars(whole).items():
        assert np.array_equal(values, getattr(blocked, name))


def test_frequencies_are_shares_of_each_size_and_holm_runs_within_it(planted):
    tested = assess(planted)
    for size in range(4, 8):
        own = size_of(tested.codes) == size
        assert tested.frequency[own].sum() == pytest.approx(1)
        assert tested.p_holm[own].min() == min(1, tested.p[own].min() * own.sum())


def test_the_ratio_filter_and_the_level_are_settable(planted):
    tested = assess(planted, min_ratio=0)
    assert np.array_equal(tested.significant, tested.p_holm < 0.05)
    assert tested.significant.sum() > assess(planted).significant.sum()
    assert not assess(planted, graphlet_sizes=4, alpha=1e-15).significant.any()


def test_graphlets_that_the_first_pass_misses_are_counted_as_unknown(planted):
    tested = assess(planted, graphlet_sizes=7, sampling="two-pass", samples=5)
    assert 0.2 < tested.unknown[7] < 1
    assert tested.frequency.sum() + tested.unknown[7] == pytest.approx(1)


def test_groups_are_flipped_whole():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(8), rng.integers(1, 5, 8))
    real, null = rng.integers(1, 1000, (2, len(groups))) + np.array([[200], [0]])
    code = Graphlet.parse(RING).code
    paired = np.stack([np.full(2 * len(groups), code), np.tile(groups, 2), np.append(real, -null)])
    p, supporting = permute_groups(np.array([code]), paired, np.bincount(groups))
    means = [(real - null)[groups == group].mean() for group in range(8)]
    exact = stats.permutation_test((means,), np.sum, permutation_type="samples")
    assert (p[0], supporting[0]) == (pytest.approx(exact.pvalue), 8)
