"""Substitution: groups of amino acids that count as one letter."""

import numpy as np

from distgraph.motifs.notation import LETTERS
from distgraph.settings.motifs import ALPHABETS, MATRIX_ALPHABET

#: Sorted groups that hold each amino acid once, such as ("A", "C", "DE", ...).
Alphabet = tuple[str, ...]


def make_alphabet(name: str) -> Alphabet:
    """The groups that a value of the `alphabet` option stands for."""
    if matrix := MATRIX_ALPHABET.fullmatch(name.upper()):
        groups = _cluster(matrix[1], int(matrix[2]))
    else:
        groups = ALPHABETS.get(name.lower(), name.upper()).split(",")
    alone = set(LETTERS).difference(*groups)
    return tuple(sorted("".join(sorted(group)) for group in (*groups, *alone) if group))


def _cluster(matrix_name: str, count: int) -> list[str]:
    """Join the two groups with the best mean substitution score until `count` are left."""
    from biotite.sequence.align import SubstitutionMatrix

    scores = SubstitutionMatrix.dict_from_db(matrix_name)
    groups = list(LETTERS)
    while len(groups) > count:
        pairs = [(one, other) for one in groups for other in groups if one < other]
        means = [np.mean([scores[a, b] for a in one for b in other]) for one, other in pairs]
        best = pairs[int(np.argmax(means))]
        groups = sorted([*(group for group in groups if group not in best), "".join(best)])
    return groups
