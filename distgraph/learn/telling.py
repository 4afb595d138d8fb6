"""The patterns that best tell each class from the others."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from distgraph.learn.metrics import matthews
from distgraph.learn.models import class_supports

PATTERNS_PER_CLASS = 3


class Telling(NamedTuple):
    code: int  #: the class
    rank: int
    column: int
    in_class: float  #: the share of the class that has the pattern
    elsewhere: float  #: the share of the others that has it
    mcc: float
    example: int  #: a member that has the pattern, and as many of the class's others as any


def telling_patterns(matrix: csr_array, codes: np.ndarray) -> list[Telling]:
    """For each class, the patterns whose presence correlates best with membership."""
    supports = class_supports(matrix, codes)
    supports.sort_indices()
    totals, sizes = supports.sum(axis=0), np.bincount(codes)
    members = np.split(np.argsort(codes, kind="stable"), sizes.cumsum())
    found = []
    for code, (start, stop) in enumerate(pairwise(supports.indptr)):
        columns, inside = supports.indices[start:stop], supports.data[start:stop]
        mccs = matthews(inside, totals[columns], sizes[code], len(codes))
        best = np.argsort(-mccs, kind="stable")[:PATTERNS_PER_CLASS]
        best = best[mccs[best] > 0]
        held = matrix[members[code]][:, columns[best]].toarray() != 0
        examples = members[code][(held * held.sum(axis=1, keepdims=True)).argmax(axis=0)]
        for rank, (entry, example) in enumerate(zip(best, examples, strict=True), 1):
            column, count = int(columns[entry]), int(inside[entry])
            shares = count / sizes[code], (totals[column] - count) / (len(codes) - sizes[code])
            found.append(Telling(code, rank, column, *shares, mccs[entry], int(example)))
    return found
