"""The few patterns that the report shows large, and lights up in its example structures."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from distgraph.io.tables import Table
from distgraph.report.rows import Row, group_rows, read_rows

CARDS, NEAREST_CARDS = 12, 8
CLASSES = 12
CARDS_OF_A_CLASS = 3


class Profile(NamedTuple):
    """A class with its best patterns."""

    label: str
    rows: list[Row]


@dataclass(frozen=True)
class Featured:
    graphlets: list[Row]  #: The significant ones or, if there is none, the nearest.
    motifs: list[Profile]  #: If motifs were mined without labels, one profile with an empty label.
    telling: dict[tuple[str, str], list[Profile]]  #: By kind of features and level.

    @classmethod
    def of(cls, tables: Mapping[str, Table]) -> Featured:
        return cls(_graphlets(tables.get("graphlets")), _motifs(tables), _telling(tables))


def _graphlets(table: Table | None) -> list[Row]:
    if not table:
        return []
    significant, support = np.asarray(table["significant"], bool), np.asarray(table["support"])
    if significant.any():
        places = np.flatnonzero(significant)
        return read_rows(table, places[np.argsort(-support[places], kind="stable")][:CARDS])
    enriched = np.flatnonzero(np.asarray(table["ratio"]) > 1)
    order = np.lexsort((-support[enriched], np.asarray(table["p_holm"])[enriched]))
    return read_rows(table, enriched[order][:NEAREST_CARDS])


def _motifs(tables: Mapping[str, Table]) -> list[Profile]:
    highlights = [{"label": ""} | row for row in read_rows(tables.get("motif_highlights"))]
    classes = list(group_rows(highlights, "label").items())[:CLASSES]
    return [Profile(name, rows[: CARDS_OF_A_CLASS if name else CARDS]) for name, rows in classes]


def _telling(tables: Mapping[str, Table]) -> dict[tuple[str, str], list[Profile]]:
    sizes = {
        (row["level"], row["label"]): row["structures"]
        for row in read_rows(tables.get("evaluation_classes"))
    }
    profiles = {}
    telling = read_rows(tables.get("telling_patterns"))
    for (features, level), rows in group_rows(telling, "features", "level").items():
        classes = group_rows(rows, "label")
        largest = Counter({name: sizes.get((level, name), 0) for name in classes})
        profiles[features, level] = [
            Profile(name, classes[name][:CARDS_OF_A_CLASS])
            for name, _ in largest.most_common(CLASSES // 2)
        ]
    return profiles
