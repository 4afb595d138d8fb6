"""Training and predicting in memory, for cross-validation and scikit-learn."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from distgraph.classifier.confidence import calibrate, plan_trials, run_trials
from distgraph.classifier.domains import find_domains
from distgraph.classifier.library import Library, pack
from distgraph.classifier.model import Model
from distgraph.classifier.profile import reference_profile
from distgraph.classifier.taxonomy import UNLABELLED, Taxonomy
from distgraph.errors import DistgraphError, UnsuitableError
from distgraph.learn.labels import Labels
from distgraph.learn.metrics import Prediction
from distgraph.settings.classifier import ClassifierOptions
from distgraph.structure.protein import Trace

_HITS_KEPT = 16


class Guesses(NamedTuple):
    """The main domain of each of some structures. Rows are padded with -1, 0 and NaN."""

    references: np.ndarray  #: (structures, hits)
    scores: np.ndarray  #: (structures, hits), positive
    confidence: np.ndarray  #: (structures, levels)


def fit(
    traces: Sequence[Trace], labels: Labels, options: ClassifierOptions, seed: int = 0
) -> Model:
    """A model of the traces that have a label and can serve as references."""
    profiles = {}
    for row in np.flatnonzero(labels.labelled).tolist():
        try:
            profiles[row] = reference_profile(traces[row])
        except UnsuitableError:
            continue
    if not profiles:
        raise DistgraphError("no labelled structure can serve as a reference")
    records, entries = pack(list(profiles.values()), np.array(list(profiles)), part=0)
    library, taxonomy = Library([records], entries), Taxonomy.of(labels.take(entries["row"]))
    trials = plan_trials(taxonomy, options.calibration_trials, seed)
    return Model(library, taxonomy, calibrate(taxonomy, run_trials(library, taxonomy, trials)))


def predict(model: Model, traces: Sequence[Trace]) -> dict[str, Prediction]:
    """The best guesses at each level. `scores` are sparse: a class's best match, if it has one."""
    return predictions_of(model.taxonomy, guess(model, traces))


def guess(model: Model, traces: Sequence[Trace]) -> Guesses:
    guesses = Guesses(
        np.full((len(traces), _HITS_KEPT), -1, np.int32),
        np.zeros((len(traces), _HITS_KEPT), np.float32),
        np.full((len(traces), len(model.taxonomy.levels)), np.nan),
    )
    for row, trace in enumerate(traces):
        for domain in find_domains(model, trace)[:1]:
            count = min(len(domain.references), _HITS_KEPT)
            guesses.references[row, :count] = domain.references[:count]
            guesses.scores[row, :count] = np.logaddexp(0, domain.scores[:count] / 10)
            guesses.confidence[row] = domain.confidence
    return guesses


def predictions_of(taxonomy: Taxonomy, guesses: Guesses) -> dict[str, Prediction]:
    from scipy.sparse import csr_array

    predictions = {}
    for k, (level, classes) in enumerate(taxonomy.classes.items()):
        codes = np.append(taxonomy.codes[:, k], UNLABELLED)[guesses.references]
        rows, ranks = np.nonzero(codes != UNLABELLED)
        # Hits come best first, so a class's first is its best.
        best = np.unique(rows * len(classes) + codes[rows, ranks], return_index=True)[1]
        rows, ranks = rows[best], ranks[best]
        cells = guesses.scores[rows, ranks], (rows, codes[rows, ranks])
        predictions[level] = Prediction(
            labels=np.append(classes, "")[codes[:, 0]],
            confidence=guesses.confidence[:, k],
            classes=classes,
            scores=csr_array(cells, shape=(len(codes), len(classes))),
        )
    return predictions
