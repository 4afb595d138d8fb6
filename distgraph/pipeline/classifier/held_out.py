"""The classifier's predictions for held-out structures."""

from collections.abc import Sequence

import dask
import numpy as np
from dask.delayed import Delayed

from distgraph.classifier.model import Model
from distgraph.classifier.predict import Guesses, guess, predictions_of
from distgraph.classifier.taxonomy import Taxonomy
from distgraph.io.store import Shard
from distgraph.learn.metrics import Prediction
from distgraph.learn.splits import Split
from distgraph.pipeline.classifier.index import Index, build_index, calibration_task
from distgraph.pipeline.core.job import Job
from distgraph.pipeline.core.tasks import once

#: Opening an index costs in proportion to its size, so a large one is opened by few tasks.
_FEWEST_SHARDS, _TASKS_PER_SPLIT = 2, 40


def match_predictions(job: Job, splits: Sequence[Split]) -> list[Delayed]:
    """For each split, the Prediction at each level of a model of its training rows alone."""
    # One index serves all splits, since a profile depends on no other structure and on no label.
    index = build_index(job, job.scratch / "index")
    return [_split_task(job, index.among(split.train), split.test) for split in splits]


def _split_task(job: Job, index: Index, test: np.ndarray) -> Delayed:
    taxonomy = Taxonomy.of(job.require_labels().take(index.rows))
    calibration = calibration_task(job, index, taxonomy)
    shared = once((index, taxonomy))
    shards = job.select(test)
    step = max(_FEWEST_SHARDS, len(shards) // _TASKS_PER_SPLIT)
    guesses = [
        dask.delayed(_guess)(once(shards[start : start + step]), shared, calibration)
        for start in range(0, len(shards), step)
    ]
    order = np.argsort(np.concatenate([shard.rows for shard in shards]))
    return dask.delayed(_predictions)(shared, guesses, order)


def _guess(
    shards: list[Shard], references: tuple[Index, Taxonomy], calibration: np.ndarray
) -> Guesses:
    index, taxonomy = references
    traces = [trace for shard in shards for trace in shard.traces()]
    return guess(Model(index.open(), taxonomy, calibration), traces)


def _predictions(
    references: tuple[Index, Taxonomy], batches: list[Guesses], order: np.ndarray
) -> dict[str, Prediction]:
    columns = (np.concatenate(column)[order] for column in zip(*batches, strict=True))
    return predictions_of(references[1], Guesses(*columns))
