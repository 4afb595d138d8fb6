"""Sums by graphlet. They are integers, so parts can be merged in any order with one result."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Dictionary:
    codes: np.ndarray  #: int64, sorted and distinct
    sums: dict[str, np.ndarray]  #: int64, one value for each code

    @classmethod
    def listing(cls, codes: np.ndarray, **values: np.ndarray | int) -> Dictionary:
        """Values beside codes that may repeat, in any order. It is only fit to be merged."""
        return cls(codes, {name: np.full(len(codes), v, np.int64) for name, v in values.items()})

    @classmethod
    def merge(cls, parts: Iterable[Dictionary]) -> Dictionary:
        """A sum that a part lacks counts as zero there."""
        parts = list(parts)
        codes, places = np.unique(np.concatenate([p.codes for p in parts]), return_inverse=True)
        sums = {name: np.zeros(len(codes), np.int64) for part in parts for name in part.sums}
        ends = np.cumsum([len(part.codes) for part in parts])
        for part, own in zip(parts, np.split(places, ends[:-1]), strict=True):
            for name, values in part.sums.items():
                np.add.at(sums[name], own, values)
        return cls(codes, sums)

    def __getitem__(self, name: str) -> np.ndarray:
        return self.sums[name]

    def take(self, kept: np.ndarray) -> Dictionary:
        return Dictionary(self.codes[kept], {name: sums[kept] for name, sums in self.sums.items()})


def look_up(known: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which of `codes` are among the sorted `known`, and the places of those."""
    places = np.searchsorted(known, codes)
    found = np.append(known, -1)[places] == codes
    return found, places[found]
