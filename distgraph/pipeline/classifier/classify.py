"""The job that labels new structures."""

from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from distgraph.classifier.domains import Domain, find_domains
from distgraph.errors import UsageError
from distgraph.io.model import find_model, read_model
from distgraph.io.store import Shard
from distgraph.pipeline.classifier.rows import UNKNOWN, Answer, Reporter, merge_tables
from distgraph.pipeline.core.job import Inputs, Job, PathLike, Results
from distgraph.report.page import write_report
from distgraph.settings.classifier import ClassifySettings


@dataclass(frozen=True, eq=False)
class _Found(Domain):
    """A domain as the store keeps it."""

    owner: int  #: The position of its structure in the shard.


def classify(
    model: PathLike, inputs: Inputs, *, out: PathLike | None = None, **options: Any
) -> Results:
    """Label structures with a model from `train` or `run`.

    `results.predictions` has a row for each structure, and `results.domains` one for each region.
    The evidence is in `results.hits` and `results.shared_motifs`.
    """
    settings, folder = ClassifySettings.of(options), find_model(Path(model).expanduser())
    saved = read_model(folder)
    home = folder.parent if folder.name == "model" else folder
    if out is not None and Path(out).expanduser().resolve() in (folder.resolve(), home.resolve()):
        raise UsageError(f"{out} holds the model and what it was trained on; choose another --out")
    with Job.open("classify", inputs, out, settings) as job:
        with job.writing("superposed") if settings.superpose else nullcontext() as superposed:
            if superposed:
                superposed.mkdir()
            tasks = job.bag().map(
                _answer, folder, settings.top, settings.min_confidence, superposed
            )
            (batches,) = job.compute("Classifying", tasks)
        answers = sorted((answer for batch in batches for answer in batch), key=lambda a: a.row)
        for name, table in merge_tables(answers, saved.taxonomy.levels).items():
            job.table(name, table)
        _summarise(job, answers)
        job.results.details["classify"] = {
            "levels": saved.taxonomy.levels,
            "names": saved.names,
            "threshold": settings.min_confidence,
            "queries": [answer.drawing for answer in answers if answer.drawing],
        }
        with job.timed("Writing the report"), job.writing("report.html") as path:
            write_report(job.results, path)
    return job.results


def _answer(
    shard: Shard, folder: Path, top: int, min_confidence: float, superposed: Path | None
) -> list[Answer]:
    model, traces = read_model(folder), shard.traces()

    def find_all() -> list[_Found]:
        return [
            _Found(**vars(domain), owner=owner)
            for owner, trace in enumerate(traces)
            for domain in find_domains(model, trace, top)
        ]

    domains: list[list[Domain]] = [[] for _ in traces]
    for found in shard.cached("domains", (model.digest, top), _Found, find_all):
        domains[found.owner].append(found)
    reporter = Reporter(model, top, min_confidence, superposed)
    return list(map(reporter.answer, shard.rows.tolist(), shard.ids, traces, domains, strict=True))


def _summarise(job: Job, answers: list[Answer]) -> None:
    labelled = sum(answer.tables["predictions"][0]["label"] != UNKNOWN for answer in answers)
    job.finding(
        f"{labelled:,} of {len(answers):,} structures have a label with a confidence of at least "
        f"{job.settings.min_confidence:g}."
        + (" For the others, the best label is a guess." if labelled < len(answers) else "")
    )
    if several := sum(len(answer.tables["domains"]) > 1 for answer in answers):
        job.finding(f"Structures with more than one region, listed in domains.tsv: {several:,}.")
