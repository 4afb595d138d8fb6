"""Structures' graphlet frequencies beside those of their null graphs."""

from collections.abc import Sequence

import numpy as np

from distgraph.energy.interactions import Interactions
from distgraph.graphlets.batch import GraphBatch
from distgraph.graphlets.census import Census, draw_subgraphs, take_census
from distgraph.graphlets.counting import batch_graphs, derive_seeds
from distgraph.graphlets.dictionary import Dictionary
from distgraph.graphlets.nulls import rewire_half_edges, swap_edges
from distgraph.settings.graphlets import ComparisonOptions

#: A frequency of one. Frequencies are summed as integers, with room for 100 million structures.
UNIT = 1 << 36


def compare_with_nulls(
    structures: Sequence[Interactions],
    groups: np.ndarray,
    options: ComparisonOptions,
    topological: bool,
    seed: int,
) -> tuple[Dictionary, np.ndarray]:
    """The sums of some structures, and the paired entries that the tests need.

    An entry is a column of code, group and frequency, for a graphlet in a structure or, with the
    frequency negated, in its first null graph.

    The sums are `support`, `frequency`, `null` (the mean over a structure's null graphs), the
    number of `entries`, and how many structures had the graphlet when `explored` in the first pass.

    Only one null graph is paired with a structure. If a graphlet is not enriched, the two can then
    change places, which is what a sign flip assumes. A mean over null graphs cannot: for a rare
    graphlet it is mostly a little above the structure's zero, and would look like depletion.
    """
    real = batch_graphs(structures, options, topological)
    paper = options.null == "half-edges" and not topological
    randomise = rewire_half_edges if paper else swap_edges

    def survey(batch: GraphBatch, *names: object) -> tuple[Census, np.ndarray]:
        """The census that frequencies come from, and the codes of the first pass."""
        seeds = derive_seeds(structures, seed, *names)
        census = take_census(batch, options.sizes(topological), options.budget, seeds)
        if options.sampling == "census":
            return census, census.codes
        first = draw_subgraphs(census, options.samples, seeds ^ 1)
        return draw_subgraphs(census, options.samples, seeds), first.codes

    def pair(census: Census, sign: int) -> np.ndarray:
        return np.stack([census.codes, groups[census.graphs], sign * _in_units(census)])

    census, explored = survey(real, "census")
    paired = [pair(census, 1)]
    sums = Dictionary.merge(
        [
            Dictionary.listing(census.codes, support=1, frequency=_in_units(census), entries=1),
            Dictionary.listing(explored, explored=1),
        ]
    )
    for draw in range(options.null_graphs):
        batch = randomise(real, derive_seeds(structures, seed, "null", draw))
        census, _ = survey(batch, "null census", draw)
        if draw == 0:
            paired.append(pair(census, -1))
        share = _in_units(census, options.null_graphs)
        sums = Dictionary.merge(
            [sums, Dictionary.listing(census.codes, null=share, entries=draw == 0)]
        )
    return sums, np.concatenate(paired, axis=1)


def _in_units(census: Census, divisor: int = 1) -> np.ndarray:
    """Frequencies as integers, rounded up so that none becomes zero."""
    return np.ceil(census.frequencies * (UNIT / divisor)).astype(np.int64)
