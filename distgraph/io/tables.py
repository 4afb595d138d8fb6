"""Tables as tab-separated text that scripts and spreadsheets both read as it was meant."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

Table = Mapping[str, Sequence[Any] | np.ndarray]
#: A table in the making.
Columns = dict[str, Any]

#: A spreadsheet runs a cell that starts with one of these as a formula.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_NEEDS_ESCAPE = re.compile(f"\n[{re.escape(''.join(_FORMULA_STARTS))}]|\r")
_SHORT_COLUMN = 50


def stack(pieces: Iterable[Columns]) -> Columns:
    """Join tables of the same columns, in which a single value stands for a column of it."""
    columns: dict[str, list[Any]] = {}
    for piece in pieces:
        lists = {name: v.tolist() if isinstance(v, np.ndarray) else v for name, v in piece.items()}
        rows = max((len(v) for v in lists.values() if isinstance(v, list | tuple)), default=1)
        for name, values in lists.items():
            whole = values if isinstance(values, list | tuple) else [values] * rows
            columns.setdefault(name, []).extend(whole)
    return columns


def take(table: Columns, places: np.ndarray) -> Columns:
    """Some rows of a table of arrays."""
    return {name: column[places] for name, column in table.items()}


def write_table(table: Table, path: Path) -> None:
    write_pieces([table], path)


def write_pieces(pieces: Iterable[Table], path: Path) -> None:
    """Write tables of the same columns as one, without holding them all."""
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        for number, piece in enumerate(pieces):
            if number == 0:
                writer.writerow(map(_cell, piece))
            writer.writerows(zip(*map(_cells, piece.values()), strict=True))


def _cells(column: Sequence[Any] | np.ndarray) -> Iterable[Any]:
    """Long columns repeat few numbers and seldom need escaping, so most cells are spared a call."""
    if isinstance(column, np.ndarray):
        if column.dtype.kind in "biuf" and len(column) > _SHORT_COLUMN:
            distinct, places = np.unique(column, return_inverse=True)
            return np.array([str(_cell(value)) for value in distinct.tolist()], object)[
                places
            ].tolist()
        column = column.tolist()
    if set(map(type, column)) == {str} and not _NEEDS_ESCAPE.search("\n".join(["", *column])):
        return column
    return map(_cell, column)


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        # Before Python 3.13, csv leaves a lone carriage return unquoted, which would end the row.
        text = value.replace("\r", "\\r")
        return f"'{text}" if value.startswith(_FORMULA_STARTS) else text
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, float | np.floating):
        return f"{value + 0:.6g}" if value == value else ""
    return value
