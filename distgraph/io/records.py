"""Dataclasses of arrays as the rows of a Parquet file.

Each field is a binary column of raw values. The column `layout` gives, as JSON, the dtype and
shape of each field in that row, and the column `note` says why a row has no record.
"""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from distgraph.errors import DistgraphError
from distgraph.io.atomic import replacing


class DamagedShardError(DistgraphError):
    """A file of a store is missing or fails its checksum."""


def write_records[Record](path: Path, kind: type[Record], records: Sequence[Record | str]) -> None:
    """Write a row for each record. A string stands for a missing record, and is its note."""
    rows = [
        {}
        if isinstance(record, str)
        else {n: np.asarray(getattr(record, n)) for n in field_names(kind)}
        for record in records
    ]
    layouts = ({name: (v.dtype.str, v.shape) for name, v in row.items()} for row in rows)
    columns = {
        "layout": _column(json.dumps(layout).encode() for layout in layouts),
        "note": _column(record.encode() if isinstance(record, str) else b"" for record in records),
    }
    for name in field_names(kind):
        columns[f"field.{name}"] = _column(row[name].tobytes() if row else b"" for row in rows)
    with replacing(path) as partial:
        pq.write_table(
            pa.Table.from_arrays(list(columns.values()), list(columns)),
            partial,
            compression="none",
            use_dictionary=False,
            write_statistics=False,
            write_page_checksum=True,
        )


def read_records[Record](
    path: Path, kind: type[Record], rows: Iterable[int] | None = None
) -> list[Record | None]:
    """Read some or all rows. `kind` may have fewer fields than were written."""
    names = field_names(kind)
    layouts, *columns = _read(path, ["layout", *(f"field.{name}" for name in names)])
    records: list[Record | None] = []
    for row in range(len(layouts)) if rows is None else rows:
        layout = json.loads(layouts[row].as_py())
        values = {
            name: _value(column[row].as_buffer(), *layout[name])
            for name, column in zip(names, columns, strict=True)
            if layout
        }
        records.append(kind(**values) if layout else None)
    return records


def read_notes(path: Path) -> list[str]:
    """The note of each row. Reads the whole file, so that any damage shows."""
    return [note.decode() for note in _read(path, None)[1].to_pylist()]


def field_names(kind: Any) -> list[str]:
    return [field.name for field in fields(kind)]


def _column(cells: Iterable[bytes]) -> pa.Array:
    # From buffers, because pa.array imports pandas, which a short command cannot afford.
    values = list(cells)
    offsets = np.cumsum([0, *map(len, values)], dtype=np.int64)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(values))]
    return pa.Array.from_buffers(pa.large_binary(), len(values), buffers)


def _read(path: Path, columns: list[str] | None) -> list[pa.ChunkedArray]:
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            table = file.read(columns, use_threads=False)
        return [table[name] for name in columns or table.column_names]
    except (OSError, KeyError, pa.ArrowInvalid) as error:
        raise DamagedShardError(
            f"{path} is damaged ({error}). Run the command that made this store again: "
            "it rebuilds only what is damaged."
        ) from None


def _value(buffer: pa.Buffer, dtype: str, shape: list[int]) -> Any:
    # A copy is aligned and writable, so numba sees the one array type that it has compiled for.
    array = np.frombuffer(buffer, dtype, math.prod(shape)).reshape(shape).copy()
    return array if shape else array.item()
