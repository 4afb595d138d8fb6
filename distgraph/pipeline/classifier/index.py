"""The workers' part in training: building the index, and calibrating against it."""

from pathlib import Path
from typing import NamedTuple

import dask
import numpy as np
from dask.delayed import Delayed

from distgraph.classifier.confidence import Outcome, Trial, calibrate, plan_trials, run_trials
from distgraph.classifier.library import Library, pack
from distgraph.classifier.network import shipped_network
from distgraph.classifier.profile import Profile, reference_profile
from distgraph.classifier.taxonomy import Taxonomy
from distgraph.errors import DistgraphError
from distgraph.io.model import read_library, write_part
from distgraph.io.store import Layer, Shard
from distgraph.pipeline.core.job import Job
from distgraph.pipeline.core.tasks import once

_SHARDS_PER_PART = 64
_TRIALS_PER_TASK = 120


class Index(NamedTuple):
    """Some references of an index on disk. Tasks open it themselves, as mapped files stay put."""

    folder: Path
    parts: int
    rows: np.ndarray  #: Of the job, in order.

    def open(self) -> Library:
        return read_library(self.folder, self.parts).among(self.rows)

    def among(self, rows: np.ndarray) -> Index:
        return self._replace(rows=np.intersect1d(self.rows, rows))


def build_index(job: Job, folder: Path) -> Index:
    """Index the labelled structures. The store keeps their profiles, so each is made just once."""
    layer = Layer("profiles", Profile, reference_profile, shipped_network().digest)
    job.ensure(layer)
    shards = job.select(np.flatnonzero(job.require_labels().labelled))
    folder.mkdir(parents=True)
    tasks = [
        dask.delayed(_write_part)(shards[start : start + _SHARDS_PER_PART], layer, folder, part)
        for part, start in enumerate(range(0, len(shards), _SHARDS_PER_PART))
    ]
    rows = np.sort(np.concatenate(job.compute("Indexing", tasks)[0]))
    if not len(rows):
        raise DistgraphError(
            "no labelled structure has the size of a reference, 5 to 5,000 residues"
        )
    return Index(folder, len(tasks), rows)


def calibration_task(job: Job, index: Index, taxonomy: Taxonomy) -> Delayed:
    """The calibration of some references, from trials among them alone."""
    trials = plan_trials(taxonomy, job.settings.calibration_trials, job.settings.seed)
    shared = once((index, taxonomy))
    outcomes = [
        dask.delayed(_run_trials)(shared, once(batch))
        for start in range(0, len(trials), _TRIALS_PER_TASK)
        if (batch := trials[start : start + _TRIALS_PER_TASK])
    ]
    return dask.delayed(_calibrate)(shared, outcomes)


def _write_part(shards: list[Shard], layer: Layer[Profile], folder: Path, part: int) -> np.ndarray:
    profiles = {
        row: profile
        for shard in shards
        for row, profile in zip(shard.rows.tolist(), shard.load(layer), strict=True)
        if profile is not None
    }
    rows = np.array(list(profiles), np.int64)
    write_part(folder, part, *pack(list(profiles.values()), rows, part))
    return rows


def _run_trials(references: tuple[Index, Taxonomy], trials: list[Trial]) -> list[Outcome]:
    index, taxonomy = references
    return run_trials(index.open(), taxonomy, trials)


def _calibrate(references: tuple[Index, Taxonomy], batches: list[list[Outcome]]) -> np.ndarray:
    return calibrate(references[1], [outcome for batch in batches for outcome in batch])
