"""Options of the main job, which are those of all its stages."""

from distgraph.settings.classifier import ClassifierOptions
from distgraph.settings.common import Labelled
from distgraph.settings.evaluation import EvaluationOptions
from distgraph.settings.graphlets import GraphletOptions
from distgraph.settings.motifs import MotifOptions


class RunSettings(EvaluationOptions, ClassifierOptions, MotifOptions, GraphletOptions, Labelled):
    pass
