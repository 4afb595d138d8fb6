"""From a structure's domains to its rows in the tables of `classify`."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from distgraph.classifier.domains import Domain
from distgraph.classifier.evidence import Match, figures
from distgraph.io.evidence import write_superposition
from distgraph.io.model import SavedModel
from distgraph.io.tables import Table
from distgraph.structure.protein import Trace

UNKNOWN = "unknown"

_DRAWN = 50  # The report draws the first so many structures.
_FIGURES = "aligned", "rmsd", "tm_score", "identity"

Row = dict[str, Any]


class Answer(NamedTuple):
    row: int
    tables: dict[str, list[Row]]
    drawing: Row | None  #: What the report needs to draw it.


def merge_tables(answers: list[Answer], levels: list[str]) -> dict[str, Table]:
    verdict = "label", "best_label", *(f"confidence_{level}" for level in levels), "match", "score"
    sides = (
        f"{side}{name}" for name in ("sequence", "residues", "legs") for side in ("", "match_")
    )
    layouts = {
        "predictions": ("id", *verdict, "name", "domains"),
        "domains": (
            "id",
            *verdict,
            "residues",
            "name",
            "domain",
            "match_residues",
            *_FIGURES,
            "file",
        ),
        "hits": ("id", "match", "score", "match_label", "domain", *_FIGURES),
        "shared_motifs": ("id", "domain", "match", "motif", *sides),
    }
    return {
        name: {
            column: [row.get(column) for answer in answers for row in answer.tables[name]]
            for column in columns
        }
        for name, columns in layouts.items()
    }


@dataclass(frozen=True, eq=False)
class Reporter:
    model: SavedModel
    top: int
    min_confidence: float
    superposed: Path | None

    def answer(self, row: int, name: str, trace: Trace, domains: list[Domain]) -> Answer:
        """`domains` come best first, and are numbered along the chain."""
        starts = sorted(domain.residues[0] for domain in domains)
        keys: list[Row] = [{"id": name, "domain": starts.index(d.residues[0]) + 1} for d in domains]
        matches = [Match.of(self.model.library, trace, domain) for domain in domains]
        regions = [
            key | self._verdict(domain) | self._extent(trace, domain, match)
            for key, domain, match in zip(keys, domains, matches, strict=True)
        ]
        motifs = [
            region | match.describe(motif)
            for region, match in zip(regions, matches, strict=True)
            if region["label"] != UNKNOWN
            for motif in match.motifs
        ]
        if self.superposed:
            for region, match in zip(regions, matches, strict=True):
                stem = _file_stem(row, name, region["domain"])
                write_superposition(self.superposed / stem, match)
                region["file"] = f"superposed/{stem}.cif"
        main = next((r for r in regions if r["label"] != UNKNOWN), regions[0] if regions else {})
        tables = {
            "predictions": [{"id": name, "label": UNKNOWN, **main, "domains": len(domains)}],
            "domains": sorted(regions, key=lambda region: region["domain"]),
            "hits": self._hits(domains, keys),
            "shared_motifs": motifs,
        }
        drawing = _drawing(name, trace, domains, regions, matches) if row < _DRAWN else None
        return Answer(row, tables, drawing)

    def _verdict(self, domain: Domain) -> Row:
        taxonomy, reference = self.model.taxonomy, domain.references[0]
        path = taxonomy.path(reference)
        confidence = domain.confidence.round(4)
        depth = np.count_nonzero(confidence >= self.min_confidence)
        label = path[depth - 1] if depth > taxonomy.fold_level else UNKNOWN
        levels = zip(taxonomy.levels, confidence.tolist(), strict=True)
        return {
            "label": label,
            "best_label": path[-1],
            **{f"confidence_{level}": value for level, value in levels},
            "match": self.model.ids[reference],
            "score": round(float(domain.scores[0]), 2),
            "name": self.model.names.get(label),
        }

    def _extent(self, trace: Trace, domain: Domain, match: Match) -> Row:
        theirs = match.pairs[:, 1]
        span = np.arange(theirs[0], theirs[-1] + 1) if len(theirs) else theirs
        return {
            "residues": trace.describe(domain.residues),
            "match_residues": match.reference.describe(span),
            **figures(domain.sums[0]),
        }

    def _hits(self, domains: list[Domain], keys: list[Row]) -> list[Row]:
        """The domains take turns, so that each has its share of the `top`."""
        turns = sorted((rank, k) for k, d in enumerate(domains) for rank in range(len(d.scores)))
        chosen: dict[int, tuple[int, int]] = {}
        for rank, k in turns:
            if len(chosen) < self.top:
                chosen.setdefault(int(domains[k].references[rank]), (k, rank))
        return [
            keys[k]
            | {
                "match": self.model.ids[reference],
                "score": round(float(domains[k].scores[rank]), 2),
                "match_label": self.model.taxonomy.path(reference)[-1],
                **figures(domains[k].sums[rank]),
            }
            for reference, (k, rank) in sorted(chosen.items(), key=lambda item: item[1])
        ]


def _file_stem(row: int, name: str, domain: int) -> str:
    """Safe in a path and in a viewer's script. The row keeps apart ids that it would confuse."""
    return f"{row + 1}-{re.sub(r'[^A-Za-z0-9_]', '_', name)[-60:]}-{domain}"


def _drawing(
    name: str, trace: Trace, domains: list[Domain], regions: list[Row], matches: list[Match]
) -> Row:
    drawn: list[Row] = [
        {key: region[key] for key in ("domain", "residues", "label", "match", "rmsd")}
        | {"spans": _spans(domain.residues), "match_ca": match.moved, "pairs": match.pairs}
        for domain, region, match in zip(domains, regions, matches, strict=True)
    ]
    drawn.sort(key=lambda domain: domain["domain"])
    return {"id": name, "length": len(trace), "ca": trace.ca, "domains": drawn}


def _spans(residues: np.ndarray) -> list[list[int]]:
    runs = np.split(residues, np.flatnonzero(np.diff(residues) > 1) + 1)
    return [[int(run[0]), int(run[-1])] for run in runs]
