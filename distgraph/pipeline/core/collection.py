"""The structures of a job: their ids, their shards, and what became of each input."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from distgraph.io.ids import assign_ids
from distgraph.io.store import Item, Shard, Store
from distgraph.io.tables import Table


class Collection:
    """A *row* is a position in `ids`, which are sorted, so rows do not depend on input order."""

    def __init__(self, items: Sequence[Item], store: Store) -> None:
        locations = sorted({item.location for item in items})
        file_ids = dict(zip(locations, assign_ids(locations), strict=True))
        self._named = dict(sorted(_name(items, file_ids).items()))
        self._notes = {name: [item.note] for name, item in self._named.items()}
        self.ids = [name for name, item in self._named.items() if item.status == "ok"]
        self.usable = [self._named[name] for name in self.ids]
        #: If chains were split, the id of the file that each came from.
        self.parents: list[str] = []
        if any(item.chain for item in self.usable):
            self.parents = [file_ids[item.location][0] for item in self.usable]
        self.shards = self._gather_shards(store)

    def add_note(self, row: int, note: str) -> None:
        self._notes[self.ids[row]].append(note)

    def counts(self) -> Counter[str]:
        return Counter(item.status for item in self._named.values())

    def table(self) -> Table:
        items = self._named.values()
        return {
            "id": list(self._named),
            "source": [item.location for item in items],
            "status": [item.status for item in items],
            "residues": [item.residues for item in items],
            "note": [_join(*notes) for notes in self._notes.values()],
        }

    def _gather_shards(self, store: Store) -> list[Shard]:
        rows_in = defaultdict(list)
        for row, item in enumerate(self.usable):
            rows_in[item.shard].append(row)
        return [
            Shard(
                folder=store.shard_folder(name),
                slots=np.array([self.usable[row].slot for row in rows]),
                rows=np.array(rows),
                ids=tuple(self.ids[row] for row in rows),
                digests=tuple(self.usable[row].digest for row in rows),
            )
            for name, rows in rows_in.items()
        ]


def _name(items: Sequence[Item], file_ids: dict[str, tuple[str, str]]) -> dict[str, Item]:
    named: dict[str, Item] = {}
    # Usable structures choose first, so that a broken namesake cannot take their id.
    for item in sorted(items, key=lambda item: (item.status != "ok", item.location, item.digest)):
        name, note = file_ids[item.location]
        name = wanted = f"{name}_{item.chain}" if item.chain else name
        copy = 1
        while name in named:
            copy += 1
            name, note = f"{wanted}#{copy}", f"another structure has the id {wanted}"
        named[name] = item._replace(note=_join(item.note, note))
    return named


def _join(*notes: str) -> str:
    return "; ".join(note for note in dict.fromkeys(notes) if note)
