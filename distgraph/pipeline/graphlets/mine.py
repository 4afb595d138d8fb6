"""Counting the graphlets of a collection, and testing them against null graphs."""

import uuid
from pathlib import Path
from typing import Any

import dask
import numpy as np

from distgraph.graphlets.census import is_topological, size_of, stratum_of
from distgraph.graphlets.comparison import compare_with_nulls
from distgraph.graphlets.counting import batch_graphs, derive_seeds, drop_missing
from distgraph.graphlets.dictionary import Dictionary
from distgraph.graphlets.notation import Graphlet
from distgraph.graphlets.significance import Significance, judge, permute_groups, plan_blocks
from distgraph.io.atomic import replacing
from distgraph.io.store import Shard
from distgraph.io.tables import Table
from distgraph.pipeline.core.job import Inputs, Job, PathLike, Results
from distgraph.pipeline.core.tasks import bag_of, once
from distgraph.pipeline.graphlets.energies import energy_layer
from distgraph.settings.graphlets import GraphletOptions, GraphletsSettings
from distgraph.wording import counted

#: Paired entries that one task tests. It needs about 100 bytes for each.
BLOCK_ENTRIES = 1_000_000


def mine_graphlets(inputs: Inputs, *, out: PathLike | None = None, **options: Any) -> Results:
    """Find the graphlets of some structures, and those that random graphs do not explain.

    `results.graphlets` has a row for each graphlet, and `results.graphlet_sizes` one for each size.
    The options are those of `distgraph graphlets`, such as `sizes="4-5"` or `nodes="sheets"`.
    """
    with Job.open("graphlets", inputs, out, GraphletsSettings.of(options)) as job:
        add_graphlets(job)
    return job.results


def add_graphlets(job: Job, options: GraphletOptions | None = None) -> Significance:
    """The stage that writes graphlets.tsv and graphlet_sizes.tsv."""
    options = options or job.settings.only(GraphletOptions)
    tested = assess_graphlets(job, job.shards, options, options.kinds("plain"))
    job.table("graphlets", _list_graphlets(tested))
    job.table("graphlet_sizes", _list_sizes(tested))
    job.finding(_describe(tested, options, len(np.unique(job.groups))))
    return tested


def assess_graphlets(
    job: Job, shards: list[Shard], options: GraphletOptions, kinds: list[bool]
) -> Significance:
    """Test the graphlets of some shards.

    A test needs one graphlet of all structures, and a shard has all graphlets of a few. So each
    shard leaves its entries in a scratch file, sorted by graphlet, and each test task maps those
    files and takes one range of graphlets from them. Only the dictionary reaches the client.
    """
    job.ensure(energy_layer(options))
    files = [job.scratch / f"graphlets-{uuid.uuid4().hex}.npy" for _ in shards]
    work = [
        (shard, job.groups[shard.rows], file) for shard, file in zip(shards, files, strict=True)
    ]
    compared = bag_of(work).starmap(
        _compare_shard, options=options, kinds=kinds, seed=job.settings.seed
    )
    (sums,) = job.compute(
        "Counting graphlets", compared.reduction(Dictionary.merge, Dictionary.merge)
    )
    members = np.bincount(job.groups[np.concatenate([shard.rows for shard in shards])])
    shared = once((files, members))
    test = dask.delayed(_test_block)
    tests = [test(codes, shared) for codes in plan_blocks(sums, BLOCK_ENTRIES)]
    (blocks,) = job.compute("Testing graphlets", tests)
    for file in files:
        file.unlink()
    return judge(sums, blocks, options)


def _compare_shard(
    shard: Shard,
    groups: np.ndarray,
    file: Path,
    options: GraphletOptions,
    kinds: list[bool],
    seed: int,
) -> Dictionary:
    places, structures = drop_missing(shard.load(energy_layer(options)))
    seeds = derive_seeds(structures, seed)
    batches = (batch_graphs(structures, options, kind) for kind in kinds)
    parts = [compare_with_nulls(batch, seeds, groups[places], options) for batch in batches]
    paired = np.concatenate([paired for _, paired in parts], axis=1)
    with replacing(file) as partial, partial.open("wb") as stream:
        np.save(stream, paired.take(np.argsort(paired[0]), axis=1))
    return Dictionary.merge(sums for sums, _ in parts)


def _test_block(
    codes: np.ndarray, shared: tuple[list[Path], np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    files, members = shared
    paired = np.concatenate([_read_range(file, codes[0], codes[-1]) for file in files], axis=1)
    return permute_groups(codes, paired, members)


def _read_range(file: Path, first: int, last: int) -> np.ndarray:
    paired = np.load(file, mmap_mode="r")
    start, stop = np.searchsorted(paired[0], [first, last + 1])
    return np.array(paired[:, start:stop])  # A copy, so that the file is closed.


def _list_graphlets(tested: Significance) -> Table:
    """Significant graphlets come first, and then each size in order of evidence."""
    order = np.lexsort((-tested.support, tested.p, stratum_of(tested.codes), ~tested.significant))
    codes = tested.codes[order]
    described = [(str(each), each.shape) for each in map(Graphlet.decode, codes.tolist())]
    measures = "support", "frequency", "null_frequency", "ratio", "p", "p_holm", "significant"
    return {
        "graphlet": [text for text, _ in described],
        "size": size_of(codes),
        **{name: getattr(tested, name)[order] for name in measures},
        "groups": tested.groups[order],
        "kind": _name_kinds(codes),
        "shape": [shape for _, shape in described],
    }


def _list_sizes(tested: Significance) -> Table:
    strata, firsts, found = np.unique(
        stratum_of(tested.codes), return_index=True, return_counts=True
    )
    return {
        "kind": _name_kinds(tested.codes[firsts]),
        "size": size_of(tested.codes[firsts]),
        "structures": tested.structures[strata],
        "found": found,
        "significant": np.add.reduceat(tested.significant, firsts, dtype=np.int64),
        "unknown": tested.unknown[strata],
    }


def _name_kinds(codes: np.ndarray) -> list[str]:
    return ["topological" if each else "plain" for each in is_topological(codes).tolist()]


def _describe(tested: Significance, options: GraphletOptions, groups: int) -> str:
    found, significant = len(tested.codes), int(tested.significant.sum())
    if not found:
        return "No structure has enough helices and strands for a graphlet of the sizes asked for."
    passed = {0: "none is", 1: "one is"}.get(significant, f"{significant:,} are")
    summary = (
        f"Found {counted(found, 'graphlet')}; "
        f"{passed} significant (corrected p below {options.alpha:g}, "
        f"and at least {options.min_ratio:g} times as frequent as in random graphs)."
    )
    fewest = np.unique(stratum_of(tested.codes), return_counts=True)[1].min()
    if min(1, fewest * 2.0 ** (1 - groups)) >= options.alpha > 0:
        summary += (
            f" None can be, with only {counted(groups, 'group')} of relatives: "
            "the test needs more unrelated structures."
        )
    return summary
