"""What structures share: ant-motifs, sequential motifs or frequent subgraphs."""

from dataclasses import replace
from typing import Any

import dask
import numpy as np

from distgraph.motifs.catalogue import Catalogue
from distgraph.motifs.mining import least_support
from distgraph.motifs.populations import LEAST_CLASS_SUPPORT, Populations
from distgraph.motifs.subgraphs import Subgraphs, mine_subgraphs, require_miner
from distgraph.pipeline.job import Inputs, Job, PathLike, Results
from distgraph.pipeline.motifs_highlights import highlights
from distgraph.pipeline.motifs_mining import (
    choose_populations,
    load_blocks,
    load_traces,
    mine_each,
    mining_level,
    once,
)
from distgraph.pipeline.motifs_tables import (
    Columns,
    Contrast,
    by_support,
    class_tables,
    plain_table,
)
from distgraph.settings.motifs import POOLED, MotifOptions, MotifsSettings


def mine_motifs(inputs: Inputs, *, out: PathLike | None = None, **options: Any) -> Results:
    """Find every motif that `min_support` of the structures hold: `results.motifs`, best first.

    With `labels`, motifs are mined within each class and tested for their link to it, and
    `results.motif_classes` lists each class's own. `results.motif_highlights` is a short list of
    motifs at different sites, with their residues in an example.
    """
    settings = MotifsSettings.of(options)
    if settings.labels is None and settings.motif_level is None:
        # The labels that ASTRAL files carry should not change the question unasked.
        settings = replace(settings, motif_level=POOLED)
    if settings.kind == "subgraph":
        require_miner()
    with Job.open("motifs", inputs, out, settings) as job:
        if settings.kind == "subgraph":
            _add_subgraphs(job)
        else:
            add_motifs(job, settings.kind, floor=1)
    return job.results


def add_motifs(job: Job, kind: str = "ant", floor: int = 2) -> None:
    """Write the motif tables. Whatever the share, a motif needs a support of `floor`."""
    options = job.settings.only(MotifOptions)
    rows = np.arange(len(job.ids))
    level = mining_level(job, options)
    populations = choose_populations(job, rows, options, floor)
    blocks = load_blocks(job, rows, kind, options, job.groups)
    (growth,) = mine_each(job, blocks, [populations], options)
    catalogue = dask.delayed(Catalogue.of)(growth)
    plain = plain_table(blocks, catalogue, job.groups)
    if level:
        _report_classes_left_out(job, level, populations)
    if level and populations.labels is not None:
        labelled = job.require_labels().targets[level] != ""
        contrast = Contrast.of(populations, labelled, job.groups, job.lengths, options)
        tasks = class_tables(blocks, catalogue, plain, contrast)
        ((table, entries),) = job.compute("Testing motifs", tasks)
        job.table("motifs", table)
        job.table("motif_classes", entries)
        _report_tests(job, level, table, contrast)
    else:
        entries = by_support(job.compute("Counting motifs", plain)[0])
        job.table("motifs", entries)
        _report_supports(job, entries, populations.thresholds[0])
    job.table("motif_highlights", highlights(job, entries, populations, options.contact_distance))


def _add_subgraphs(job: Job) -> None:
    options = job.settings.only(MotifOptions)
    if mining_level(job, options):
        job.finding("Subgraphs are mined from all structures together, whatever their labels.")
    least = least_support(options.min_support, len(job.ids))
    traces = load_traces(job, np.arange(len(job.ids)))
    found = dask.delayed(mine_subgraphs)(traces, least, once(options))
    (table,) = job.compute("Mining subgraphs", dask.delayed(_tabulate)(found, once(job.groups)))
    job.table("motifs", table)
    _report_supports(job, table, least)


def _tabulate(found: Subgraphs, groups: np.ndarray) -> Columns:
    by_group = found.presence.copy()
    by_group.indices = groups[by_group.indices].astype(by_group.indices.dtype)
    by_group.has_canonical_format = by_group.has_sorted_indices = False
    by_group.sum_duplicates()
    counts = {"support": np.diff(found.presence.indptr), "groups": np.diff(by_group.indptr)}
    return by_support({"motif": found.names, "size": found.sizes} | counts)


def _report_supports(job: Job, table: Columns, least: int) -> None:
    where = f"at least {least:,} of the {len(job.ids):,} structures"
    if least > len(job.ids):
        job.finding("There are no shared motifs, as it takes two structures to share one.")
    elif not len(table["motif"]):
        job.finding(f"No motif is in {where}; try a lower --min-support or a coarser --alphabet.")
    else:
        best = f"{table['motif'][0]}, in {table['support'][0]:,}"
        job.finding(f"Motifs in {where}: {len(table['motif']):,}. The commonest is {best}.")


def _report_classes_left_out(job: Job, level: str, populations: Populations) -> None:
    labels = job.require_labels().targets[level]
    sizes = np.unique(labels[labels != ""], return_counts=True)[1]
    small = int((sizes < LEAST_CLASS_SUPPORT).sum())
    if populations.labels is None:
        job.finding(
            f"No class of {level} has {LEAST_CLASS_SUPPORT} members, so motifs are mined from all "
            "structures together; --motif-level chooses another level."
        )
        return
    reasons = {
        f"with under {LEAST_CLASS_SUPPORT} members": small,
        "beyond --motif-classes": len(sizes) - small - len(populations.labels),
    }
    if left_out := [f"{count:,} {reason}" for reason, count in reasons.items() if count]:
        job.finding(f"Classes of {level} not mined for motifs: {', '.join(left_out)}.")


def _report_tests(job: Job, level: str, table: Columns, contrast: Contrast) -> None:
    count, significant = len(table["motif"]), int(table["significant"].sum())
    text = (
        f"Motifs frequent in one of {len(contrast.classes.sizes):,} classes of {level}: {count:,}."
    )
    if not count:
        text += " Try a lower --min-support or a coarser --alphabet."
    elif significant:
        best = {name: column[0] for name, column in table.items()}
        text += (
            f" Significantly tied to their class: {significant:,}. The best is {best['motif']}, in "
            f"{best['class_support']:,} of the {best['class_size']:,} members of {best['label']} "
            f"and {best['support'] - best['class_support']:,} other structures."
        )
    else:
        text += " None is significantly tied to its class, so the most exclusive come first."
        groups, labelled = contrast.tested.sum(), contrast.labelled.sum()
        if groups < labelled:
            text += (
                f" The {labelled:,} labelled structures count as only {groups:,}, since relatives "
                "count once (see --groups)."
            )
    job.finding(text)
