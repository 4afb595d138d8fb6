"""Structures' graphlet frequencies beside those of their null graphs."""

import numpy as np

from distgraph.graphlets.batch import GraphBatch
from distgraph.graphlets.census import Census, draw_subgraphs, take_census
from distgraph.graphlets.dictionary import Dictionary
from distgraph.graphlets.nulls import rewire_half_edges, swap_edges
from distgraph.seeds import generator
from distgraph.settings.graphlets import GraphletOptions

#: A frequency of one. Frequencies are summed as integers, with room for 100 million structures.
UNIT = 1 << 36


def compare_with_nulls(
    real: GraphBatch, seeds: np.ndarray, groups: np.ndarray, options: GraphletOptions
) -> tuple[Dictionary, np.ndarray]:
    """The sums of some graphs, and the paired entries that the tests need.

    An entry is a column of code, group and frequency, for a graphlet in a graph or, with the
    frequency negated, in its first null graph. The sums are `support`, `frequency`, `null` (the
    mean over a graph's null graphs), `entries`, and the support when `explored` in the first pass.

    Only one null graph is paired with a real one. If a graphlet is not enriched, the two can then
    change places, which is what a sign flip assumes. A mean over null graphs cannot: for a rare
    graphlet it is mostly a little above the real graph's zero, and would look like depletion.
    """
    paper = options.null == "half-edges" and not real.topological
    randomise = rewire_half_edges if paper else swap_edges
    census, explored = _survey(real, seeds, options)
    paired = [np.stack([census.codes, groups[census.graphs], _in_units(census)])]
    own = Dictionary.listing(census.codes, support=1, frequency=_in_units(census), entries=1)
    sums = Dictionary.merge([own, Dictionary.listing(explored, explored=1)])
    for draw in range(options.null_graphs):
        null = randomise(real, _branch(seeds, "null", draw))
        census, _ = _survey(null, _branch(seeds, "null census", draw), options)
        if draw == 0:
            paired.append(np.stack([census.codes, groups[census.graphs], -_in_units(census)]))
        share = _in_units(census, options.null_graphs)
        random = Dictionary.listing(census.codes, null=share, entries=draw == 0)
        sums = Dictionary.merge([sums, random])
    return sums, np.concatenate(paired, axis=1)


def _survey(
    batch: GraphBatch, seeds: np.ndarray, options: GraphletOptions
) -> tuple[Census, np.ndarray]:
    """The census that frequencies come from, and the codes of the first pass.

    The second pass draws the same subgraphs whatever the first has found, so both are made at
    once, and what the first missed is set aside when the whole dictionary is known.
    """
    census = take_census(batch, options.sizes(batch.topological), options.budget, seeds)
    if options.sampling == "census":
        return census, census.codes
    first, second = (
        draw_subgraphs(census, options.samples, _branch(seeds, "pass", number)) for number in (1, 2)
    )
    return second, first.codes


def _branch(seeds: np.ndarray, *names: object) -> np.ndarray:
    """Each graph's seed for one purpose."""
    return seeds ^ generator(0, *names).integers(np.iinfo(np.int64).max)


def _in_units(census: Census, divisor: int = 1) -> np.ndarray:
    """Frequencies as integers, rounded up so that none becomes zero."""
    return np.ceil(census.frequencies * (UNIT / divisor)).astype(np.int64)
