"""Options of the graphlet census and its tests."""

from typing import ClassVar, Literal

from distgraph.errors import UsageError
from distgraph.settings.base import Sizes, option
from distgraph.settings.common import Labelled
from distgraph.settings.graphs import GraphOptions

#: The most nodes whose code fits into one integer.
LARGEST_GRAPHLET = 7

#: Beyond this nearly every topological graphlet is one of a kind, and their list has no bound.
LARGEST_TOPOLOGICAL = 5

GraphletKind = Literal["plain", "topological", "both"]


class CensusOptions(GraphOptions):
    """What is counted."""

    graphlet_sizes: Sizes = option(Sizes(4, 7), "Nodes in a plain graphlet, from 2 to 7.")
    topological_sizes: Sizes = option(Sizes(1, 5), "Nodes in a topological graphlet, up to 5.")
    budget: int = option(
        100_000,
        "Count exactly up to this many subgraphs of one size in a graph; beyond, sample as many.",
        low=1,
        high=10_000_000,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        _check("graphlet-sizes", self.graphlet_sizes, 2, LARGEST_GRAPHLET)
        _check("topological-sizes", self.topological_sizes, 1, LARGEST_TOPOLOGICAL)

    def sizes(self, topological: bool) -> Sizes:
        """The sizes of one kind, with an open end closed."""
        if topological:
            smallest, largest = self.topological_sizes
            return Sizes(smallest, largest or LARGEST_TOPOLOGICAL)
        smallest, largest = self.graphlet_sizes
        return Sizes(smallest, largest or LARGEST_GRAPHLET)


class GraphletOptions(CensusOptions):
    """How counts are sampled and tested."""

    sampling: Literal["census", "two-pass"] = option(
        "census", "Count subgraphs, or draw them in two passes as the paper does."
    )
    samples: int = option(
        1000, "Subgraphs drawn for each graph and size in each of two passes.", low=1, high=10**9
    )
    null: Literal["swaps", "half-edges"] = option(
        "swaps", "Randomise energy graphs by edge swaps, or by the paper's rewiring of half-edges."
    )
    null_graphs: int = option(
        5,
        "Random graphs a structure. The first is paired with it; the ratio uses all.",
        low=1,
        high=1000,
    )
    graphlet_kind: GraphletKind | None = option(
        None, "The graphlets to use. By default plain ones are tested, and classifiers get both."
    )
    alpha: float = option(
        0.05, "A significant graphlet's corrected p-value is below this.", low=0, high=1
    )
    min_ratio: float = option(
        10.0, "A significant graphlet is this many times as frequent as in the null.", low=0
    )

    def kinds(self, default: GraphletKind) -> list[bool]:
        """For each kind in use, whether it is the topological one."""
        kinds = {"plain": [False], "topological": [True], "both": [False, True]}
        return kinds[self.graphlet_kind or default]


class GraphletsSettings(GraphletOptions, Labelled):
    aliases: ClassVar = {"sizes": "graphlet_sizes", "kind": "graphlet_kind"}


def _check(name: str, sizes: Sizes, smallest: int, largest: int) -> None:
    if not smallest <= sizes.smallest <= (sizes.largest or largest) <= largest:
        raise UsageError(f"{name}: {sizes} is not within {smallest}-{largest}")
