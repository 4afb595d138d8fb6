"""Cross-validation splits that keep relatives together and classes in proportion."""

from typing import NamedTuple

import numpy as np


class Split(NamedTuple):
    """Sorted rows to learn from, and sorted rows to be scored on."""

    train: np.ndarray
    test: np.ndarray
