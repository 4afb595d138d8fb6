"""The classifier of `train` and `classify`, as an estimator."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from distgraph.classifier.predict import Guesses, fit, guess
from distgraph.estimators.samples import StructureEstimator, read_structures
from distgraph.io.labels import read_labels
from distgraph.settings.classifier import ClassifierOptions


class StructureClassifier(ClassifierMixin, StructureEstimator):
    """Gives each structure the label of its best match. Dotted labels are a hierarchy."""

    def __init__(self, *, calibration_trials: int = ClassifierOptions.calibration_trials) -> None:
        self.calibration_trials = calibration_trials

    def fit(self, X: Iterable[Any], y: Any) -> Self:
        proteins, y = read_structures(X), column_or_1d(y)
        check_consistent_length(proteins, y)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        given = {f"sample{row}": str(label) for row, label in enumerate(y)}
        labels, _ = read_labels(given, list(given))
        self.model_ = fit(proteins, labels, ClassifierOptions.of(self.get_params()))
        self.reference_classes_ = codes[self.model_.library.entries["row"]]
        return self

    def predict(self, X: Iterable[Any]) -> np.ndarray:
        """The best guess, however unsure. A fragment too small to match gets the first class."""
        best = self._class_scores(X).argmax(axis=1)
        return self.classes_[best]

    def decision_function(self, X: Iterable[Any]) -> np.ndarray:
        """The score of each class's best match, or 0. Of two classes, the second's lead."""
        scores = self._class_scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict_confidence(self, X: Iterable[Any]) -> pd.DataFrame:
        """The chance that the best guess is right, with a column for each level of the labels."""
        return pd.DataFrame(self._guess(X).confidence, columns=self.model_.taxonomy.levels)

    def _guess(self, X: Iterable[Any]) -> Guesses:
        check_is_fitted(self, "model_")
        return guess(self.model_, read_structures(X))

    def _class_scores(self, X: Iterable[Any]) -> np.ndarray:
        guesses = self._guess(X)
        scores = np.zeros((len(guesses.scores), len(self.classes_)))
        rows = np.arange(len(scores))[:, None]
        np.maximum.at(scores, (rows, self.reference_classes_[guesses.references]), guesses.scores)
        return scores
