import numpy as np
import pytest

from distgraph.structure.protein import UNKNOWN
from distgraph.structure.relatives import cluster_sequences


def random_sequence(rng, length):
    return rng.integers(UNKNOWN, size=length, dtype=np.uint8)


def descendant(rng, sequence, identity):
    changed = rng.random(len(sequence)) > identity
    copy = np.where(changed, random_sequence(rng, len(sequence)), sequence)
    cut = rng.integers(20, len(copy) - 20)
    return np.delete(copy, range(cut, cut + 3)).tobytes()


@pytest.mark.parametrize(("identity", "least", "most"), [(0.9, 1, 1), (0.55, 0.9, 1), (0.2, 0, 0)])
def test_relatives_join_and_strangers_do_not(identity, least, most):
    rng = np.random.default_rng(0)
    ancestors = [random_sequence(rng, rng.integers(100, 300)) for _ in range(100)]
    sequences = [each.tobytes() for each in ancestors]
    groups = cluster_sequences(sequences + [descendant(rng, each, identity) for each in ancestors])
    assert len(set(groups[:100])) == 100
    assert least <= np.mean(groups[:100] == groups[100:]) <= most


def test_copies_and_order_change_nothing():
    rng = np.random.default_rng(1)
    sequences = [random_sequence(rng, length).tobytes() for length in (1, 2, 3, 8, 8, 50, 200)]
    groups = cluster_sequences(sequences)
    assert len(set(groups)) == len(sequences)
    order = rng.integers(len(sequences), size=70)
    assert np.array_equal(cluster_sequences([sequences[i] for i in order]), groups[order])
