"""The store: immutable shards of proteins, and a manifest that says which structure is where.

store/manifest.json                       the structures of the last finished job
store/receipts/*.json                     what an unfinished job has read so far
store/shards/NAME/proteins.parquet        about a hundred proteins
store/shards/NAME/LAYER-KEY.parquet       something computed from them, such as energies
store/scratch/                            emptied by each job
"""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np

from distgraph import __version__
from distgraph.errors import DistgraphError
from distgraph.io.atomic import remove, remove_partial, replacing
from distgraph.io.records import (
    DamagedShardError,
    field_names,
    read_notes,
    read_records,
    write_records,
)
from distgraph.structure.protein import Protein, Trace

FORMAT = "distgraph-store"
FORMAT_VERSION = 1
PROTEINS = "proteins.parquet"
_MANIFEST = "manifest.json"


class Item(NamedTuple):
    """One structure of a store, or one input that gave none."""

    source: str  #: The file or archive that it came from.
    source_key: str  #: That file's content with the reading settings; empty if not to be reused.
    location: str  #: The source, or the member within it.
    status: str
    note: str = ""
    chain: str | None = None  #: Set when chains were split.
    label: str = ""  #: The label that the file itself carries.
    residues: int = 0
    digest: str = ""
    shard: str = ""
    slot: int = 0


def key_of(*parts: object) -> str:
    """A file-name key for settings. It holds the version, so no release reuses stale results."""
    return hashlib.sha256(ascii((__version__, *parts)).encode()).hexdigest()[:24]


@dataclass(frozen=True)
class Layer[Record]:
    """A result that depends on one protein and some options alone, and is kept in the store."""

    name: str
    kind: type[Record]
    build: Callable[[Protein, Any], Record]
    options: Any = None

    @property
    def file_name(self) -> str:
        return f"{self.name}-{key_of(self.options, field_names(self.kind))}.parquet"


@dataclass(frozen=True, eq=False)
class Shard:
    """A job's structures within one shard. It travels to workers, who read the files."""

    folder: Path
    slots: np.ndarray  #: Where each structure lies in the shard's files.
    rows: np.ndarray  #: Where each lies in the job's sorted ids.
    ids: tuple[str, ...]
    digests: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.ids)

    def __dask_tokenize__(self) -> tuple[Any, ...]:
        return str(self.folder), self.slots.tobytes(), self.rows.tobytes(), self.ids

    def traces(self) -> list[Trace]:
        return cast(list[Trace], read_records(self.folder / PROTEINS, Trace, self.slots))

    def proteins(self) -> list[Protein]:
        return cast(list[Protein], read_records(self.folder / PROTEINS, Protein, self.slots))

    def load[Record](self, layer: Layer[Record]) -> list[Record | None]:
        """A layer that the job has ensured, with None for the structures unsuited to it."""
        return read_records(self.folder / layer.file_name, layer.kind, self.slots)

    def cached[Record](
        self, name: str, key: object, kind: type[Record], compute: Callable[[], Sequence[Record]]
    ) -> list[Record]:
        """Compute something of these very structures once, and keep it for a rerun."""
        path = self.folder / f"{name}-{key_of(key, self.ids, self.digests)}.parquet"
        try:
            return cast(list[Record], read_records(path, kind))
        except DamagedShardError:
            records = list(compute())
            write_records(path, kind, records)
            return records

    def take(self, kept: np.ndarray) -> Shard:
        """The structures at some positions of this shard."""
        return replace(
            self,
            slots=self.slots[kept],
            rows=self.rows[kept],
            ids=tuple(self.ids[position] for position in kept),
            digests=tuple(self.digests[position] for position in kept),
        )


def find_store(path: Path) -> Path | None:
    """The store that `path` is, or that it holds as an output folder."""
    for folder in (path / "store", path):
        if (folder / _MANIFEST).is_file() and (folder / "shards").is_dir():
            return folder
    return None


@dataclass(frozen=True)
class Store:
    folder: Path

    @property
    def scratch(self) -> Path:
        return self.folder / "scratch"

    def shard_folder(self, name: str) -> Path:
        return self.folder / "shards" / name

    def create(self) -> None:
        """Make the store ready for a job, keeping all that is in it. Only one job may call this."""
        if self.folder.exists() and find_store(self.folder) != self.folder:
            raise DistgraphError(f"{self.folder} exists and is not a store; choose another --out")
        if not self.folder.exists():
            with replacing(self.folder) as partial:
                (partial / "shards").mkdir(parents=True)
                _write_items(partial / _MANIFEST, [])
        _read_items(self.folder / _MANIFEST, forgiving=True)
        remove(self.scratch)
        self.scratch.mkdir()
        (self.folder / "receipts").mkdir(exist_ok=True)

    def items(self) -> list[Item]:
        return _read_items(self.folder / _MANIFEST)

    def reusable(self) -> dict[str, list[Item]]:
        """What was last read from each source, by finished and unfinished jobs alike."""
        known: dict[str, list[Item]] = {}
        receipts = sorted(self.folder.glob("receipts/[!.]*"), key=lambda path: path.stat().st_mtime)
        for path in (self.folder / _MANIFEST, *receipts):
            latest: dict[str, list[Item]] = {}
            for item in _read_items(path, forgiving=True):
                latest.setdefault(item.source, []).append(item)
            known |= latest
        return known

    def add_shard(self, proteins: Sequence[Protein]) -> str:
        name = uuid.uuid4().hex
        self.shard_folder(name).mkdir()
        write_records(self.shard_folder(name) / PROTEINS, Protein, proteins)
        return name

    def adopt_shard(self, other: Store, name: str) -> None:
        """Share a shard of another store, so that this one does not depend on the other's life."""
        read_notes(other.shard_folder(name) / PROTEINS)  # Damage is best named where it lies.
        self.shard_folder(name).mkdir(exist_ok=True)
        for path in other.shard_folder(name).glob("[!.]*.parquet"):
            target = self.shard_folder(name) / path.name
            if not (target.exists() and target.samefile(path)):
                with replacing(target) as partial:
                    try:
                        os.link(path, partial)
                    except OSError:  # Another file system, or another user's file.
                        shutil.copyfile(path, partial)

    def add_receipt(self, items: Sequence[Item]) -> None:
        _write_items(self.folder / "receipts" / f"{uuid.uuid4().hex}.json", items)

    def commit(self, items: Sequence[Item]) -> None:
        """Make `items` the store's content, and drop the shards that none of them needs."""
        _write_items(self.folder / _MANIFEST, items)
        remove(self.folder / "receipts")
        remove(self.scratch)
        needed = {item.shard for item in items}
        for shard in (self.folder / "shards").iterdir():
            if shard.name in needed:
                remove_partial(shard)
            else:
                remove(shard)


def _write_items(path: Path, items: Iterable[Item]) -> None:
    content = {"format": FORMAT, "version": FORMAT_VERSION, "columns": Item._fields, "items": items}
    with replacing(path) as partial:
        partial.write_text(json.dumps(content))


def _read_items(path: Path, forgiving: bool = False) -> list[Item]:
    """If `forgiving`, a damaged list counts as empty: its sources will be read again."""
    try:
        content = json.loads(path.read_bytes())
        if content["format"] != FORMAT:
            raise DistgraphError(f"{path} is not the manifest of a distgraph store")
        if content["version"] > FORMAT_VERSION:
            raise DistgraphError(
                f"{path.parent} is a store of format {content['version']}, from a newer distgraph; "
                f"this one reads format {FORMAT_VERSION}. Upgrade, or use another folder."
            )
        items = [Item(*row) for row in content["items"]]
        if not all(item.shard.isalnum() for item in items if item.status == "ok"):
            raise ValueError("a shard's name is not plain")
    except (ValueError, KeyError, TypeError) as error:
        if forgiving:
            return []
        raise DamagedShardError(f"{path} is damaged ({error}); prepare the store again") from None
    return items
