"""What structures share: ant-motifs, sequential motifs or frequent subgraphs."""

from dataclasses import replace
from typing import Any

import dask
import numpy as np

from distgraph.io.tables import Columns
from distgraph.motifs.catalogue import Catalogue
from distgraph.motifs.populations import LEAST_CLASS_SUPPORT, Populations, least_support
from distgraph.motifs.subgraphs import Subgraphs, mine_subgraphs, require_miner
from distgraph.pipeline.core.job import Inputs, Job, PathLike, Results
from distgraph.pipeline.core.tasks import once
from distgraph.pipeline.motifs.blocks import (
    choose_populations,
    load_blocks,
    load_traces,
    mine_each,
    mining_level,
)
from distgraph.pipeline.motifs.highlights import highlights
from distgraph.pipeline.motifs.tables import Contrast, by_support, class_tables, plain_table
from distgraph.settings.motifs import POOLED, MotifOptions, MotifsSettings
from distgraph.wording import at_level, counted

_IF_NONE = "Try a lower --min-support or a coarser --alphabet."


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
    with job.stage("Mining motifs"):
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
    from scipy.sparse import csr_array

    membership = csr_array((np.ones(len(groups)), (np.arange(len(groups)), groups)))
    held = {"support": found.presence, "groups": found.presence @ membership}
    counts = {name: np.diff(matrix.indptr) for name, matrix in held.items()}
    return by_support({"motif": found.names, "size": found.sizes} | counts)


def _motifs_are(count: int) -> str:
    return {0: "No motif is", 1: "One motif is"}.get(count, f"{count:,} motifs are")


def _report_supports(job: Job, table: Columns, least: int) -> None:
    count = len(table["motif"])
    text = f"{_motifs_are(count)} in at least {least:,} of {counted(len(job.ids), 'structure')}."
    if least > len(job.ids):
        job.finding("There are no shared motifs, as it takes two structures to share one.")
    elif count:
        job.finding(f"{text} The commonest is {table['motif'][0]}, in {table['support'][0]:,}.")
    else:
        job.finding(f"{text} {_IF_NONE}")


def _report_classes_left_out(job: Job, level: str, populations: Populations) -> None:
    labels = job.require_labels().targets[level]
    sizes = np.unique(labels[labels != ""], return_counts=True)[1]
    if populations.labels is None:
        job.finding(
            f"No class{at_level(level)} has {LEAST_CLASS_SUPPORT} members, so motifs are mined "
            "from all structures together."
        )
        return
    small = int((sizes < LEAST_CLASS_SUPPORT).sum())
    reasons = {
        f"with under {LEAST_CLASS_SUPPORT} members": small,
        "beyond the limit of --motif-classes": len(sizes) - small - len(populations.labels),
    }
    if left_out := [f"{count:,} {reason}" for reason, count in reasons.items() if count]:
        job.finding(
            f"Not all classes{at_level(level)} are mined for motifs: {', '.join(left_out)}."
        )


def _report_tests(job: Job, level: str, table: Columns, contrast: Contrast) -> None:
    count, significant = len(table["motif"]), int(table["significant"].sum())
    text = f"{_motifs_are(count)} common within a class{at_level(level)}"
    groups, labelled = contrast.tested.sum(), contrast.labelled.sum()
    if not count:
        job.finding(f"{text}. {_IF_NONE}")
        return
    if groups == contrast.class_groups.max():
        text += ", but there is no unrelated structure outside it to test against."
    elif significant:
        text += f", {significant:,} of them significantly more so than outside it."
    else:
        text += ", but none significantly more so than outside it."
        if groups < labelled:
            text += f" Relatives count once, so {labelled:,} structures weigh as {groups:,}."
    best = {name: column[0] for name, column in table.items()}
    job.finding(
        f"{text} The best is {best['motif']}, in {best['class_support']:,} of the "
        f"{best['class_size']:,} members of {best['label']} and "
        f"{best['support'] - best['class_support']:,} of the other structures."
    )
