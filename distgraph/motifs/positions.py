"""Structures as the miner sees them: at each residue, the ways in which a motif can go on.

A motif is spelt as a string of tokens: a body residue, its legs in alphabetical order, the next
body residue, and so on. So its size is its length, and each of its prefixes is a motif too.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb

import numpy as np

from distgraph.motifs.alphabet import Alphabet
from distgraph.motifs.notation import LETTERS
from distgraph.structure.contacts import contact_pairs
from distgraph.structure.protein import AMINO_ACIDS, Trace

#: Token `t` is a leg of letter `t`, and token `BODY + t` a body residue of that letter.
BODY = len(LETTERS)
TOKENS = 2 * BODY
#: Sets of tokens are bit masks.
LEG_TOKENS = (1 << BODY) - 1
BODY_TOKENS = LEG_TOKENS << BODY


def leg_pairs(trace: Trace, distance: float) -> np.ndarray:
    """Each contact (i, j) that gives residue i a leg: those with j ≥ i + 2."""
    pairs = contact_pairs(trace.ca, distance)
    return pairs[pairs[:, 1] - pairs[:, 0] >= 2]


@dataclass(frozen=True, eq=False)
class Positions:
    """The residues of several structures, end to end."""

    rows: np.ndarray  #: int64, each structure's place in the whole collection
    starts: np.ndarray  #: int64, each structure's first position, and then the total
    residues: np.ndarray  #: int64, the mask of the position's own body token; 0 if unknown
    offers: np.ndarray  #: int64, the mask of its legs and of the residue that it is linked to

    @classmethod
    def of(
        cls,
        traces: Sequence[Trace],
        rows: Sequence[int] | np.ndarray,
        alphabet: Alphabet,
        contact_distance: float | None,
    ) -> Positions:
        """With no contact distance there are no legs, so motifs are sequential."""
        bit_of = {acid: 1 << letter for letter, group in enumerate(alphabet) for acid in group}
        bits = np.array([bit_of.get(acid, 0) for acid in AMINO_ACIDS], np.int64)
        starts = np.cumsum([0, *map(len, traces)])
        residues, offers = np.zeros((2, starts[-1]), np.int64)
        for trace, start, end in zip(traces, starts, starts[1:], strict=False):
            letters = bits[trace.types]
            residues[start:end] = letters << BODY
            offers[start : end - 1] = (residues[start:end] * trace.linked)[1:]
            if contact_distance is not None:
                own, other = leg_pairs(trace, contact_distance).T
                np.bitwise_or.at(offers, start + own, letters[other])
        return cls(np.asarray(rows, np.int64), starts, residues, offers)

    @classmethod
    def join(cls, parts: Sequence[Positions]) -> Positions:
        return cls(
            np.concatenate([part.rows for part in parts]),
            np.cumsum(np.concatenate([[0], *(np.diff(part.starts) for part in parts)])),
            np.concatenate([part.residues for part in parts]),
            np.concatenate([part.offers for part in parts]),
        )

    def take(self, structures: np.ndarray) -> Positions:
        lengths = np.diff(self.starts)[structures]
        starts = np.concatenate([[0], np.cumsum(lengths)])
        shifts = np.repeat(self.starts[structures] - starts[:-1], lengths)
        chosen = np.arange(starts[-1]) + shifts
        return Positions(self.rows[structures], starts, self.residues[chosen], self.offers[chosen])

    def occurrences(self, largest: int) -> np.ndarray:
        """How many occurrences all conceivable motifs have here, for each size up to `largest`."""
        legs = np.bitwise_count(self.offers & LEG_TOKENS)
        most = int(legs.max(initial=0))
        ways = np.array([[comb(n, k) for n in range(most + 1)] for k in range(most + 1)], float)
        goes_on = (self.offers & BODY_TOKENS) != 0
        known = self.residues != 0
        totals = np.zeros(largest + 1)
        # tails[-1 - k]: the ways to finish a motif of the current size after a residue with k legs.
        tails = [np.ones(len(legs))]
        for size in range(1, largest + 1):
            starting = known * sum(ways[k, legs] * tail for k, tail in enumerate(reversed(tails)))
            totals[size] = starting.sum()
            tails = [*tails, goes_on * np.roll(starting, -1)][-(most + 1) :]
        return totals
