"""Which graphlets are more frequent in structures than in their null graphs."""

from dataclasses import dataclass

import numpy as np

from distgraph.graphlets.census import STRATA, stratum_of
from distgraph.graphlets.comparison import UNIT
from distgraph.graphlets.dictionary import Dictionary, look_up
from distgraph.learn.permutation import holm, sign_flip_tests
from distgraph.settings.graphlets import GraphletOptions


@dataclass(frozen=True, eq=False)
class Significance:
    """The tested graphlets, sorted by code."""

    codes: np.ndarray
    support: np.ndarray
    groups: np.ndarray
    frequency: np.ndarray
    null_frequency: np.ndarray
    ratio: np.ndarray
    p: np.ndarray
    p_holm: np.ndarray
    significant: np.ndarray
    #: By stratum: the structures that have a graphlet of it.
    structures: np.ndarray
    #: By stratum: the share of the second pass that the first had not met.
    unknown: np.ndarray


def is_tested(sums: Dictionary) -> np.ndarray:
    return (sums["support"] > 0) & (sums["explored"] > 0)


def plan_blocks(sums: Dictionary, entries: int) -> list[np.ndarray]:
    """The codes to test, in runs whose ranges hold about so many paired entries each."""
    tested = is_tested(sums)
    blocks = (np.cumsum(sums["entries"]) // entries)[tested]
    return np.split(sums.codes[tested], np.unique(blocks, return_index=True)[1])[1:]


def permute_groups(
    codes: np.ndarray, paired: np.ndarray, group_sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The p-value of each of the sorted codes, and how many groups have it.

    A group enters with the mean difference of its members, so a large one weighs no more.
    """
    found, columns = look_up(codes, paired[0])
    groups, frequencies = paired[1:, found]
    keys = columns * len(group_sizes) + groups
    listing = Dictionary.listing(keys, difference=frequencies, present=frequencies > 0)
    cells = Dictionary.merge([listing])
    columns, groups = np.divmod(cells.codes, len(group_sizes))
    starts = np.searchsorted(columns, np.arange(len(codes) + 1))
    p = sign_flip_tests(cells["difference"] / group_sizes[groups], starts)
    return p, np.bincount(columns[cells["present"] > 0], minlength=len(codes))


def judge(
    sums: Dictionary, blocks: list[tuple[np.ndarray, np.ndarray]], options: GraphletOptions
) -> Significance:
    """Join the blocks' tests, correct them within each kind and size, and filter by ratio."""
    structures = np.rint(_sum_strata(sums))
    unknown = _sum_strata(sums.take(sums["explored"] == 0)) / np.maximum(structures, 1)
    sums = sums.take(is_tested(sums))
    strata = stratum_of(sums.codes)
    p = np.concatenate([np.empty(0), *(p for p, _ in blocks)])
    p_holm = np.empty(len(p))
    for stratum in np.unique(strata):
        p_holm[strata == stratum] = holm(p[strata == stratum])
    with np.errstate(divide="ignore"):
        ratio = sums["frequency"] / sums["null"]
    return Significance(
        codes=sums.codes,
        support=sums["support"],
        groups=np.concatenate([np.empty(0, np.int64), *(groups for _, groups in blocks)]),
        frequency=sums["frequency"] / structures[strata] / UNIT,
        null_frequency=sums["null"] / structures[strata] / UNIT,
        ratio=ratio,
        p=p,
        p_holm=p_holm,
        significant=(p_holm < options.alpha) & (ratio >= options.min_ratio),
        structures=structures.astype(np.int64),
        unknown=unknown,
    )


def _sum_strata(sums: Dictionary) -> np.ndarray:
    return np.bincount(stratum_of(sums.codes), sums["frequency"] / UNIT, STRATA)
