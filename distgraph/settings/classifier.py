"""The options of `train` and `classify`."""

from distgraph.settings.base import Settings, option
from distgraph.settings.common import Common, Labelled


class ClassifierOptions(Settings):
    calibration_trials: int = option(
        240,
        "How many training structures are held out and classified, to calibrate confidence. "
        "With 0, the built-in calibration stands.",
        low=0,
        high=100_000,
    )


class TrainSettings(ClassifierOptions, Labelled):
    pass


class ClassifySettings(Common):
    min_confidence: float = option(
        0.85, "The confidence that a level needs to be given as `label`.", low=0, high=1
    )
    top: int = option(5, "How many matches of each structure go in hits.tsv.", low=1, high=10_000)
    superpose: bool = option(
        False,
        "Write each domain with its match laid on it to superposed/, with scripts for PyMOL and "
        "ChimeraX that colour the shared motifs.",
    )
