"""Graphlet counts as feature matrices, with columns chosen from training structures alone."""

import math
from collections.abc import Sequence

import dask
import numpy as np
from dask.delayed import Delayed
from scipy import sparse

from distgraph.graphlets.census import Census, size_of
from distgraph.graphlets.counting import count_graphlets, count_matrix
from distgraph.graphlets.dictionary import Dictionary
from distgraph.graphlets.notation import name_graphlets
from distgraph.io.store import Shard
from distgraph.learn.features import Features
from distgraph.learn.splits import Split
from distgraph.pipeline.graphlets import assess_graphlets
from distgraph.pipeline.graphs import energy_layer
from distgraph.pipeline.job import Job
from distgraph.settings.graphlets import GraphletOptions

#: A column's graphlet is in this share of the training structures. A structure has some hundreds of
#: such graphlets, and the share bounds the number of columns however large the collection.
MIN_SUPPORT = 0.01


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
    counting = options, kinds, job.settings.seed
    least = [max(1, math.ceil(MIN_SUPPORT * len(split.train))) for split in splits]
    if significant:
        tests = (assess_graphlets(job, job.select(s.train), options, kinds) for s in splits)
        passed = [tested.codes[tested.significant] for tested in tests]
        codes = dask.delayed(np.unique(np.concatenate(passed)))
    else:
        # What is frequent in a training part is frequent in the whole, so one matrix serves all.
        supports = job.bag().map(_count_supports, *counting)
        merged = supports.reduction(Dictionary.merge, Dictionary.merge).to_delayed()
        codes = dask.delayed(_frequent)(merged, min(least))
    parts = [dask.delayed(_count_columns)(shard, codes, *counting) for shard in job.shards]
    rows = np.concatenate([shard.rows for shard in job.shards])
    matrix = dask.delayed(_stack)(parts, rows)
    if significant:
        columns = [dask.delayed(np.searchsorted)(codes, own) for own in passed]
    else:
        choose = dask.delayed(_frequent_columns)
        columns = [choose(matrix, s.train, n) for s, n in zip(splits, least, strict=True)]
    return [dask.delayed(_select)(matrix, codes, own) for own in columns]


def _count(shard: Shard, options: GraphletOptions, kinds: list[bool], seed: int) -> Census:
    """Counting twice costs less than keeping every structure's rare graphlets in between."""
    return count_graphlets(shard.load(energy_layer(options)), options, kinds, seed)


def _count_supports(
    shard: Shard, options: GraphletOptions, kinds: list[bool], seed: int
) -> Dictionary:
    return Dictionary.listing(_count(shard, options, kinds, seed).codes, support=1)


def _frequent(supports: Dictionary, least: int) -> np.ndarray:
    return supports.codes[supports["support"] >= least]


def _count_columns(
    shard: Shard, codes: np.ndarray, options: GraphletOptions, kinds: list[bool], seed: int
) -> sparse.csr_array:
    return count_matrix(_count(shard, options, kinds, seed), len(shard), codes)


def _stack(parts: list[sparse.csr_array], rows: np.ndarray) -> sparse.csr_array:
    return sparse.vstack(parts, format="csr")[np.argsort(rows)]


def _frequent_columns(matrix: sparse.csr_array, train: np.ndarray, least: int) -> np.ndarray:
    return np.flatnonzero(matrix[train].count_nonzero(axis=0) >= least)


def _select(matrix: sparse.csr_array, codes: np.ndarray, columns: np.ndarray) -> Features:
    # Small graphlets come first, so that a tree prefers the simpler of two equal questions.
    columns = columns[np.argsort(size_of(codes[columns]), kind="stable")]
    return Features(matrix[:, columns], name_graphlets(codes[columns]))
