"""The graph that brings a job's inputs into its store."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import dask
import dask.bag as db
from dask.delayed import Delayed

from distgraph.cluster.guard import Guard
from distgraph.cluster.runner import Load
from distgraph.errors import UsageError
from distgraph.io.sources import Listing, Source
from distgraph.io.store import Item, Store
from distgraph.pipeline.core.reading import SHARD_STRUCTURES, Batch, read_batch
from distgraph.pipeline.core.tasks import bag_of

_BATCH_BYTES = 64 << 20
_PATHS_CHECKED = 50
_DOMAIN_RESIDUES, _DOMAIN_BYTES, _PACKED_DOMAIN_BYTES = 170, 250_000, 30_000
_PEPTIDE_BYTES, _PEPTIDE_WORTH = 15_000, 0.2


class Intake:
    """What a job is about to read: files, and the structures of earlier stores."""

    def __init__(self, listing: Listing, split_chains: bool) -> None:
        self.sources = listing.sources
        self.split_chains = split_chains
        self.stored = {Store(folder): Store(folder).items() for folder in listing.stores}
        for other, items in self.stored.items():
            if split_chains and any(item.status == "ok" and item.chain is None for item in items):
                raise UsageError(f"the store {other.folder} was prepared without --split-chains")

    def estimate_load(self, large: int) -> Load:
        """Judged before reading. `large` counts domains."""
        residues = sum(item.residues for items in self.stored.values() for item in items)
        domains = sum(map(_domains_worth, self.sources)) + residues / _DOMAIN_RESIDUES
        if domains >= large:
            return "large"
        return "peptides" if domains < len(self.sources) / 2 else "small"

    def sample_paths(self) -> list[str]:
        """A spread of the paths that workers must reach. A member stands for its archive."""
        sample = self.sources[:: len(self.sources) // _PATHS_CHECKED + 1]
        local = [Path(source.location) for source in sample if Path(source.location).is_absolute()]
        present = [next(filter(os.path.exists, (path, *path.parents))) for path in local]
        return sorted(map(str, {*present, *(other.folder for other in self.stored)}))

    def tasks(self, store: Store, guard: Guard) -> tuple[db.Bag, list[Delayed]]:
        """A bag of the items read from files, and the tasks that share other stores' shards."""
        known = store.reusable()
        batches = [
            Batch(sources, [known.get(source.location, []) for source in sources])
            for sources in _batched(self.sources)
        ]
        read = bag_of(batches).map(read_batch, store, guard, self.split_chains)
        adopted = [
            dask.delayed(store.adopt_shard)(other, shard)
            for other, items in self.stored.items()
            for shard in {item.shard for item in items if item.shard}
        ]
        return read, adopted

    def combine(self, read: list[list[Item]]) -> list[Item]:
        """All items. One that came both from a store and from its unchanged file counts once."""
        items = [item for part in (*read, *self.stored.values()) for item in part]
        distinct: dict[tuple[str, str | None, str], Item] = {}
        for item in items:
            distinct.setdefault((item.location, item.chain, item.digest), item)
        return list(distinct.values())


def _domains_worth(source: Source) -> float:
    # A small file of any other kind may be a whole domain, compressed.
    if 0 < source.size < _PEPTIDE_BYTES and source.location.endswith((".pdb", ".ent", ".cif")):
        return _PEPTIDE_WORTH
    return max(1, source.size // (_PACKED_DOMAIN_BYTES if source.streamed else _DOMAIN_BYTES))


def _batched(sources: Sequence[Source]) -> Iterator[list[Source]]:
    batch: list[Source] = []
    size = 0
    for source in sources:
        if source.streamed:
            yield [source]
            continue
        batch.append(source)
        size += source.size
        if len(batch) >= SHARD_STRUCTURES or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
