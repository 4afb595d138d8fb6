"""Predictions, and how well they agree with the truth."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import sparray


@dataclass(frozen=True, eq=False)
class Prediction:
    """A classifier's answers at one level, for the test rows of a split in their order."""

    labels: np.ndarray  #: str, the best guess, or empty where there is none
    confidence: np.ndarray  #: the chance that the guess is right; NaN where the method gives none
    classes: np.ndarray  #: str, sorted, the columns of `scores`
    #: (rows, classes), higher where a class is likelier. If sparse, stored scores are positive.
    scores: np.ndarray | sparray
