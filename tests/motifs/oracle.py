"""Ant-motifs straight from their definition, and small structures to try them on."""

from collections import defaultdict
from functools import cache
from itertools import combinations

import numpy as np

from distgraph.motifs.notation import Motif, Site
from distgraph.structure.protein import AMINO_ACIDS, Trace


def make_trace(sequence, ca):
    count = len(sequence)
    return Trace(
        np.array([AMINO_ACIDS.index(letter) for letter in sequence], np.uint8),
        np.asarray(ca, np.float32),
        np.full(count, "A"),
        np.arange(1, count + 1, dtype=np.int32),
        np.full(count, ""),
        np.full(count, np.nan, np.float32),
    )


def random_trace(rng, length, letters="ADGKSX"):
    """A random walk in steps of 3.8 Å, with a break about every twelve."""
    steps = rng.normal(size=(length, 3))
    steps *= (
        rng.choice([3.8, 5.5], (length, 1), p=[0.92, 0.08]) / np.hypot.reduce(steps, 1)[:, None]
    )
    return make_trace(rng.choice(list(letters), length), steps.cumsum(axis=0))


@cache
def motifs_of(trace, largest, alphabet, distance):
    group_of = {acid: group for group in alphabet for acid in group}
    letters = [group_of.get(acid) for acid in trace.sequence]
    apart = np.linalg.norm(trace.ca[:, None].astype(float) - trace.ca, axis=2)
    legs = [
        sorted({letters[j] for j in np.flatnonzero(apart[i] < distance) if j >= i + 2} - {None})
        for i in range(len(trace))
    ]

    def grow(body, i, room):
        if letters[i] is None:
            return
        for count in range(min(room - 1, len(legs[i])) + 1):
            for chosen in combinations(legs[i], count):
                motif = (*body, Site(letters[i], chosen))
                yield Motif(motif)
                if i + 1 < len(trace) and apart[i, i + 1] <= 4.2:
                    yield from grow(motif, i + 1, room - 1 - count)

    return {motif for i in range(len(trace)) for motif in grow((), i, largest)}


def parts(motif):
    """The motifs one node smaller that this one contains."""
    body = motif.body
    for i, site in enumerate(body):
        for leg in site.legs:
            fewer = Site(site.residue, tuple(other for other in site.legs if other != leg))
            yield Motif((*body[:i], fewer, *body[i + 1 :]))
    if not body[0].legs:
        yield Motif(body[1:])
    if not body[-1].legs:
        yield Motif(body[:-1])


def brute_force(traces, least, sizes, alphabet, distance=7.0, keep_redundant=False):
    """Each frequent motif's notation, with the set of structures that hold it."""
    holders = defaultdict(set)
    for row, trace in enumerate(traces):
        for motif in motifs_of(trace, sizes[1], alphabet, distance):
            holders[motif].add(row)
    frequent = {motif: rows for motif, rows in holders.items() if len(rows) >= least}
    redundant = {
        part
        for motif, rows in frequent.items()
        for part in parts(motif)
        if not keep_redundant and frequent.get(part) == rows
    }
    return {
        str(motif): rows
        for motif, rows in frequent.items()
        if motif.size >= sizes[0] and motif not in redundant
    }
