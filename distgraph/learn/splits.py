"""Cross-validation splits that keep relatives together and classes in proportion."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

#: The part of a row that is neither learnt from nor scored.
UNUSED = -1


class Split(NamedTuple):
    """Sorted rows to learn from, and sorted rows to be scored on."""

    train: np.ndarray
    test: np.ndarray

    @property
    def rows(self) -> np.ndarray:
        return np.union1d(self.train, self.test)

    @classmethod
    def whole(cls, rows: np.ndarray) -> Split:
        """Learn from all of `rows`, and hold nothing out."""
        return cls(rows, rows[:0])


def deal_splits(
    rows: np.ndarray,
    strata: Sequence[np.ndarray],
    groups: np.ndarray,
    shares: np.ndarray,
    rng: np.random.Generator,
) -> list[Split]:
    """Deal some of the rows into parts, and hold out each part in turn."""
    parts = np.full(len(groups), UNUSED)
    parts[rows] = deal_parts([labels[rows] for labels in strata], groups[rows], shares, rng)
    return hold_out_each(parts)


def deal_parts(
    strata: Sequence[np.ndarray], groups: np.ndarray, shares: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Give each row a part, so that a group stays whole and each class is spread by `shares`.

    `strata` are label columns, coarse to fine. The largest groups go first, each to the part that
    is shortest of its finest class; coarser classes, then the parts' sizes, break ties.
    """
    classes = _number_classes(strata, len(groups))
    filled = np.zeros((classes.max(initial=0) + 1, len(shares)))
    order = np.argsort(groups, kind="stable")
    _, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    parts = np.empty(len(groups), np.int32)
    for group in np.lexsort((rng.random(len(sizes)), -sizes)):
        members = order[starts[group] : starts[group] + sizes[group]]
        loads = (filled[classes[members]] + 0.5).sum(axis=0) / shares
        parts[members] = part = np.lexsort(loads)[0]
        np.add.at(filled[:, part], classes[members], 1)
    return parts


def _number_classes(strata: Sequence[np.ndarray], rows: int) -> np.ndarray:
    """A (rows, 1 + levels) table with a number for each class. Column 0 is the whole set."""
    classes = np.zeros((rows, 1 + len(strata)), np.int64)
    for level, labels in enumerate(strata, 1):
        # A row with no label at this level is spread with its class at the level above.
        codes = np.unique(labels, return_inverse=True)[1]
        codes = np.where(labels == "", rows + classes[:, level - 1], codes)
        classes[:, level] = classes.max(initial=0) + 1 + np.unique(codes, return_inverse=True)[1]
    return classes


def hold_out_each(parts: np.ndarray) -> list[Split]:
    """One split for each part, which it tests on after learning from the others."""
    used = parts != UNUSED
    return [
        Split(np.flatnonzero(used & (parts != part)), np.flatnonzero(parts == part))
        for part in np.unique(parts[used])
    ]
