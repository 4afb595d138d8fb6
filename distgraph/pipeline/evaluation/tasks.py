"""The tasks of cross-validation: one for each split, target and classifier."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import dask
import numpy as np
from dask.delayed import Delayed

from distgraph.graphlets.notation import Graphlet
from distgraph.learn.features import Features
from distgraph.learn.metrics import Prediction
from distgraph.learn.models import FITTERS, Model, fit_prior, predict
from distgraph.learn.scorecard import Outcome, Target
from distgraph.learn.splits import Split
from distgraph.learn.tree_recipes import GrownTree, budget_tree, regularised_tree
from distgraph.pipeline.core.tasks import once
from distgraph.seeds import generator


class Learner(NamedTuple):
    """A classifier of feature vectors, with its settings."""

    classifier: str
    seed: int
    max_splits: int
    regularise: bool = False

    def grow(self, features: Features, rows: np.ndarray, codes: np.ndarray) -> GrownTree:
        if not self.regularise:
            return budget_tree(features.matrix, rows, codes, self.max_splits)
        sizes = np.array(list(map(_graphlet_size, features.names)))
        return regularised_tree(features.matrix, rows, codes, self.max_splits, sizes)

    def score(self, features: Features, split: Split, target: Target) -> Outcome:
        """Learn from the scored classes of the training part, and answer for the test part."""
        rows = target.among(split.train)
        if not len(rows):
            silence = np.full(len(split.test), ""), np.full(len(split.test), np.nan)
            return Outcome(split.test, *silence, np.zeros((2, len(target.classes))))
        seen, codes = np.unique(target.codes[rows], return_inverse=True)
        training_mauc = np.nan
        if self.classifier == "tree":
            tree = self.grow(features, rows, codes).tree
            model, training_mauc = Model(tree.scores), tree.training_mauc
        elif len(seen) > 1 and features.names:
            rng = generator(self.seed, self.classifier, target.name)
            model = FITTERS[self.classifier](features.matrix[rows], codes, rng)
        else:
            model = fit_prior(codes)
        prediction = predict(model, target.classes[seen], features.matrix[split.test])
        return Outcome.of(prediction, target, split.test)._replace(training_mauc=training_mauc)


@functools.lru_cache(maxsize=100_000)
def _graphlet_size(name: str) -> int:
    return Graphlet.parse(name).size


def learning_tasks(
    features: Sequence[Delayed], splits: Sequence[Split], targets: list[Target], learner: Learner
) -> dict[str, list[Delayed]]:
    """For each target, the task that gives each split's `Outcome`."""
    inputs = list(zip(features, map(once, splits), strict=True))
    return {
        target.name: [dask.delayed(learner.score)(*each, shared) for each in inputs]
        for target, shared in zip(targets, map(once, targets), strict=True)
    }


def scoring_tasks(
    predictions: Sequence[Delayed], splits: Sequence[Split], targets: list[Target]
) -> dict[str, list[Delayed]]:
    """The same for a classifier that makes its own predictions, at all levels at once."""
    inputs = list(zip(predictions, map(once, splits), strict=True))
    return {
        target.name: [dask.delayed(_score)(*each, shared) for each in inputs]
        for target, shared in zip(targets, map(once, targets), strict=True)
    }


def _score(predictions: dict[str, Prediction], split: Split, target: Target) -> Outcome:
    return Outcome.of(predictions[target.name], target, split.test)
