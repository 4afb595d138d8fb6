"""Ways of handing values to Dask, and of adding up what comes back."""

from collections.abc import Callable, Sequence
from typing import Any

import dask
import dask.bag as db
from dask.delayed import Delayed

_SUMMED_AT_ONCE = 4


def bag_of(batches: Sequence[object]) -> db.Bag:
    """A bag with one batch in each partition."""
    return db.from_sequence(batches, partition_size=1)


def once(value: object) -> Delayed:
    """A value that many tasks take, which the graph holds once and does not look into."""
    return dask.delayed(value, traverse=False)


def summed(count: Callable[[Any, Any], Any], blocks: Sequence[Delayed], shared: Any) -> Delayed:
    """The sum over the blocks of `count(block, shared)`, in a fixed order."""
    terms = [dask.delayed(count)(block, shared) for block in blocks]
    while len(terms) > 1:
        starts = range(0, len(terms), _SUMMED_AT_ONCE)
        terms = [dask.delayed(sum)(terms[start : start + _SUMMED_AT_ONCE]) for start in starts]
    return terms[0]
