"""Feature matrices of each kind, by name."""

from collections.abc import Sequence

from dask.delayed import Delayed

from distgraph.learn.splits import Split
from distgraph.pipeline.core.job import Job
from distgraph.pipeline.graphlets.features import graphlet_features
from distgraph.pipeline.motifs.features import motif_features


def provide_features(job: Job, splits: Sequence[Split], kind: str) -> list[Delayed]:
    """For each split, the `Features` whose columns were chosen from its training part."""
    if kind == "graphlets":
        return graphlet_features(job, splits)
    return motif_features(job, splits, kind)
