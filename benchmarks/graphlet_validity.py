"""Whether the graphlet tests can be trusted on scop40mini.   python -m benchmarks.graphlet_validity

Null graphs are tested as if they were real, and real p-values are set beside a convolution.
"""

import contextlib

import numpy as np

from distgraph.energy.interactions import compute_interactions
from distgraph.errors import UnsuitableError
from distgraph.graphlets.counting import batch_graphs, derive_seeds
from distgraph.graphlets.nulls import swap_edges
from distgraph.io.structures import read_protein
from distgraph.settings.graphlets import GraphletOptions
from tests.graphlets.oracles import assess
from tests.learn.test_permutation import exact_p
from tests.shared_data import data_set

OPTIONS = GraphletOptions()
REPEATS = 5
GRID = 200_000  # Steps in the sum of a graphlet's absolute differences.
COMPARED = 400


def read_structures():
    for path in sorted(data_set("scop40mini").iterdir()):
        with contextlib.suppress(UnsuitableError):
            yield compute_interactions(read_protein(path), OPTIONS)


def null_against_null(structures, topological):
    real, groups = batch_graphs(structures, OPTIONS, topological), np.arange(len(structures))
    every, common, significant = [], [], 0
    for repeat in range(REPEATS):
        null = swap_edges(real, derive_seeds(structures, REPEATS + repeat))
        tested, _ = assess(null, derive_seeds(structures, repeat), groups, null_graphs=1)
        every.append(np.mean(tested.p < 0.05))
        common.append(np.mean(tested.p[tested.support >= 20] < 0.05))
        significant += np.sum(tested.p_holm < 0.05)
    print(
        f"{'Topological' if topological else 'Plain'}, {REPEATS} repeats: p < 0.05 for "
        f"{np.mean(every):.1%} of all graphlets and {np.mean(common):.1%} of those in 20 or more "
        f"graphs; {significant} passed Holm's correction"
    )


def against_convolution(structures):
    real, groups = batch_graphs(structures, OPTIONS, False), np.arange(len(structures))
    tested, paired = assess(real, derive_seeds(structures, 0), groups, null_graphs=1)
    large = np.flatnonzero(tested.support > 24)
    chosen = np.random.default_rng(0).choice(large, COMPARED, replace=False)
    exact = []
    for code in tested.codes[chosen]:
        differences = np.bincount(*paired[1:, paired[0] == code])
        steps = np.ceil(np.abs(differences) * GRID / np.abs(differences).sum())
        exact.append(exact_p((np.sign(differences) * steps).astype(int)))
    ratios, tail = tested.p[chosen] / exact, np.array(exact) < 1e-4
    for name, own in (("all", ratios), ("p < 1e-4", ratios[tail])):
        spread = np.percentile(own, [0, 5, 50, 95, 100]).round(2)
        print(f"p over the convolution's, {name} ({len(own)}): percentiles 0-5-50-95-100 {spread}")
    print(f"Smallest p compared: {min(exact):.0e}")


if __name__ == "__main__":
    structures = list(read_structures())
    null_against_null(structures, topological=False)
    null_against_null(structures, topological=True)
    against_convolution(structures)
