"""Choosing among trees by complexity regularisation (Henneges et al. 2010, equations 3–5)."""

from typing import NamedTuple

import numpy as np


class Regularisation(NamedTuple):
    weight: float  #: λ
    penalised: np.ndarray  #: CR = R + λ √(|T| / n), for each tree
    bound: np.ndarray  #: UDB = R + √((3 |T| + ln n) / 2n), for each tree

    @property
    def chosen(self) -> int:
        return int(np.argmin(self.penalised))


def regularise(risks: np.ndarray, leaves: np.ndarray, samples: int) -> Regularisation:
    """Fit λ so that CR follows the uniform deviation bound in least squares, over all the trees."""
    complexity = np.sqrt(leaves / samples)
    deviation = np.sqrt((3 * leaves + np.log(samples)) / (2 * samples))
    weight = float(complexity @ deviation / (complexity @ complexity))
    return Regularisation(weight, risks + weight * complexity, risks + deviation)
