"""Which structures are relatives, as `--groups` says."""

from collections.abc import Sequence

import dask
import numpy as np
from dask.delayed import Delayed

from distgraph.errors import UsageError
from distgraph.io.store import Shard
from distgraph.learn.labels import Labels
from distgraph.pipeline.core.collection import Collection
from distgraph.settings.base import suggest


def sequence_groups(shards: Sequence[Shard]) -> Delayed:
    """Clustering takes a byte a residue, so one worker can do it for all."""
    return dask.delayed(_cluster)([dask.delayed(_sequences)(shard) for shard in shards])


def named_groups(choice: str, collection: Collection, labels: Labels | None) -> np.ndarray:
    """Groups from `none`, a label level or FILE:COLUMN. A structure without a value is alone."""
    ids = collection.ids
    targets = labels.targets if labels else {}
    if choice == "none":
        return np.arange(len(ids))
    if choice in targets:
        values = targets[choice]
    elif ":" in choice:
        from distgraph.io.labels import read_column

        values = read_column(choice, ids, collection.parents)
    else:
        known = ["sequence", "none", *targets]
        raise UsageError(
            f"--groups takes {', '.join(known)} or FILE:COLUMN, not {choice!r}"
            + suggest(choice, known)
        )
    groups = np.unique(values, return_inverse=True)[1]
    alone = values == ""
    groups[alone] = len(ids) + np.flatnonzero(alone)
    return np.unique(groups, return_inverse=True)[1]


def _sequences(shard: Shard) -> dict[int, bytes]:
    sequences = (trace.types.tobytes() for trace in shard.traces())
    return dict(zip(shard.rows.tolist(), sequences, strict=True))


def _cluster(parts: list[dict[int, bytes]]) -> np.ndarray:
    from distgraph.structure.relatives import cluster_sequences

    sequences = {row: sequence for part in parts for row, sequence in part.items()}
    return cluster_sequences([sequences[row] for row in range(len(sequences))])
