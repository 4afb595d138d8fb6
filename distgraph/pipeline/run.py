"""The main job, and its demonstration."""

from pathlib import Path
from typing import Any

from distgraph.pipeline.evaluate import add_evaluation
from distgraph.pipeline.graphlets import add_graphlets
from distgraph.pipeline.job import Inputs, Job, PathLike, Results
from distgraph.pipeline.motifs import add_motifs
from distgraph.pipeline.motifs_mining import mining_level
from distgraph.pipeline.showcase import add_showcase
from distgraph.pipeline.train import add_model
from distgraph.report.page import write_report
from distgraph.settings.run import RunSettings

EXAMPLES = Path(__file__).parents[1] / "examples"


def run(inputs: Inputs, *, out: PathLike | None = None, **options: Any) -> Results:
    """Find the graphlets and motifs of some structures, and write `report.html`.

    With `labels`, also cross-validate the three classifiers and train `model/` for `classify`.
    The main tables are `results.graphlets`, `results.motifs` and `results.evaluation`.
    """
    with Job.open("run", inputs, out, RunSettings.of(options)) as job:
        mining_level(job, job.settings)  # A mistyped level should fail before the long stages.
        add_graphlets(job)
        add_motifs(job)
        if job.labels is not None:
            add_evaluation(job)
            add_model(job)
        add_showcase(job)
        with job.timed("Writing the report"), job.writing("report.html") as path:
            write_report(job.results, path)
    return job.results


def demo(*, out: PathLike | None = None, **options: Any) -> Results:
    """Do `run` on the 36 bundled chains of three families."""
    return run(EXAMPLES / "structures", out=out, **{"labels": EXAMPLES / "labels.tsv", **options})
