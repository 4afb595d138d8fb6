"""The job that builds a classifier."""

from typing import Any

from distgraph.classifier.model import Model
from distgraph.classifier.taxonomy import Taxonomy
from distgraph.io.model import write_model
from distgraph.io.store import key_of
from distgraph.pipeline.classifier.index import build_index, calibration_task
from distgraph.pipeline.core.job import Inputs, Job, PathLike, Results
from distgraph.settings.classifier import TrainSettings
from distgraph.wording import counted


def train(inputs: Inputs, *, out: PathLike | None = None, **options: Any) -> Results:
    """Build a classifier from structures, one domain each, and their `labels`.

    The results, or their folder, are the model for `classify`. Train into the same folder again
    with more structures, and only the new ones are worked on.
    """
    with Job.open("train", inputs, out, TrainSettings.of(options)) as job:
        add_model(job)
    return job.results


def add_model(job: Job) -> None:
    """Write `model/`."""
    labels = job.require_labels()
    with job.writing("model") as folder:
        index = build_index(job, folder / "index")
        taxonomy = Taxonomy.of(labels.take(index.rows))
        (calibration,) = job.compute("Calibrating", calibration_task(job, index, taxonomy))
        ids = [job.ids[row] for row in index.rows]
        usable = job.collection.usable
        content = key_of([usable[row].digest for row in index.rows])
        write_model(folder, Model(index.open(), taxonomy, calibration), ids, labels.names, content)
    level = taxonomy.levels[taxonomy.fold_level]
    classes = counted(len(taxonomy.classes[level]), level)
    job.finding(f"The classifier knows {classes}, from {counted(len(ids), 'structure')}.")
    if left_out := int(labels.labelled.sum()) - len(ids):
        job.finding(
            f"It leaves out {counted(left_out, 'labelled structure')}; structures.tsv says why."
        )
