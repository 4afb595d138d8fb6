"""Features of a secondary-structure string: h for helix, s for strand and l for loop.

They describe lengths, densities and the order of helices and strands. In a feature's name, `H` and
`E` are any helix and strand; `h` and `e` short ones and `H+` and `E+` long ones; `-`, `~` and `=` a
short, a middling and a long loop; and `.` any element.
"""

import functools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

#: Runs shorter than a node of an energy graph count as loop.
_ELEMENT = re.compile("h{4,}|s{2,}")
_KINDS = {"h": "H", "s": "E"}
#: From this length on, a helix or a strand is long.
_LONG = {"H": 12, "E": 6}
_SHORT_LOOP, _LONG_LOOP = 5, 12
_STRETCHES = 4

#: The features that say only how many helices and strands there are.
COUNT_FEATURES = ("count H", "count E")
#: How the names begin of the patterns that ask for so many helices and strands together.
QUORUM = "at least "
_LARGEST_QUORUM = 9


class Segment(NamedTuple):
    """A helix (`H`) or a strand (`E`), as a slice of the string."""

    kind: str
    start: int
    stop: int


def find_segments(string: str) -> list[Segment]:
    return [Segment(_KINDS[run[0][0]], *run.span()) for run in _ELEMENT.finditer(string)]


def _describe(string: str) -> dict[str, float]:
    """The features of a string, but for the patterns that it lacks."""
    segments = find_segments(string)
    order = "".join(segment.kind for segment in segments)
    loops = [after.start - before.stop for before, after in pairwise(segments)]
    lengths = {kind: [stop - start for k, start, stop in segments if k == kind] for kind in "HE"}
    features: dict[str, float] = {"residues": len(string), "elements": len(segments)}
    features["share of elements H"] = order.count("H") / max(len(order), 1)
    for kind, values in (lengths | {"loop": loops}).items():
        features |= _describe_lengths(kind, values, max(len(string), 1))
    for kind in "HE":
        runs = re.findall(f"{kind}+", order)
        features[f"runs {kind}"] = len(runs)
        features[f"longest run {kind}"] = max(map(len, runs), default=0)
    for stretch, state in product(range(_STRETCHES), "hsl"):
        start, stop = (len(string) * end // _STRETCHES for end in (stretch, stretch + 1))
        density = string.count(state, start, stop) / max(stop - start, 1)
        features[f"density {state} in quarter {stretch + 1}"] = density
    return features | Counter(_patterns(segments, order, loops))


def _describe_lengths(kind: str, lengths: list[int], residues: int) -> dict[str, float]:
    ranked = [*sorted(lengths, reverse=True), *[0] * 6]
    return {
        f"count {kind}": len(lengths),
        f"residues {kind}": sum(lengths),
        f"density {kind}": sum(lengths) / residues,
        f"count per residue {kind}": len(lengths) / residues,
        f"mean length {kind}": sum(lengths) / max(len(lengths), 1),
        f"least length {kind}": min(lengths, default=0),
        **{f"length of {kind} ranked {rank + 1}": ranked[rank] for rank in range(6)},
    }


def _patterns(segments: list[Segment], order: str, loops: list[int]) -> Iterator[str]:
    """The name of a pattern, once for each place where it occurs."""
    sized = [k + "+" if stop - start >= _LONG[k] else k.lower() for k, start, stop in segments]
    links = ["-~="[(loop > _SHORT_LOOP) + (loop >= _LONG_LOOP)] for loop in loops]
    for start in range(len(order)):
        for stop in range(start + 1, min(start + 6, len(order)) + 1):
            size, word = stop - start, order[start:stop]
            if size > 1:
                yield word
            if size > 2:
                yield word[0] + "." * (size - 2) + word[-1]
            if size <= 3:
                yield " ".join(sized[start:stop])
            if 1 < size <= 3:
                yield word[0] + "".join(
                    map(str.__add__, links[start : stop - 1], word[1:], strict=True)
                )
    for size in range(1, min(3, len(order)) + 1):
        yield "starts " + order[:size]
        yield "ends " + order[-size:]
    quorums = (range(min(order.count(kind), _LARGEST_QUORUM) + 1) for kind in "HE")
    yield from (f"{QUORUM}{h} H and {e} E" for h, e in product(*quorums) if h or e)


@functools.cache
def feature_names() -> list[str]:
    """Every feature: those of strings that, between them, hold every pattern."""
    pieces = [state * n for state, kind in _KINDS.items() for n in (4, _LONG[kind])]
    gaps = ["l" * n for n in (1, _SHORT_LOOP + 1, _LONG_LOOP)]
    triples = ("".join(parts) for parts in product(pieces, gaps, pieces, gaps, pieces))
    sextets = ("l".join(parts) for parts in product(pieces[::2], repeat=6))
    strings = *triples, *sextets, "".join(pieces[::2]) * _LARGEST_QUORUM
    return list(dict.fromkeys(name for each in strings for name in _describe(each)))


def string_features(strings: Sequence[str]) -> np.ndarray:
    """A (strings, features) table, with columns as in `feature_names`."""
    columns = {name: column for column, name in enumerate(feature_names())}
    table = np.zeros((len(strings), len(columns)), np.float32)
    for row, string in zip(table, strings, strict=True):
        features = _describe(string)
        row[[columns[name] for name in features]] = list(features.values())
    return table
