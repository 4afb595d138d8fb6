"""Tables as tab-separated text that scripts and spreadsheets both read as it was meant."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

Table = Mapping[str, Sequence[Any] | np.ndarray]

#: A spreadsheet runs a cell that starts with one of these as a formula.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_table(table: Table, path: Path) -> None:
    columns = (
        map(_cell, column.tolist() if isinstance(column, np.ndarray) else column)
        for column in table.values()
    )
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(map(_cell, table))
        writer.writerows(zip(*columns, strict=True))


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        # Before Python 3.13, csv leaves a lone carriage return unquoted, which would end the row.
        text = value.replace("\r", "\\r")
        return f"'{text}" if value.startswith(_FORMULA_STARTS) else text
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, float | np.floating):
        return f"{value:.6g}" if value == value else ""
    return value
