"""The task that reads a batch of sources into the store, reusing what has not changed."""

import functools
import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields

import numpy as np

from distgraph.cluster.guard import CRASHED, Guard, Watch
from distgraph.errors import DistgraphError, InputError, NoProteinError
from distgraph.io.records import DamagedShardError, read_notes
from distgraph.io.sources import Entry, Source
from distgraph.io.store import PROTEINS, Item, Store, key_of
from distgraph.structure.protein import Protein

SHARD_STRUCTURES = 128
SHARD_RESIDUES = 100_000


@dataclass(frozen=True, eq=False)
class Batch:
    sources: Sequence[Source]
    known: Sequence[Sequence[Item]]  #: What the store has for each source.


def read_batch(batch: Batch, store: Store, guard: Guard, split_chains: bool) -> list[Item]:
    intact = functools.cache(functools.partial(_is_intact, store))
    reused: list[Item] = []
    writer = _ShardWriter(store)
    with guard.task(key_of(batch.sources[0].location)) as watch:
        for source, known in zip(batch.sources, batch.known, strict=True):
            try:
                with watch(source.location):
                    contents = source.open()
            except Exception as error:
                writer.add(_unusable(Item(source.location, "", source.location, ""), error))
                continue
            key = key_of(contents.digest, split_chains)
            if known and all(item.source_key == key and intact(item.shard) for item in known):
                reused += known
                continue
            blank = Item(source.location, key, source.location, "ok")
            for item, protein in _read_entries(contents.entries, blank, watch, split_chains):
                writer.add(item, protein)
    writer.flush()
    if writer.items:
        store.add_receipt(writer.items)
    return reused + writer.items


def describe(error: Exception) -> str:
    """The cause of a structure's failure, foreseen or not."""
    return str(error) if isinstance(error, DistgraphError) else f"{type(error).__name__}: {error}"


def _read_entries(
    entries: Iterator[Entry], blank: Item, watch: Watch, split_chains: bool
) -> Iterator[tuple[Item, Protein | None]]:
    try:
        for entry in entries:
            item = blank._replace(location=entry.location)
            try:
                with watch(entry.location):
                    found = _read_entry(entry, item, split_chains)
            except Exception as error:
                yield _unusable(item, error), None
            else:
                yield from found
    except InputError as error:  # An archive broke off; the members before the break stand.
        yield _unusable(blank, error), None


def _read_entry(entry: Entry, item: Item, split_chains: bool) -> list[tuple[Item, Protein]]:
    parsed = entry.parse()
    item = item._replace(note=parsed.note, label=parsed.label)
    parts = _chains(parsed.protein) if split_chains else [(None, parsed.protein)]
    return [
        (item._replace(chain=chain, residues=len(protein), digest=_digest(protein)), protein)
        for chain, protein in parts
    ]


def _unusable(item: Item, error: Exception) -> Item:
    if isinstance(error, NoProteinError):
        return item._replace(status="skipped", note=str(error))
    # A failure may pass, so the next run tries again; but one junk member must not make it
    # decompress a whole archive again.
    lasting = item.location != item.source and str(error) != CRASHED
    key = item.source_key if lasting else ""
    return item._replace(status="failed", note=describe(error), source_key=key)


def _chains(protein: Protein) -> Iterator[tuple[str, Protein]]:
    for chain in dict.fromkeys(protein.chains.tolist()):
        inside = protein.chains == chain
        yield chain, Protein(*(getattr(protein, each.name)[inside] for each in fields(Protein)))


def _digest(protein: Protein) -> str:
    digest = hashlib.sha256()
    for each in fields(Protein):
        digest.update(np.ascontiguousarray(getattr(protein, each.name)).view(np.uint8).data)
    return digest.hexdigest()[:32]


def _is_intact(store: Store, shard: str) -> bool:
    try:
        return not shard or bool(read_notes(store.shard_folder(shard) / PROTEINS))
    except DamagedShardError:
        return False


class _ShardWriter:
    """Collects proteins into shards of bounded size, and tells each item where it went."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.items: list[Item] = []
        self._waiting: list[tuple[Item, Protein]] = []
        self._residues = 0

    def add(self, item: Item, protein: Protein | None = None) -> None:
        if protein is None:
            self.items.append(item)
            return
        self._waiting.append((item, protein))
        self._residues += len(protein)
        if len(self._waiting) >= SHARD_STRUCTURES or self._residues >= SHARD_RESIDUES:
            self.flush()

    def flush(self) -> None:
        if self._waiting:
            items, proteins = zip(*self._waiting, strict=True)
            shard = self.store.add_shard(proteins)
            self.items += (item._replace(shard=shard, slot=n) for n, item in enumerate(items))
        self._waiting, self._residues = [], 0
