"""Labels for a collection: flat, or dotted as the hierarchies of SCOP and CATH are."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from distgraph.errors import InputError, UsageError
from distgraph.io import text
from distgraph.io.label_tables import IdTable, examples, read_table
from distgraph.learn.labels import Labels

SCOP_LEVELS = ("class", "fold", "superfamily", "family")
CATH_LEVELS = ("class", "architecture", "topology", "superfamily")

_SCOP = re.compile(r"[a-l](?:\.\d+){1,3}")
_CATH = re.compile(r"[1-6](?:\.\d+){1,8}")
_DOTTED = re.compile(r"[^.\s][^.]*(?:\.[^.\s][^.]*){1,7}")
#: Among dotted labels these mean that there is none. A flat label may well be `NA`.
_NO_LABEL = re.compile(r"n/?a|nan|none|null|unknown|[-?.]", re.IGNORECASE)
#: The headings that mark the labels among several columns, the surest first.
_LABEL_HEADINGS = (r"labels?|sccs|cath|scope?|target", r"class|fold|(super)?family|category")

_SCOP_NAME = re.compile(r"^\d+\t(?:cl|cf|sf|fa)\t(\S+)\t-\t(.*)", re.M)
_CATH_NAME = re.compile(r"^(\d[.\d]*) +\w+ +:(.*)", re.M)


def read_labels(
    labels: Any,
    ids: Sequence[str],
    names: Path | None = None,
    targets: tuple[str, ...] = (),
    parents: Sequence[str] = (),
) -> tuple[Labels, list[str]]:
    """The labels of `ids`, in their order, and messages on how the two sets differ.

    `labels` is a file, a mapping or a pandas object. The first of `targets` gives the hierarchy.
    A chain that the table lacks takes the label of its file, whose id is in `parents`.
    """
    table = read_table(labels, [*ids, *parents])
    columns = [table.find(target) for target in targets] or [_label_column(table)]
    values, unused = table.match(columns[0], ids, parents)
    levels = _split_levels(values, table.headings[columns[0]])
    if len(targets) > 1 and list(levels) == ["label"]:
        levels = {targets[0]: levels["label"]}
    extra = {
        target if target not in levels else f"{target}_column": np.array(
            table.match(column, ids, parents)[0]
        )
        for target, column in zip(targets[1:], columns[1:], strict=True)
    }
    used = {label for level in (levels | extra).values() for label in level.tolist()} - {""}
    result = Labels(levels, extra, _read_names(Path(names).expanduser(), used) if names else {})
    missing = [name for name, has in zip(ids, result.labelled, strict=True) if not has]
    if len(missing) == len(ids):
        raise InputError(f"{table.origin}: no structure has a label in it")
    messages = []
    if not targets and len(table.value_columns) > 1:
        heading = table.headings[columns[0]] or columns[0] + 1
        messages.append(
            f"The labels are column {heading} of {table.origin}; --targets chooses another"
        )
    if missing:
        messages.append(
            f"{len(missing):,} of {len(ids):,} structures have no label: {examples(missing)}"
        )
    if unused:
        messages.append(
            f"{len(unused):,} ids in {table.origin} have no usable structure: {examples(unused)}"
        )
    if names and not result.names:
        messages.append(f"{names} names none of the labels")
    return result, messages + _near_duplicates(used)


def read_column(reference: str, ids: Sequence[str], parents: Sequence[str] = ()) -> np.ndarray:
    """The text in `FILE:COLUMN` for each of `ids`, empty where it has none."""
    path, _, heading = reference.rpartition(":")
    if not path or Path(reference).exists():
        path, heading = reference, ""
    table = read_table(path, [*ids, *parents])
    if not heading and len(table.value_columns) != 1:
        raise UsageError(f"write {path}:COLUMN, with one of: {table.describe_columns()}")
    column = table.find(heading) if heading else table.value_columns[0]
    return np.array(table.match(column, ids, parents)[0], str)


def _label_column(table: IdTable) -> int:
    columns = table.value_columns
    if not columns:
        raise InputError(f"{table.origin}: it has ids but no labels")
    surest, likely = (
        [each for each in columns if re.fullmatch(pattern, table.headings[each], re.IGNORECASE)]
        for pattern in _LABEL_HEADINGS
    )
    codes = [each for each in columns if _holds_codes([row[each] for _, row in table.rows])]
    named = [each for each in columns if table.headings[each]]
    for candidates in (columns, surest, codes, likely, named):
        if len(candidates) == 1:
            return candidates[0]
    raise UsageError(
        f"{table.origin} has several columns that could be the labels; choose with --targets "
        f"from: {table.describe_columns()}"
    )


def _holds_codes(values: Sequence[str]) -> bool:
    """Whether these are SCOP or CATH codes. With a single dot they might be measurements."""
    return _mostly(_SCOP, values) or _mostly(
        _CATH, [each for each in values if each.count(".") != 1]
    )


def _mostly(pattern: re.Pattern[str], values: Sequence[str]) -> bool:
    filled = list(filter(None, values))
    return 2 * sum(pattern.fullmatch(value) is not None for value in filled) > len(filled)


def _split_levels(values: list[str], heading: str) -> dict[str, np.ndarray]:
    known = ["" if _NO_LABEL.fullmatch(value) else value for value in values]
    if not _mostly(_DOTTED, known):
        return {"label": np.array(values, str)}
    parts = [value.split(".") if value else [] for value in known]
    depth = max(map(len, parts))
    names: Sequence[str] = [f"level{number}" for number in range(1, depth + 1)]
    if _mostly(_SCOP, known):
        names = SCOP_LEVELS
        # SCOPe files automated matches under family 0: their superfamily is known, and no more.
        parts = [each[:3] if each[3:] == ["0"] else each for each in parts]
    elif _mostly(_CATH, known) and not re.match(r"ec\b|ec_|enzyme", heading, re.IGNORECASE):
        names = CATH_LEVELS  # Further numbers are clusters of sequences, not classes.
    return {
        name: np.array(
            [".".join(each[:level]) if len(each) >= level else "" for each in parts], str
        )
        for level, name in enumerate(names[:depth], 1)
    }


def _near_duplicates(labels: set[str]) -> list[str]:
    first: dict[str, str] = {}
    pairs = [(first.setdefault(label.casefold(), label), label) for label in sorted(labels)]
    twins = [f"{one} and {other}" for one, other in pairs if one != other]
    return [f"Labels that differ only in case are kept apart: {examples(twins)}"] if twins else []


def _read_names(path: Path, labels: set[str]) -> dict[str, str]:
    """Read SCOP's `dir.des`, CATH's names file, or a table of label and name."""
    data = text.read_bytes(path)
    if text.is_workbook(data):
        rows = [row for sheet in text.read_sheets(data, path) for row in sheet]
    else:
        content = text.decode(data, path)
        rows = _SCOP_NAME.findall(content) or _CATH_NAME.findall(content)
        rows = rows or text.split_rows(content, path, labels.__contains__)
    return {
        row[0]: row[1].strip()
        for row in rows
        if len(row) > 1 and row[0] in labels and row[1].strip()
    }
