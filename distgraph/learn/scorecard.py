"""Which classes can be scored, and the scores that the splits add up to."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from distgraph.learn.metrics import (
    Prediction,
    defined_mean,
    mean_auc,
    positions,
    ranked_pairs,
    ratio,
)
from distgraph.learn.splits import Split

USUAL_MIN_CLASS = 10
CALIBRATION_BINS = 10


@dataclass(frozen=True, eq=False)
class Target:
    """One label column, with the classes that are scored."""

    name: str
    classes: np.ndarray  #: str, sorted
    codes: np.ndarray  #: for each row, its place in `classes`, or -1
    too_small: int  #: classes left out for their size
    undivided: int  #: classes left out because no split both learns from and tests on them

    @classmethod
    def of(
        cls, name: str, labels: np.ndarray, splits: Sequence[Split], min_class: int | None
    ) -> Target:
        classes, codes = np.unique(labels, return_inverse=True)

        def members(rows: np.ndarray) -> np.ndarray:
            return np.bincount(codes[rows], minlength=len(classes)) * (classes != "")

        sizes = members(splits[0].rows)
        large = sizes >= (min_class or _default_min_class(sizes))
        divided = np.any([members(train) * members(test) for train, test in splits], axis=0)
        kept = classes[large & divided]
        too_small, undivided = (sizes > 0) & ~large, large & ~divided
        return cls(name, kept, positions(kept, labels), int(too_small.sum()), int(undivided.sum()))

    @property
    def scorable(self) -> bool:
        return len(self.classes) > 1

    def among(self, rows: np.ndarray) -> np.ndarray:
        """Those of `rows` that belong to a scored class."""
        return rows[self.codes[rows] >= 0]


def _default_min_class(sizes: np.ndarray) -> int:
    """Ten, or as few as it takes to keep two classes and half of the structures."""
    ranked = np.sort(sizes)[::-1]
    half = np.searchsorted(np.cumsum(ranked), ranked.sum() / 2)
    return int(np.clip(ranked[min(max(half, 1), len(ranked) - 1)], 2, USUAL_MIN_CLASS))


class Outcome(NamedTuple):
    """All that is kept of one prediction: a few numbers for each row and for each class."""

    rows: np.ndarray
    guesses: np.ndarray
    confidence: np.ndarray
    pairs: np.ndarray  #: see `ranked_pairs`
    training_mauc: float = np.nan

    @classmethod
    def of(cls, prediction: Prediction, target: Target, rows: np.ndarray) -> Outcome:
        pairs = ranked_pairs(prediction, target.classes, target.codes[rows])
        return cls(rows, prediction.labels, prediction.confidence, pairs)


class Scorecard:
    """The held-out scores of one method on one target. Counts are pooled over the splits.

    An AUC compares only rows of the same split, since two models' scores share no scale.
    """

    def __init__(self, target: Target, outcomes: Sequence[Outcome]) -> None:
        self.target, self.outcomes = target, outcomes
        self.rows = np.concatenate([outcome.rows for outcome in outcomes])
        self.guesses = np.concatenate([outcome.guesses for outcome in outcomes])
        self.confidence = np.concatenate([outcome.confidence for outcome in outcomes])
        self.split = np.repeat(np.arange(len(outcomes)), [len(each.rows) for each in outcomes])
        self.pairs = np.sum([outcome.pairs for outcome in outcomes], axis=0)
        self.scored = target.codes[self.rows] >= 0
        self._truth = target.codes[self.rows][self.scored]
        self._called = positions(target.classes, self.guesses[self.scored])
        self._right = self._truth == self._called

    @property
    def accuracy(self) -> float:
        return float(ratio(self._right.sum(), len(self._right)))

    @property
    def accuracy_sd(self) -> float:
        """The standard deviation of accuracy from split to split."""
        split = self.split[self.scored]
        each = ratio(np.bincount(split, self._right), np.bincount(split))
        each = each[~np.isnan(each)]
        return float(each.std(ddof=1)) if len(each) > 1 else np.nan

    @property
    def mauc(self) -> float:
        return mean_auc(self.pairs)

    @property
    def training_mauc(self) -> float:
        return defined_mean(np.array([outcome.training_mauc for outcome in self.outcomes]))

    @cached_property
    def by_class(self) -> dict[str, np.ndarray]:
        actual, called, both = (
            np.bincount(codes[codes >= 0], minlength=len(self.target.classes))
            for codes in (self._truth, self._called, self._truth[self._right])
        )
        tested = np.unique(self.rows[self.scored])
        return {
            "structures": np.bincount(self.target.codes[tested], minlength=len(actual)),
            "sensitivity": ratio(both, actual),
            "specificity": 1 - ratio(called - both, len(self._truth) - actual),
            "precision": ratio(both, called),
            "auc": ratio(*self.pairs),
        }

    def confusion(self) -> dict[str, np.ndarray]:
        """The cells of the confusion matrix that are not zero."""
        guessed, guesses = np.unique(self.guesses[self.scored], return_inverse=True)
        cells, counts = np.unique(self._truth * len(guessed) + guesses, return_counts=True)
        truth, guess = np.divmod(cells, len(guessed))
        return {"label": self.target.classes[truth], "predicted": guessed[guess], "count": counts}

    def calibration(self) -> dict[str, np.ndarray]:
        """How often the answers in each band of confidence are right."""
        confidence = self.confidence[self.scored]
        given = ~np.isnan(confidence)
        bands = np.minimum(confidence[given] * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
        filled, bands, counts = np.unique(bands, return_inverse=True, return_counts=True)
        return {
            "low": filled / CALIBRATION_BINS,
            "high": (filled + 1) / CALIBRATION_BINS,
            "count": counts,
            "confidence": np.bincount(bands, confidence[given]) / counts,
            "accuracy": np.bincount(bands, self._right[given]) / counts,
        }
