"""Options of the job that reruns the graphlet paper. Its own values are in a job file."""

from distgraph.settings.base import option
from distgraph.settings.common import Labelled
from distgraph.settings.evaluation import EvaluationOptions
from distgraph.settings.graphlets import GraphletOptions
from distgraph.settings.motifs import ContactOptions
from distgraph.settings.strings import StringOptions


class GraphletPaperSettings(
    Labelled, GraphletOptions, ContactOptions, EvaluationOptions, StringOptions
):
    example: str | None = option(None, "The structure whose graph is figure 2.", metavar="ID")
