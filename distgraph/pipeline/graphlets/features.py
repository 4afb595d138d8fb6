"""Graphlet counts as feature matrices, with columns chosen from training structures alone."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import dask
import numpy as np
from dask.delayed import Delayed
from scipy.sparse import csr_array, vstack

from distgraph.graphlets.census import Census, size_of
from distgraph.graphlets.counting import count_graphlets, count_matrix
from distgraph.graphlets.dictionary import Dictionary
from distgraph.graphlets.notation import name_graphlets
from distgraph.io.store import Shard
from distgraph.learn.features import Features
from distgraph.learn.splits import Split
from distgraph.pipeline.core.job import Job
from distgraph.pipeline.core.tasks import once
from distgraph.pipeline.graphlets.energies import energy_layer
from distgraph.pipeline.graphlets.mine import assess_graphlets
from distgraph.settings.graphlets import GraphletOptions

#: A column's graphlet is in at least this share of the training structures.
MIN_SUPPORT = 0.01

#: The most nonzero counts in the training rows, which some 30,000 domains reach. Beyond that the
#: rarest graphlets give way.
MOST_ENTRIES = 15_000_000


def graphlet_features(
    job: Job,
    splits: Sequence[Split],
    options: GraphletOptions | None = None,
    significant: bool = False,
) -> list[Delayed]:
    """For each split, Features that count the graphlets frequent in its training part.

    With `significant`, the columns are instead the graphlets that pass the tests in that part.
    """
    options = options or job.settings.only(GraphletOptions)
    kinds = options.kinds("both")
    job.ensure(energy_layer(options))
    count = partial(_count_shard, options=options, kinds=kinds, seed=job.settings.seed)
    rows = once([shard.rows for shard in job.shards])

    def count_columns(codes: Delayed) -> list[Delayed]:
        return [dask.delayed(_count_columns)(count, shard, codes) for shard in job.shards]

    if significant:
        tests = (assess_graphlets(job, job.select(split.train), options, kinds) for split in splits)
        passed = [tested.codes[tested.significant] for tested in tests]
        codes = dask.delayed(np.unique(np.concatenate(passed)))
        parts = count_columns(codes)
        columns = [dask.delayed(np.searchsorted)(codes, own) for own in passed]
    else:
        # What is frequent in a training part is frequent in the whole, so one count serves all.
        listings = job.bag().map(count).map(_list_supports)
        supports = listings.reduction(Dictionary.merge, Dictionary.merge).to_delayed()
        codes = dask.delayed(_frequent)(supports, min(_least(split.train) for split in splits))
        parts = count_columns(codes)
        columns = [dask.delayed(_choose_columns)(parts, rows, split.train) for split in splits]
    return [dask.delayed(_assemble)(parts, rows, codes, own) for own in columns]


def _count_shard(shard: Shard, options: GraphletOptions, kinds: list[bool], seed: int) -> Census:
    return count_graphlets(shard.load(energy_layer(options)), options, kinds, seed)


def _list_supports(census: Census) -> Dictionary:
    return Dictionary.listing(census.codes, support=1)


def _least(train: np.ndarray) -> int:
    return max(1, math.ceil(MIN_SUPPORT * len(train)))


def _frequent(supports: Dictionary, least: int) -> np.ndarray:
    return supports.codes[supports["support"] >= least]


def _count_columns(count: Callable[[Shard], Census], shard: Shard, codes: np.ndarray) -> csr_array:
    """Count a second time, rather than hold every structure's rare graphlets in between."""
    return count_matrix(count(shard), len(shard), codes)


def _choose_columns(
    parts: list[csr_array], rows: list[np.ndarray], train: np.ndarray
) -> np.ndarray:
    training = np.zeros(sum(map(len, rows)), bool)
    training[train] = True
    supports = np.zeros(parts[0].shape[1], np.int64)
    for part, own in zip(parts, rows, strict=True):
        supports += part[training[own]].count_nonzero(axis=0)
    order = np.argsort(-supports, kind="stable")
    kept = (supports[order] >= _least(train)) & (np.cumsum(supports[order]) <= MOST_ENTRIES)
    return order[kept]


def _assemble(
    parts: list[csr_array], rows: list[np.ndarray], codes: np.ndarray, columns: np.ndarray
) -> Features:
    # Small graphlets come first, so that a tree prefers the simpler of two equal questions.
    columns = columns[np.lexsort((columns, size_of(codes[columns])))]
    matrix = vstack([part[:, columns] for part in parts], format="csr")
    return Features(matrix[np.argsort(np.concatenate(rows))], name_graphlets(codes[columns]))
