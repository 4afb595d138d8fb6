"""The profiles of many references, laid out for search."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from distgraph.classifier.network import SKETCH_SIZE
from distgraph.classifier.profile import Profile, read_only
from distgraph.classifier.residues import RESIDUE, bead_count

#: A reference: its row in the collection, where its records lie, and the rest of its profile.
ENTRY = np.dtype(
    [
        ("row", "<i8"),
        ("part", "<i8"),
        ("start", "<i8"),
        ("length", "<i8"),
        ("contacts", "<f8"),
        ("background", "<f8"),
        ("bias", "<f8"),
        ("sketch", "i1", (SKETCH_SIZE,)),
    ]
)
_FROM_PROFILE = "length", "sketch", "contacts", "background", "bias"


def pack(profiles: Sequence[Profile], rows: np.ndarray, part: int) -> tuple[np.ndarray, np.ndarray]:
    """The records and the entries of one part of a library."""
    sizes = np.array([len(profile.content) // RESIDUE.itemsize for profile in profiles])
    entries = np.zeros(len(profiles), ENTRY)
    entries["row"], entries["part"], entries["start"] = rows, part, np.cumsum(sizes) - sizes
    for entry, profile in zip(entries, profiles, strict=True):
        for name in _FROM_PROFILE:
            entry[name] = getattr(profile, name)
    records = np.frombuffer(b"".join(profile.content.data for profile in profiles), RESIDUE)
    return records, entries


@dataclass(frozen=True, eq=False)
class Library:
    """A *reference* is a position in `entries`, which are in the order of their rows."""

    parts: Sequence[np.ndarray]  #: RESIDUE records, in memory or mapped from files
    entries: np.ndarray

    def __len__(self) -> int:
        return len(self.entries)

    @cached_property
    def sketches(self) -> np.ndarray:
        return np.ascontiguousarray(self.entries["sketch"])

    def among(self, rows: np.ndarray) -> Library:
        """The references in some rows of the collection."""
        return Library(self.parts, self.entries[np.isin(self.entries["row"], rows)])

    def profile(self, reference: int) -> Profile:
        _, part, start, length, contacts, background, bias, sketch = self.entries[reference].item()
        records = self.parts[part][start : start + length + bead_count(length)]
        return Profile(records.view(np.uint8), length, sketch, contacts, background, bias)

    def by_part(
        self,
        entries: np.ndarray,
        compute: Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, ...]],
    ) -> list[np.ndarray]:
        """Call `compute(records, entries)` on each part, and give its arrays in the given order."""
        parts = entries["part"]
        pieces = [
            compute(read_only(self.parts[part]), entries.compress(parts == part))
            for part in sorted(set(parts.tolist()))
        ]
        order = np.argsort(np.argsort(parts, kind="stable"))
        return [np.concatenate(arrays)[order] for arrays in zip(*pieces, strict=True)]
