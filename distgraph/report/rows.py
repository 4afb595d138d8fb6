"""Reading result tables by rows, without pandas."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from distgraph.io.tables import Table

Row = dict[str, Any]


def length(table: Table | None) -> int:
    return len(next(iter(table.values()))) if table else 0


def read_rows(table: Table | None, places: Iterable[int] | None = None) -> list[Row]:
    """Some or all rows, of Python values. A missing table has none."""
    if not table:
        return []
    chosen = list(range(length(table)) if places is None else places)
    columns = (
        column[chosen].tolist() if isinstance(column, np.ndarray) else [column[i] for i in chosen]
        for column in table.values()
    )
    return [dict(zip(table, values, strict=True)) for values in zip(*columns, strict=True)]


def first_rows(table: Table | None, count: int) -> list[Row]:
    return read_rows(table, range(min(count, length(table))))


def group_rows(rows: Iterable[Row], *keys: str) -> dict[Any, list[Row]]:
    """By one column's value, or by a tuple of several, in order of appearance."""
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[key] for key in keys) if keys[1:] else row[keys[0]]].append(row)
    return dict(groups)
