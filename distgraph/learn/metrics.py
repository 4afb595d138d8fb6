"""Predictions, and how well they agree with the truth."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from distgraph.jit import kernel

#: Scores are held this many at a time, as thousands of classes would not fit otherwise.
BLOCK_CELLS = 4_000_000


class Rows(Protocol):
    """A dense array, a CSR array, or anything else that gives one for a slice of rows."""

    def __getitem__(self, rows: slice, /) -> Any: ...


@dataclass(frozen=True, eq=False)
class Prediction:
    """A classifier's answers at one level, for the test rows of a split in their order."""

    labels: np.ndarray  #: str, the best guess, or empty where there is none
    confidence: np.ndarray  #: the chance that the guess is right; NaN where the method gives none
    classes: np.ndarray  #: str, sorted, the columns of `scores`
    #: (rows, classes), higher where a class is likelier. If sparse, stored scores are positive.
    scores: Rows


def score_blocks(scores: Rows, rows: int, classes: int) -> Iterator[tuple[slice, np.ndarray]]:
    """Walk through a table of scores in dense blocks of bounded size."""
    step = max(1, BLOCK_CELLS // max(classes, 1))
    for start in range(0, rows, step):
        span = slice(start, min(start + step, rows))
        block = scores[span]
        block = block if isinstance(block, np.ndarray) else block.toarray()
        yield span, np.ascontiguousarray(block, np.float64)


def positions(classes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Where each label stands in the sorted `classes`, or -1."""
    return np.where(np.isin(labels, classes), np.searchsorted(classes, labels), -1)


def ranked_pairs(prediction: Prediction, classes: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """The two sums of each class's AUC, as (2, classes), which add up over splits.

    They are the pairs of a member and an outsider that its score ranks rightly, a tie counting as
    half, and all such pairs. `codes` index `classes`, and a row with -1 is passed over.
    """
    scored = codes >= 0
    members = np.bincount(codes[scored], minlength=len(classes))
    pairs = members * (scored.sum() - members)
    columns = positions(prediction.classes, classes)
    own_columns = np.where(scored, columns[codes], -1)
    shape = len(codes), len(prediction.classes)

    own = np.zeros(len(codes))
    for span, block in score_blocks(prediction.scores, *shape):
        known = np.flatnonzero(own_columns[span] >= 0)
        own[span][known] = block[known, own_columns[span][known]]
    own = own[scored][np.lexsort((own[scored], codes[scored]))]
    starts = np.concatenate([[0], np.cumsum(members)])

    # A class that the classifier never saw has no score, so all its pairs are ties.
    half_wins = np.where(columns < 0, pairs, 0)
    for span, block in score_blocks(prediction.scores, *shape):
        _count_wins(block, codes[span].astype(np.int64), columns, own, starts, half_wins)
    return np.stack([half_wins / 2, pairs])


@kernel
def _count_wins(
    block: np.ndarray,
    codes: np.ndarray,
    columns: np.ndarray,
    own: np.ndarray,
    starts: np.ndarray,
    half_wins: np.ndarray,
) -> None:
    """Set each outsider's score against the members' scores, which `own` holds sorted by class."""
    for row, truth in enumerate(codes):
        for code, column in enumerate(columns):
            if truth < 0 or code == truth or column < 0:
                continue
            score, end = block[row, column], starts[code + 1]
            for tie_wins in (True, False):
                low, high = starts[code], end
                while low < high:
                    middle = (low + high) // 2
                    if own[middle] > score or (tie_wins and own[middle] == score):
                        high = middle
                    else:
                        low = middle + 1
                half_wins[code] += end - low


def ratio(numerator: Any, denominator: Any) -> np.ndarray:
    """A quotient that is NaN, without a warning, where there is nothing to divide by."""
    return numerator / np.where(denominator == 0, np.nan, denominator)


def defined_mean(values: np.ndarray) -> float:
    defined = values[~np.isnan(values)]
    return float(ratio(defined.sum(), len(defined)))


def mean_auc(pairs: np.ndarray) -> float:
    """The mean one-against-rest AUC, from the sums of `ranked_pairs`."""
    return defined_mean(ratio(pairs[0], pairs[1]))


def matthews(both: Any, called: Any, actual: Any, total: Any) -> np.ndarray:
    """The MCC of calls against facts, from counts. It is 0 where either never varies."""
    called, actual = np.asarray(called, float), np.asarray(actual, float)
    spread = np.sqrt(called * (total - called) * actual * (total - actual))
    return np.nan_to_num(ratio(np.asarray(both, float) * total - called * actual, spread))
