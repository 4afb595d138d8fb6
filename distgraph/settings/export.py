"""Options of `export`."""

from typing import Literal

from distgraph.settings.base import option
from distgraph.settings.common import Common, Labelled
from distgraph.settings.graphlets import GraphletOptions
from distgraph.settings.graphs import GraphOptions
from distgraph.settings.motifs import MotifOptions


class GraphChoice(GraphOptions):
    graph: Literal["energy", "topological"] = option(
        "energy", "The graph whose nodes and edges are written."
    )


class GraphsSettings(Common, GraphChoice):
    pass


class ExportSettings(Labelled, GraphChoice, GraphletOptions, MotifOptions):
    what: tuple[Literal["energies", "graphs", "features"], ...] = option(
        ("energies", "graphs", "features"), "What to write."
    )
    features: tuple[Literal["graphlets", "ant", "sequential"], ...] = option(
        ("graphlets",), "The patterns to write a feature matrix for."
    )
    matrix_format: Literal["tsv", "mtx"] = option(
        "tsv", "Write feature matrices in full, or sparse in Matrix Market format."
    )
