"""The task that builds a layer of one shard."""

from typing import Any, cast

from distgraph.cluster.guard import CRASHED, Guard
from distgraph.errors import UnsuitableError
from distgraph.io.records import DamagedShardError, read_notes, read_records, write_records
from distgraph.io.store import PROTEINS, Layer, Shard, key_of
from distgraph.pipeline.core.reading import describe
from distgraph.structure.protein import Protein


def ensure_layer(shard: Shard, layer: Layer[Any], guard: Guard) -> list[tuple[int, str]]:
    """Build the layer unless it is there and sound. Return the row and note of each left out."""
    try:
        notes = read_notes(shard.folder / layer.file_name)
    except DamagedShardError:
        notes = []
    if not notes or any(note.endswith(CRASHED) for note in notes):
        notes = _build(shard, layer, guard)
    return [
        (int(row), notes[s]) for row, s in zip(shard.rows, shard.slots, strict=True) if notes[s]
    ]


def _build(shard: Shard, layer: Layer[Any], guard: Guard) -> list[str]:
    # All of the shard, not just this job's part, so that the file serves any later job.
    proteins = cast(list[Protein], read_records(shard.folder / PROTEINS, Protein))
    records = []
    with guard.task(key_of(shard.folder.name, layer.file_name)) as watch:
        for slot, protein in enumerate(proteins):
            try:
                with watch(str(slot)):
                    records.append(layer.build(protein, layer.options))
            except UnsuitableError as error:
                records.append(str(error))
            except Exception as error:
                records.append(f"no {layer.name}: {describe(error)}")
    write_records(shard.folder / layer.file_name, layer.kind, records)
    return [record if isinstance(record, str) else "" for record in records]
