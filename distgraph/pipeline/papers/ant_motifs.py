"""The experiments of Saidi, Dhifli and Mephu Nguifo: one family against random others."""

import os
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import dask
import numpy as np

from distgraph.errors import DistgraphError, UsageError
from distgraph.io.tables import Columns, stack
from distgraph.learn.labels import Labels
from distgraph.learn.scorecard import Scorecard, Target
from distgraph.learn.splits import Split, deal_splits
from distgraph.motifs.alphabet import make_alphabet
from distgraph.motifs.mining import mine
from distgraph.motifs.populations import least_support
from distgraph.motifs.positions import Positions
from distgraph.motifs.subgraphs import mine_subgraphs, require_miner
from distgraph.pipeline.core.job import Inputs, Job, PathLike, Results
from distgraph.pipeline.core.tasks import once
from distgraph.pipeline.evaluation.tasks import Learner, learning_tasks
from distgraph.pipeline.motifs.blocks import load_traces
from distgraph.pipeline.motifs.features import motif_features
from distgraph.report.figures import write_figures
from distgraph.seeds import generator
from distgraph.settings.base import Sizes
from distgraph.settings.motifs import POOLED, AntMotifPaperSettings, MotifOptions
from distgraph.structure.protein import Trace

FAMILY, OTHER = "family", "other"
CLASSIFIERS = ("svm", "bayes")
SUPPORTS = (1.0, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1)


def ant_motif_paper(inputs: Inputs, *, out: PathLike | None = None, **options: Any) -> Results:
    """Rerun the ant-motif paper: `results.sets`, `.table2`, `.accuracy`, `.runtime`, `figures/`.

    The paper's own settings are in the job file `jobs/ant-motif-paper.toml`.
    """
    settings = AntMotifPaperSettings.of(options)
    if settings.subgraph_size:
        require_miner()
    with Job.open("ant-motif-paper", inputs, out, settings) as job:
        labels, ids = job.require_labels(), np.array(job.ids)
        sets = {name: _draw_set(labels, name, settings.seed) for name in settings.families}
        members = (
            {"set": name, "id": ids[sides != ""], "label": sides[sides != ""]}
            for name, sides in sets.items()
        )
        job.table("sets", stack(members))
        with job.stage("Counting motifs"):
            job.table("table2", stack(row for each in sets.items() for row in _count(job, *each)))
        with job.stage("Cross-validating"):
            job.table("accuracy", stack(row for each in sets.items() for row in _score(job, *each)))
        everything = np.flatnonzero(np.any([sides != "" for sides in sets.values()], axis=0))
        with job.stage("Timing miners"):
            job.table("runtime", stack(_sweep(job, everything)))
        with job.writing("figures") as folder:
            write_figures(job.results.figures(), folder)
        _summarise(job)
    return job.results


def _draw_set(labels: Labels, family: str, seed: int) -> np.ndarray:
    """For each row FAMILY, OTHER or nothing: a whole family, and as many labelled outsiders."""
    inside = np.any([level == family for level in labels.targets.values()], axis=0)
    outsiders = np.flatnonzero(labels.labelled & ~inside)
    if not 2 <= inside.sum() <= len(outsiders):
        raise UsageError(
            f"--families: {family!r} has {inside.sum():,} members; it needs at least two, and as "
            "many labelled structures outside it"
        )
    sides = np.where(inside, FAMILY, "")
    sides[generator(seed, "foils", family).choice(outsiders, inside.sum(), replace=False)] = OTHER
    return sides


def _repeated_splits(job: Job, sides: np.ndarray) -> Iterator[Split]:
    rows, shares = np.flatnonzero(sides != ""), np.ones(job.settings.folds)
    for repeat in range(job.settings.repeats):
        rng = generator(job.settings.seed, "splits", repeat)
        yield from deal_splits(rows, [sides], job.groups, shares, rng)


def _variants(settings: AntMotifPaperSettings) -> Iterator[tuple[str, MotifOptions]]:
    """Each kind of motif that is compared, with its options."""
    options = replace(settings.only(MotifOptions), motif_level=POOLED)
    yield "sequential", options
    yield "ant", options
    for alphabet in settings.alphabets:
        yield "ant", replace(options, alphabet=alphabet)
    if settings.subgraph_size:
        sizes = Sizes(options.motif_sizes.smallest, settings.subgraph_size)
        yield "subgraph", replace(options, motif_sizes=sizes)


def _describe(kind: str, options: MotifOptions) -> Columns:
    return {"kind": kind, "alphabet": options.alphabet, "sizes": str(options.motif_sizes)}


def _count(job: Job, name: str, sides: np.ndarray) -> Iterator[Columns]:
    traces, variants = load_traces(job, np.flatnonzero(sides != "")), list(_variants(job.settings))
    tasks = [dask.delayed(_measure)(traces, kind, once(options)) for kind, options in variants]
    for variant, (count, _) in zip(variants, job.compute("Counting motifs", tasks)[0], strict=True):
        size = int((sides != "").sum())
        yield {"set": name, "structures": size, **_describe(*variant), "motifs": count}


def _score(job: Job, name: str, sides: np.ndarray) -> Iterator[Columns]:
    splits = list(_repeated_splits(job, sides))
    target = Target.of(name, sides, splits, min_class=1)
    if not target.scorable:
        raise DistgraphError(f"the set {name} cannot be split; see --groups")
    for kind, options in _variants(job.settings):
        features = motif_features(job, splits, kind, options)
        learners = (Learner(classifier, job.settings.seed, 0) for classifier in CLASSIFIERS)
        tasks = [learning_tasks(features, splits, [target], each)[name] for each in learners]
        (outcomes,) = job.compute("Cross-validating", tasks)
        for classifier, each in zip(CLASSIFIERS, outcomes, strict=True):
            card = Scorecard(target, each)
            sensitivity, specificity = card.by_class["sensitivity"]  # Of FAMILY, and of OTHER.
            scores = {"sensitivity": sensitivity, "specificity": specificity}
            method = {"set": name, **_describe(kind, options), "classifier": classifier}
            yield method | {"accuracy": card.accuracy} | scores


def _sweep(job: Job, rows: np.ndarray) -> Iterator[Columns]:
    """Falling supports with no upper size, one at a time, until a miner meets its limit."""
    (traces,) = job.persist("Reading the sets", load_traces(job, rows))
    options = job.settings.only(MotifOptions)
    options = replace(options, motif_sizes=Sizes(options.motif_sizes.smallest, None))
    for kind in ("ant", "subgraph") if job.settings.subgraph_size else ("ant",):
        for support in SUPPORTS:
            task = dask.delayed(_measure)(traces, kind, once(replace(options, min_support=support)))
            ((count, seconds),) = job.compute("Timing miners", task)
            yield {
                "kind": kind,
                "structures": len(rows),
                "support": support,
                "motifs": count,
                "cpu_seconds": seconds,
            }
            if count is None:
                job.finding(f"The {kind} miner met its limit at a support of {support}.")
                break


def _measure(traces: list[Trace], kind: str, options: MotifOptions) -> tuple[int | None, float]:
    """The number of motifs, or None past a limit, and the CPU seconds from Cα atoms to motifs."""
    started = _cpu_seconds()
    if kind == "subgraph":
        least = least_support(options.min_support, len(traces))
        try:
            count = len(mine_subgraphs(traces, least, options).names)
        except DistgraphError:
            count = None
    else:
        distance = options.contact_distance if kind == "ant" else None
        alphabet = make_alphabet(options.alphabet)
        growth = mine(Positions.of(traces, range(len(traces)), alphabet, distance), options)
        count = None if growth.flooded else len(growth.motifs())
    return count, _cpu_seconds() - started


def _cpu_seconds() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def _summarise(job: Job) -> None:
    means = job.results.accuracy.groupby(["classifier", "kind", "alphabet"], sort=False).accuracy
    for classifier in CLASSIFIERS:
        scores = means.mean()[classifier].items()
        listed = (f"{kind} ({alphabet}) {mean:.1%}" for (kind, alphabet), mean in scores)
        job.finding(f"Mean held-out accuracy with {classifier}: {', '.join(listed)}.")
