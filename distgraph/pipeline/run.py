"""The main job, and its demonstration."""

from pathlib import Path
from typing import Any

from distgraph.classifier.profile import FEWEST_RESIDUES, MOST_RESIDUES
from distgraph.pipeline.classifier.train import add_model
from distgraph.pipeline.core.job import Inputs, Job, PathLike, Results
from distgraph.pipeline.evaluation.evaluate import add_evaluation
from distgraph.pipeline.evaluation.plan import Plan, plan_evaluation
from distgraph.pipeline.graphlets.mine import add_graphlets
from distgraph.pipeline.motifs.blocks import mining_level
from distgraph.pipeline.motifs.mine import add_motifs
from distgraph.pipeline.showcase import add_showcase
from distgraph.report.page import write_report
from distgraph.settings.evaluation import Method
from distgraph.settings.run import RunSettings

EXAMPLES = Path(__file__).parents[1] / "examples"

_PATTERN_METHODS = [Method("graphlets", "tree"), Method("ant", "svm")]


def run(inputs: Inputs, *, out: PathLike | None = None, **options: Any) -> Results:
    """Find the graphlets and motifs of some structures, and write `report.html`.

    With `labels`, also cross-validate the three classifiers and train `model/` for `classify`.
    The main tables are `results.graphlets`, `results.motifs` and `results.evaluation`.
    """
    with Job.open("run", inputs, out, RunSettings.of(options)) as job:
        # A mistyped level or splits file should fail before the long stages.
        mining_level(job, job.settings)
        if job.settings.splits:
            job.require_labels("--splits")
        plan = plan_evaluation(job) if job.labels else None
        add_graphlets(job)
        add_motifs(job)
        if plan:
            _add_classifiers(job, plan)
        add_showcase(job)
        with job.timed("Writing the report"), job.writing("report.html") as path:
            write_report(job.results, path)
    return job.results


def _add_classifiers(job: Job, plan: Plan) -> None:
    lengths = job.lengths[job.require_labels().labelled]
    if ((lengths >= FEWEST_RESIDUES) & (lengths <= MOST_RESIDUES)).any():
        add_evaluation(job, plan, [*_PATTERN_METHODS, Method("shape", "match")])
        with job.stage("Training the classifier"):
            add_model(job)
    else:
        add_evaluation(job, plan, _PATTERN_METHODS)
        job.finding(
            f"There is no model, as that takes labelled structures of {FEWEST_RESIDUES} to "
            f"{MOST_RESIDUES:,} residues."
        )


def demo(*, out: PathLike | None = None, **options: Any) -> Results:
    """Do `run` on the 36 bundled chains of three families."""
    return run(EXAMPLES / "structures", out=out, **{"labels": EXAMPLES / "labels.tsv", **options})
