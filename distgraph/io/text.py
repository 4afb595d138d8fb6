"""Text files and workbooks, as people and spreadsheets save them, to rows of text."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Any

from distgraph.errors import InputError, UsageError
from distgraph.io import compression
from distgraph.io.structures import read_file

Row = list[str]

_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]
_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
#: In order of preference, where several would fit.
_DELIMITERS = "\t;,| "
_SAMPLE_LINES = 50
_FIRST_CELLS = re.compile(f" *([^{_DELIMITERS}]+) *[{_DELIMITERS}]")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\x1a"))


class Converted(str):
    """A cell that a spreadsheet has turned into a date or a fraction, losing what was typed."""


def read_bytes(path: Path) -> bytes:
    if not path.exists():
        raise UsageError(f"{path}: no such file")
    try:
        return compression.decompress(read_file(path))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_text(path: Path) -> str:
    return decode(read_bytes(path), path)


def decode(data: bytes, path: Path) -> str:
    from charset_normalizer import from_bytes

    # The library's own ranking would now and then take UTF-8 for cp1252, so ours decides.
    fitting = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, enable_fallback=False)
    best = min(fitting, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if best is None or "\0" in str(best):
        raise InputError(f"{path}: not text, or text with NUL characters; save it as UTF-8")
    return str(best).translate(_INVISIBLE)


def is_workbook(data: bytes) -> bool:
    return data.startswith(_WORKBOOK_MAGIC)


def split_rows(text: str, path: Path, is_key: Callable[[str], bool]) -> list[Row]:
    """The cells of each line. Lines with a key show the separator; a title might mislead."""
    lines = re.sub(r'"([^"]*)"', _unquote, text).replace("'", "_").splitlines()
    starts = [hit for hit in map(_FIRST_CELLS.match, lines) if hit]
    # After a leading key, the first separator is all the evidence: later cells may hold anything.
    sample = (
        [hit[0] + "_" for hit in starts if is_key(hit[1])]
        or [line for line in lines if any(map(is_key, re.split(f"[{_DELIMITERS}]", line)))]
        or lines
    )
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_DELIMITERS)
    unquoted = re.sub(" +", " ", "\n".join(sample[-_SAMPLE_LINES:]).replace('"', "_"))
    try:
        delimiter = sniffer.sniff(unquoted, _DELIMITERS).delimiter
    except csv.Error:
        raise InputError(
            f"{path}: found no table; each line needs an id and a label, with one kind of "
            "separator throughout, such as a tab"
        ) from None
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    try:
        return [[tidy(cell) for cell in row] for row in reader]
    except csv.Error as error:
        raise InputError(
            f"{path}, line {reader.line_num}: {error}; is a quote left open?"
        ) from None


def _unquote(quoted: re.Match[str]) -> str:
    return re.sub(f"[{_DELIMITERS}\r\n]", "_", quoted[1])


def read_sheets(data: bytes, path: Path) -> list[list[Row]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [
            book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in book.sheet_names
        ]
    except CalamineError as error:
        raise InputError(f"{path}: not a readable workbook ({error})") from None
    return [[[_sheet_cell(cell) for cell in row] for row in sheet] for sheet in sheets]


def _sheet_cell(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return tidy(str(value)) if isinstance(value, str | int) else Converted(value)


def tidy(cell: str) -> str:
    """Undo padding, and the marks that keep a spreadsheet from taking text for something else."""
    cell = unicodedata.normalize("NFC", cell.strip().replace("\xa0", " "))
    if cell.startswith(("'=", "'+", "'-", "'@")):
        return cell[1:]
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell
