"""Mining on the workers: they hold blocks of positions, and only counts are brought together."""

from collections.abc import Sequence
from operator import attrgetter

import dask
import numpy as np
from dask.delayed import Delayed

from distgraph.errors import DistgraphError, UsageError
from distgraph.io.store import Shard
from distgraph.motifs.alphabet import Alphabet, make_alphabet
from distgraph.motifs.mining import Growth
from distgraph.motifs.populations import Populations
from distgraph.motifs.positions import Positions
from distgraph.pipeline.core.job import Job
from distgraph.pipeline.core.tasks import once, summed
from distgraph.settings.base import suggest
from distgraph.settings.motifs import POOLED, SIZE_CEILING, MotifOptions
from distgraph.structure.protein import Trace

#: Every block returns a count for every candidate, so blocks are larger than shards, and few.
BLOCK_STRUCTURES = 1024
_MOST_BLOCKS = 32
#: Sizes that one graph grows, before the client asks whether any candidate is left.
_SIZES_IN_A_ROUND = 8


def load_blocks(
    job: Job, rows: np.ndarray, kind: str, options: MotifOptions, groups: np.ndarray | None = None
) -> list[Delayed]:
    """The `Positions` of some rows. Each group lies in one block, as one run of structures."""
    groups = np.arange(len(job.ids)) if groups is None else groups
    count = min(-(-len(rows) // BLOCK_STRUCTURES), _MOST_BLOCKS)
    sizes = np.bincount(groups[rows], minlength=groups.max() + 1)
    destinations = ((np.cumsum(sizes) - sizes) * count // len(rows))[groups]
    distance = options.contact_distance if kind == "ant" else None
    shared = once((make_alphabet(options.alphabet), distance, destinations, count))
    shards, shared_groups = job.select(rows), once(groups)
    dealt = [
        dask.delayed(_deal, nout=count)(once(shards[start::count]), shared)
        for start in range(min(count, len(shards)))
    ]
    blocks = [
        dask.delayed(_gather)(list(parts), shared_groups) for parts in zip(*dealt, strict=True)
    ]
    return job.persist("Finding contacts", blocks)[0]


def _deal(
    shards: list[Shard], shared: tuple[Alphabet, float | None, np.ndarray, int]
) -> list[Positions]:
    alphabet, distance, destinations, count = shared
    read = Positions.join([Positions.of(s.traces(), s.rows, alphabet, distance) for s in shards])
    return [read.take(np.flatnonzero(destinations[read.rows] == block)) for block in range(count)]


def _gather(parts: list[Positions], groups: np.ndarray) -> Positions:
    block = Positions.join(parts)
    return block.take(np.lexsort((block.rows, groups[block.rows])))


def load_traces(job: Job, rows: np.ndarray) -> Delayed:
    """The traces of some sorted rows, as one list."""
    return dask.delayed(_in_order)([dask.delayed(_traces)(once(s)) for s in job.select(rows)])


def _traces(shard: Shard) -> dict[int, Trace]:
    return dict(zip(shard.rows.tolist(), shard.traces(), strict=True))


def _in_order(parts: list[dict[int, Trace]]) -> list[Trace]:
    traces = {row: trace for part in parts for row, trace in part.items()}
    return [traces[row] for row in sorted(traces)]


def mining_level(job: Job, options: MotifOptions) -> str | None:
    """The label level within whose classes motifs are mined, if any."""
    level = options.motif_level
    if level == POOLED or (level is None and job.labels is None):
        return None
    labels = job.require_labels()
    if level is None:
        return "superfamily" if "superfamily" in labels.levels else list(labels.levels)[-1]
    if level not in labels.targets:
        known = [*labels.targets, POOLED]
        raise UsageError(
            f"--motif-level takes {', '.join(known)}, not {level!r}{suggest(level, known)}"
        )
    return level


def choose_populations(
    job: Job, rows: np.ndarray, options: MotifOptions, floor: int = 1
) -> Populations:
    """The classes of some rows or, failing that, the rows together with a support of `floor` up."""
    chosen = np.zeros(len(job.ids), bool)
    chosen[rows] = True
    classes = None
    if level := mining_level(job, options):
        labels = np.where(chosen, job.require_labels().targets[level], "")
        classes = Populations.by_class(labels, options)
    return classes or Populations.together(chosen, options.min_support, floor)


def mine_each(
    job: Job, blocks: list[Delayed], tasks: Sequence[Populations], options: MotifOptions
) -> list[Delayed]:
    """The finished `Growth` of each task, kept on the workers.

    A flood stops the job, except in `run`, which keeps the sizes that are complete and says so.
    """
    growths = [once(Growth.start(task.thresholds, options)) for task in tasks]
    roots = [once(task.roots) for task in tasks]
    sizes = min(options.motif_sizes.largest or SIZE_CEILING, _SIZES_IN_A_ROUND)
    state = attrgetter("finished", "flooded", "forest.depth")
    finished = False
    while not finished:
        for _ in range(sizes):
            growths = [
                dask.delayed(Growth.grow)(growth, summed(_count, blocks, [growth, own]))
                for growth, own in zip(growths, roots, strict=True)
            ]
        (growths,) = job.persist("Mining motifs", growths)
        (states,) = job.compute("Mining motifs", [dask.delayed(state)(each) for each in growths])
        finished = all(done for done, _, _ in states)
        depths = [depth for _, flooded, depth in states if flooded]
        if depths and job.results.command != "run":
            raise DistgraphError(_describe_flood(min(depths), options))
    if depths:
        advice = _describe_flood(min(depths), options)
        text = f"Motifs of more than {min(depths)} nodes are left out: {advice}."
        if text not in job.results.findings:
            job.finding(text)
    return growths


def _count(block: Positions, shared: tuple[Growth, np.ndarray]) -> np.ndarray:
    growth, roots = shared
    return growth.count(block, roots)


def _describe_flood(depth: int, options: MotifOptions) -> str:
    smallest = options.motif_sizes.smallest
    remedies = [f"use --motif-sizes {smallest}-{depth}"] if depth >= smallest else []
    remedies += [f"raise --min-support above {options.min_support:g}"] * (options.min_support < 1)
    if depth == SIZE_CEILING:
        problem = f"the structures share motifs of more than {SIZE_CEILING} nodes"
    else:
        problem = f"more than {options.max_motifs:,} motifs are frequent at sizes 1-{depth + 1}"
        remedies.append("raise --max-motifs")
    return f"{problem}; {', '.join(remedies)}, or leave out near-identical chains"
