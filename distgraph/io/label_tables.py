"""Tables with a row for each structure: which column holds the ids, and which row is whose."""

import itertools
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from distgraph.errors import InputError, UsageError
from distgraph.io import text
from distgraph.io.ids import without_suffixes
from distgraph.io.text import Converted, Row
from distgraph.settings.base import suggest

_ID_HEADING = re.compile(
    r"#? ?(?:.*[ _-])?(?:s?ids?|identifier|name|domain|file|filename|structure|protein|pdb)", re.I
)
#: Lists as SCOP and CATH publish them: the id, then the parts of the label.
_PUBLISHED = {
    "sccs": re.compile(r"^(\S+)\t\w{4}\t\S+\t([a-z][.\d]+)\t\d+\tcl=", re.M),
    "cath": re.compile(r"^(\w{6,}) +(\d) +(\d+) +(\d+) +(\d+)(?: +\d+){5,6} +[\d.]+\s*$", re.M),
    "cath-b": re.compile(r"^(\w{6,}) (?:v\d\S*|putative) (\d(?:\.\d+){3}) \S+:\S+\s*$", re.M),
}
_MISSING = ("", "#N/A")


def _base(name: str) -> str:
    return without_suffixes(name.replace("\\", "/").rpartition("/")[2])


def _loosest(name: str) -> str:
    return _base(name).casefold()


#: Ways to compare ids, from the strictest.
_SPELLINGS: tuple[Callable[[str], str], ...] = (str, without_suffixes, _base, _loosest)


@dataclass(frozen=True)
class IdTable:
    origin: str  #: What to call it in messages.
    headings: list[str]  #: Empty strings if it has no header.
    rows: list[tuple[int, Row]]  #: Each with its line number, and as wide as the headings.
    id_column: int

    @property
    def value_columns(self) -> list[int]:
        """Those beside the ids that hold anything."""
        columns = (each for each in range(len(self.headings)) if each != self.id_column)
        return [each for each in columns if any(row[each] for _, row in self.rows)]

    def find(self, heading: str) -> int:
        """A column by its heading in any case, or by its number from 1."""
        headings = [each.casefold() for each in self.headings]
        if heading and heading.casefold() in headings:
            return headings.index(heading.casefold())
        if heading.isdecimal() and 0 < int(heading) <= len(headings):
            return int(heading) - 1
        ending = suggest(heading, self.headings) or f"; it has {self.describe_columns()}"
        raise UsageError(f"{self.origin} has no column {heading!r}{ending}")

    def describe_columns(self) -> str:
        return ", ".join(self.headings[each] or str(each + 1) for each in self.value_columns)

    def match(
        self, column: int, ids: Sequence[str], parents: Sequence[str]
    ) -> tuple[list[str], list[str]]:
        """Each structure's value, or an empty one; and the table's ids that are no structure's."""
        values = self._values(column)
        matched: dict[str, str] = {}
        unused = dict.fromkeys(values)
        for names, spell in itertools.product((ids, parents), _SPELLINGS):
            waiting = [name for name in names if name not in matched]
            spelt = defaultdict(list)
            for key in unused if waiting else ():
                spelt[spell(key)].append(key)
            for name in waiting:
                if keys := spelt.get(spell(name)):
                    for key in keys:
                        self._check_agreement(name, values[keys[0]], values[key])
                        unused.pop(key, None)
                    matched[name] = self._checked(*values[keys[0]])
        pairs = zip(ids, parents or ids, strict=True)
        return [matched.get(name) or matched.get(parent, "") for name, parent in pairs], list(
            unused
        )

    def _values(self, column: int) -> dict[str, tuple[int, str]]:
        values: dict[str, tuple[int, str]] = {}
        for line, row in self.rows:
            key, value = row[self.id_column], row[column]
            if key and value not in _MISSING:
                self._check_agreement(key, values.setdefault(key, (line, value)), (line, value))
        return values

    def _check_agreement(self, name: str, first: tuple[int, str], second: tuple[int, str]) -> None:
        if first[1] != second[1]:
            raise InputError(
                f"{self.origin}: conflicting labels for {name}: {first[1]!r} on line {first[0]} "
                f"and {second[1]!r} on line {second[0]}"
            )

    def _checked(self, line: int, value: str) -> str:
        if isinstance(value, Converted):
            raise InputError(
                f"{self.origin}, line {line}: {value} is stored as a number or date, which cannot "
                "tell 1.10 from 1.1; format the column as text and enter the labels again"
            )
        if "\n" in value:
            raise InputError(f"{self.origin}, line {line}: a label runs on; is a quote left open?")
        return value


def read_table(source: Any, ids: Sequence[str]) -> IdTable:
    """Take a file, a mapping, a pandas Series or a DataFrame."""
    known = set(map(_loosest, ids))

    def is_id(cell: str) -> bool:
        return _loosest(cell) in known

    if isinstance(source, str | os.PathLike):
        origin = os.fspath(source)
        sheets = _read_file(Path(source).expanduser(), is_id)
    else:
        origin, sheets = "labels", [_object_rows(source)]
    columns = [
        (
            len({row[column] for row in rows if len(row) > column and is_id(row[column])}),
            -sheet,
            -column,
        )
        for sheet, rows in enumerate(sheets)
        for column in range(max(map(len, rows), default=0))
    ]
    matches, sheet, column = max(columns, default=(0, 0, 0))
    if not matches:
        cells = [next(filter(None, row)) for rows in sheets for row in rows if any(row)]
        raise InputError(
            f"{origin}: none of its ids is that of a structure. "
            f"It has {examples(cells[1:] or cells)}; the structures are {examples(ids)}"
        )
    return _arrange(origin, sheets[-sheet], -column, is_id)


def examples(names: Sequence[str]) -> str:
    return ", ".join(name[:40] for name in names[:3]) + (", …" if len(names) > 3 else "") or "none"


def _read_file(path: Path, is_id: Callable[[str], bool]) -> list[list[Row]]:
    data = text.read_bytes(path)
    if text.is_workbook(data):
        return text.read_sheets(data, path)
    content = text.decode(data, path)
    if not content.strip():
        raise InputError(f"{path}: the file is empty")
    for pattern in _PUBLISHED.values():
        if pattern.search(content, 0, 2**14):
            found = map(pattern.match, content.splitlines())
            return [[[hit[1], ".".join(hit.groups()[1:])] if hit else [] for hit in found]]
    return [text.split_rows(content, path, is_id)]


def _object_rows(source: Any) -> list[Row]:
    rows: Iterable[Sequence[Any]]
    if hasattr(source, "itertuples"):
        named = source.index.dtype.kind not in "iu" or len(source.columns) == 1
        table = source.reset_index() if named else source
        rows = [table.columns, *table.to_numpy(object, na_value=None)]
    elif isinstance(source, Mapping):
        rows = source.items()
    elif hasattr(source, "dropna"):
        rows = source.dropna().items()
    else:
        kind = type(source).__name__
        raise UsageError(f"labels must be a file, a mapping, a Series or a DataFrame, not {kind}")
    return [["" if cell is None or cell != cell else str(cell) for cell in row] for row in rows]


def _arrange(origin: str, rows: list[Row], id_column: int, is_id: Callable[[str], bool]) -> IdTable:
    """Set the header, and any title above it, apart from the data."""
    width = max(map(len, rows))
    lines = [
        (line, row + [""] * (width - len(row))) for line, row in enumerate(rows, 1) if any(row)
    ]
    first = next(place for place, (_, row) in enumerate(lines) if is_id(row[id_column]))
    filled = max(2, sum(map(bool, lines[first][1])) - 1)
    above = [place for place in range(first) if sum(map(bool, lines[place][1])) >= filled]
    named = [place for place in above if _ID_HEADING.fullmatch(lines[place][1][id_column])]
    # The table may list more than the structures, so a row above the first of them may be data.
    unnamed = [place for place in above if _is_heading(lines, place, first, id_column)]
    header = next(iter(named + unnamed[-1:]), None)
    headings = [""] * width if header is None else lines[header][1]
    data = [
        (line, row)
        for line, row in lines[0 if header is None else header + 1 :]
        if row != headings and (is_id(row[id_column]) or not row[0].startswith("#"))
    ]
    table = IdTable(origin, headings, data, id_column)
    if header is not None:
        _check_widths(table, rows[lines[header][0] - 1], is_id)
    return table


def _is_heading(lines: list[tuple[int, Row]], place: int, first: int, id_column: int) -> bool:
    """Whether a row has a word where the data has a code, or heads the table unrepeated."""
    row, data = lines[place][1], lines[first][1]
    if re.search(r"\d", data[id_column]):
        return not re.search(r"\d", row[id_column])
    return place == 0 and all(row[-1] != other[-1] for _, other in lines[1:])


def _check_widths(table: IdTable, header: Row, is_id: Callable[[str], bool]) -> None:
    for line, row in table.rows:
        if any(row[len(header) :]) and is_id(row[table.id_column]):
            raise InputError(
                f"{table.origin}, line {line}: more cells than the header has; a label that holds "
                "the separator needs quotes"
            )
