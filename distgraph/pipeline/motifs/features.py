"""Presence of residue motifs, for each split those that its training part alone gives."""

from collections.abc import Sequence

import dask
import numpy as np
from dask.delayed import Delayed
from scipy import sparse

from distgraph.learn.features import Features
from distgraph.learn.splits import Split
from distgraph.motifs.catalogue import Catalogue
from distgraph.motifs.populations import Populations, least_support
from distgraph.motifs.positions import Positions
from distgraph.motifs.subgraphs import Subgraphs, mine_subgraphs, require_miner
from distgraph.pipeline.core.job import Job
from distgraph.pipeline.core.tasks import once, summed
from distgraph.pipeline.motifs.blocks import (
    choose_populations,
    load_blocks,
    load_traces,
    mine_each,
)
from distgraph.settings.motifs import MotifOptions

#: The most ones in the training rows of a matrix. Beyond it, the least telling motifs give way.
MOST_ENTRIES = 10_000_000


def motif_features(
    job: Job, splits: Sequence[Split], kind: str, options: MotifOptions | None = None
) -> list[Delayed]:
    """The `Features` of each split. Rows that are in no split are left empty."""
    options = options or job.settings.only(MotifOptions)
    rows = np.unique(np.concatenate([part for split in splits for part in split]))
    if kind == "subgraph":
        return _subgraph_features(job, rows, splits, options)
    with job.stage(f"Choosing {kind} motifs as features"):
        blocks = load_blocks(job, rows, kind, options)
        (chosen,) = job.persist("Choosing motifs", _choice_tasks(job, blocks, splits, options))
        (dropped,) = job.compute("Choosing motifs", list(map(dask.delayed(_dropped), chosen)))
    if any(dropped):
        job.finding(
            f"To keep a matrix of {kind} motifs under {MOST_ENTRIES:,} entries, up to "
            f"{max(dropped):,} of the least telling are left out of it."
        )
    parts = [[dask.delayed(_presence)(block, each) for block in blocks] for each in chosen]
    return [
        dask.delayed(_assemble)(*each, len(job.ids)) for each in zip(parts, chosen, strict=True)
    ]


def _choice_tasks(
    job: Job, blocks: list[Delayed], splits: Sequence[Split], options: MotifOptions
) -> list[Delayed]:
    """The `Choice` of each split, mined and counted in its training part."""
    populations = [choose_populations(job, split.train, options, floor=2) for split in splits]
    growths = mine_each(job, blocks, populations, options)
    tasks = []
    for split, own, growth in zip(splits, populations, growths, strict=True):
        catalogue = dask.delayed(Catalogue.of)(growth)
        training = once(np.isin(np.arange(len(job.ids)), split.train))
        supports = summed(_count, blocks, [catalogue, training])
        tasks.append(dask.delayed(_choose)(catalogue, supports, once(own), len(split.train)))
    return tasks


def _count(block: Positions, shared: tuple[Catalogue, np.ndarray]) -> np.ndarray:
    catalogue, training = shared
    return catalogue.supports(block, training)


#: A catalogue, and the places of its motifs that become columns.
Choice = tuple[Catalogue, np.ndarray]


def _choose(catalogue: Catalogue, supports: np.ndarray, task: Populations, total: int) -> Choice:
    """The motifs that are most over-represented in a class, for as long as there is room."""
    shares = np.zeros(len(supports))
    entry_shares = catalogue.entry_supports / task.sizes[catalogue.entry_populations]
    np.maximum.at(shares, catalogue.entry_motifs, entry_shares)
    order = np.argsort(supports / max(total, 1) - shares, kind="stable")
    return catalogue, np.sort(order[np.cumsum(supports[order]) <= MOST_ENTRIES])


def _dropped(choice: Choice) -> int:
    catalogue, columns = choice
    return len(catalogue.nodes) - len(columns)


def _presence(block: Positions, choice: Choice) -> tuple[np.ndarray, sparse.csr_array]:
    catalogue, columns = choice
    return block.rows, catalogue.presence(block, columns)


def _assemble(
    parts: list[tuple[np.ndarray, sparse.csr_array]], choice: Choice, total: int
) -> Features:
    catalogue, columns = choice
    rows, matrices = zip(*parts, strict=True)
    matrix = _spread(sparse.vstack(matrices, "csr"), np.concatenate(rows), total)
    return Features(matrix, catalogue.names()[columns].tolist())


def _spread(matrix: sparse.csr_array, rows: np.ndarray, total: int) -> sparse.csr_array:
    """Put a matrix's rows at the ascending places `rows` among empty ones."""
    pointers = np.zeros(total + 1, matrix.indptr.dtype)
    pointers[rows + 1] = matrix.indptr[1:]
    stored = matrix.data, matrix.indices, np.maximum.accumulate(pointers)
    return sparse.csr_array(stored, (total, matrix.shape[1]))


def _subgraph_features(
    job: Job, rows: np.ndarray, splits: Sequence[Split], options: MotifOptions
) -> list[Delayed]:
    """Whatever is frequent in a training part has at least that count in all rows together.

    So one mining, filtered by each training part, gives exactly what mining that part would.
    """
    require_miner()
    needed = [least_support(options.min_support, len(split.train)) for split in splits]
    found = dask.delayed(mine_subgraphs)(load_traces(job, rows), min(needed), once(options))
    (found,) = job.persist("Mining subgraphs", found)
    return [
        dask.delayed(_frequent_in)(found, once(rows), once(split.train), least, len(job.ids))
        for split, least in zip(splits, needed, strict=True)
    ]


def _frequent_in(
    found: Subgraphs, rows: np.ndarray, training: np.ndarray, least: int, total: int
) -> Features:
    kept = np.flatnonzero(found.presence @ np.isin(rows, training).astype(np.int32) >= least)
    matrix = _spread(found.presence[kept].T.tocsr(), rows, total)
    return Features(matrix, found.names[kept].tolist())
