"""Options of the commands that predict graphlets from secondary-structure strings."""

from typing import ClassVar

from distgraph.settings.base import Settings, option
from distgraph.settings.common import Labelled
from distgraph.settings.evaluation import SplitOptions
from distgraph.settings.graphlets import GraphletOptions


class StringOptions(SplitOptions):
    graphlet_support: float = option(
        0.05, "Predict the graphlets that this share of the structures have.", low=0.01, high=1
    )
    plain_trees: bool = option(
        False, "Also score the paper's trees, which ask about single features of the string."
    )


class TrainStringsSettings(Labelled, GraphletOptions, StringOptions):
    aliases: ClassVar[dict[str, str]] = {"sizes": "graphlet_sizes"}


class PredictGraphletsSettings(Settings):
    min_mcc: float = option(
        0.5, "List only graphlets whose held-out MCC is at least this.", low=-1, high=1
    )
    top: int = option(50, "List at most this many graphlets for a string, likeliest first.", low=1)
