"""Tables that readers can sort and search. The page's script draws them, a few rows at a time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from distgraph.report.rows import Row
from distgraph.report.svg import shorten

_LONGEST_CELL = 300

#: Where a column's name or type says too little: its heading, and its format in page.js.
_COLUMNS = {
    "graphlet": ("Graphlet", "pattern"),
    "motif": ("Motif", "pattern"),
    "pattern": ("Pattern", "pattern"),
    "support": ("Structures", "count"),
    "null_frequency": ("In random graphs", "real"),
    "p": ("p", "real"),
    "p_holm": ("Corrected p", "real"),
    "p_adjusted": ("Corrected p", "real"),
    "class_support": ("In the class", "count"),
    "accuracy": ("Accuracy", "meter"),
    "sensitivity": ("Sensitivity", "meter"),
    "specificity": ("Specificity", "share"),
    "precision": ("Precision", "share"),
    "in_class": ("In the class", "meter"),
    "elsewhere": ("Elsewhere", "share"),
    "share": ("Share", "share"),
    "mauc": ("mAUC", "score"),
    "auc": ("AUC", "score"),
    "rmsd": ("RMSD, Å", "real"),
    "tm_score": ("TM-score", "score"),
    "identity": ("Identity", "share"),
    "mcc": ("MCC", "score"),
    "classes_left_out": ("Left out", "count"),
    "source": ("Source", "long"),
    "note": ("Note", "long"),
    "rule": ("Rule", "long"),
    "residues": ("Residues", ""),
}


@dataclass(frozen=True)
class Listing:
    table: str  #: The name of the table that holds every row.
    rows: list[Row]
    total: int
    #: The columns to show, by default all. Those that are missing or empty are passed over.
    columns: Sequence[str] = ()
    #: Whether an id leads to its structure's view.
    linked: bool = False
    #: Whether patterns come with their pictures.
    drawn: bool = True

    @property
    def patterns(self) -> list[str]:
        names = [name for name in self._shown() if self._describe(name)[1] == "pattern"]
        return [row[name] for name in names for row in self.rows if row[name]]

    @property
    def payload(self) -> dict[str, Any]:
        names = self._shown()
        return {
            "columns": [self._describe(name) for name in names],
            "rows": [[_cell(row[name]) for name in names] for row in self.rows],
        }

    def _shown(self) -> list[str]:
        names = self.columns or self.rows[0]
        return [name for name in names if any(row.get(name) not in ("", None) for row in self.rows)]

    def _describe(self, name: str) -> tuple[str, str]:
        heading, form = _COLUMNS.get(name, (name.replace("_", " ").capitalize(), ""))
        if name == "id" and self.linked:
            return heading, "link"
        if name.startswith("confidence"):
            return name.removeprefix("confidence_").capitalize(), "share"
        example = next((row[name] for row in self.rows if row[name] is not None), "")
        if form == "pattern" and not self.drawn:
            return heading, "text"
        return heading, form or _format_of(example)


def _format_of(value: Any) -> str:
    kinds = {(bool, np.bool_): "flag", (Integral,): "count", (Real,): "real"}
    return next((form for kind, form in kinds.items() if isinstance(value, kind)), "text")


def _cell(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, str):
        return shorten(value, _LONGEST_CELL) or None
    if not isinstance(value, float):
        return value
    # JSON has neither NaN nor infinity.
    return float(f"{value:.4g}") if math.isfinite(value) else "Infinity" if value > 0 else None
