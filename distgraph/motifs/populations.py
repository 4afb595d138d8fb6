"""The sets of structures within which a motif must be frequent: classes, or all together."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from distgraph.motifs.forest import ABSENT
from distgraph.settings.motifs import MotifOptions

#: Any two proteins share hundreds of small motifs by chance, so in a class it takes three.
LEAST_CLASS_SUPPORT = 3


def least_support(share: float, structures: int) -> int:
    """The smallest count that is at least this share, free of rounding: 0.07 of 100 is 7."""
    return max(1, math.ceil(Fraction(str(share)) * structures))


@dataclass(frozen=True, eq=False)
class Populations:
    roots: np.ndarray  #: for each row of the collection, its population or ABSENT
    sizes: np.ndarray
    thresholds: np.ndarray  #: the least support in each
    labels: np.ndarray | None = None  #: None if the structures are mined together

    @classmethod
    def together(cls, chosen: np.ndarray, share: float, floor: int = 1) -> Populations:
        """One population of the rows that the mask `chosen` marks."""
        size = int(chosen.sum())
        threshold = max(floor, least_support(share, size))
        return cls(np.where(chosen, 0, ABSENT), np.array([size]), np.array([threshold]))

    @classmethod
    def by_class(cls, labels: np.ndarray, options: MotifOptions) -> Populations | None:
        """The largest classes, or None if all are too small. An empty label takes no part."""
        names, codes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        fit = np.flatnonzero((sizes >= LEAST_CLASS_SUPPORT) & (names != ""))
        kept = np.sort(fit[np.argsort(-sizes[fit], kind="stable")[: options.motif_classes]])
        if not len(kept):
            return None
        roots = np.full(len(names), ABSENT)
        roots[kept] = np.arange(len(kept))
        needed = [least_support(options.min_support, size) for size in sizes[kept].tolist()]
        return cls(roots[codes], sizes[kept], np.maximum(needed, LEAST_CLASS_SUPPORT), names[kept])
