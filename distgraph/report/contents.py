"""What every page shows, as the values of its template."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from markupsafe import Markup

from distgraph.report.listing import Listing
from distgraph.report.rows import first_rows, length, read_rows

if TYPE_CHECKING:
    from distgraph.pipeline.core.results import Results

#: Rows of a table with one for each structure, of one with a picture in each, and of any other.
MOST_STRUCTURES, MOST_PICTURES, MOST_ROWS = 15_000, 500, 1000
_COMMONEST_NOTES = 8


@dataclass(frozen=True)
class Contents:
    template: ClassVar[str]
    results: Results

    @cached_property
    def statuses(self) -> Counter[str]:
        return Counter(self.results.tables.get("structures", {}).get("status", ()))

    @cached_property
    def structures(self) -> Listing | None:
        """Failures come first, and then whatever else has a note."""
        if not (table := self.results.tables.get("structures")):
            return None
        ranks = [(s == "ok") + (not n) for s, n in zip(table["status"], table["note"], strict=True)]
        rows = read_rows(table, np.argsort(ranks, kind="stable")[:MOST_STRUCTURES].tolist())
        return Listing(
            "structures", rows, len(ranks), ("id", "status", "residues", "note", "source")
        )

    @property
    def notes(self) -> list[tuple[str, str, int]]:
        """The commonest causes: a status, a note and a count."""
        table = self.results.tables["structures"]
        counts = Counter(
            pair for pair in zip(table["status"], table["note"], strict=True) if pair[1]
        )
        ranked = sorted(counts, key=lambda pair: (pair[0] == "ok", -counts[pair]))
        return [(*pair, counts[pair]) for pair in ranked[:_COMMONEST_NOTES]]

    @property
    def pictures(self) -> dict[str, Markup]:
        """The patterns that the page's script may have to show."""
        return {}

    def listing(self, name: str, most: int = MOST_ROWS, columns: str = "") -> Listing | None:
        """The first rows of a table."""
        table = self.results.tables.get(name)
        rows = first_rows(table, most)
        return Listing(name, rows, length(table), columns.split()) if rows else None
