"""Two ways of handing values to Dask."""

from collections.abc import Sequence

import dask
import dask.bag as db
from dask.delayed import Delayed


def bag_of(batches: Sequence[object]) -> db.Bag:
    """A bag with one batch in each partition."""
    return db.from_sequence(batches, partition_size=1)


def once(value: object) -> Delayed:
    """A value that many tasks take, which the graph holds once and does not look into."""
    return dask.delayed(value, traverse=False)
