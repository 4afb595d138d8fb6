"""What the page of `classify` shows."""

from dataclasses import replace
from functools import cached_property
from itertools import accumulate, cycle
from typing import Any

from markupsafe import Markup

from distgraph.report.charts import domain_chart
from distgraph.report.contents import MOST_STRUCTURES, Contents
from distgraph.report.examples import broadside, chain_payload
from distgraph.report.listing import Listing
from distgraph.report.rows import Row, first_rows, group_rows, length, read_rows
from distgraph.report.svg import PALETTE

#: Queries are drawn until they add up to this many residues, which take about 4 MB.
_MOST_RESIDUES = 100_000
_DOMAIN_COLUMNS = "id domain residues label name match match_residues rmsd tm_score identity"
_SHARED_COLUMNS = "id match sequence match_sequence residues match_residues"


class Verdicts(Contents):
    template = "verdicts.html"

    @cached_property
    def figures(self) -> dict[str, Markup]:
        return {f"domains-{q['id']}": domain_chart(q["length"], q["domains"]) for q in self.queries}

    @property
    def details(self) -> dict[str, Any]:
        return self.results.details["classify"]

    @cached_property
    def predictions(self) -> Listing:
        table = self.results.tables["predictions"]
        columns = list(dict.fromkeys(["id", "label", "name", *table]))
        rows = first_rows(table, MOST_STRUCTURES)
        return Listing("predictions", rows, length(table), columns, linked=True)

    @property
    def unknown(self) -> int:
        return sum(label == "unknown" for label in self.results.tables["predictions"]["label"])

    @cached_property
    def domains(self) -> Listing | None:
        return self._linked("domains", _DOMAIN_COLUMNS)

    @cached_property
    def shared_motifs(self) -> Listing | None:
        return self._linked("shared_motifs", _SHARED_COLUMNS)

    @cached_property
    def queries(self) -> list[Row]:
        """Each query that is drawn, with its prediction, its hits and its domains' colours."""
        offered = self.details["queries"]
        totals = accumulate(query["length"] for query in offered)
        drawn = {q["id"]: q for q, n in zip(offered, totals, strict=True) if n <= _MOST_RESIDUES}
        predictions = {row["id"]: row for row in self.predictions.rows}
        table = self.results.tables["hits"]
        places = (place for place, name in enumerate(table["id"]) if name in drawn)
        hits = group_rows(read_rows(table, places), "id")
        return [
            {
                **query,
                "prediction": predictions[name],
                "hits": hits.get(name, []),
                "domains": [d | {"colour": c} for d, c in zip(query["domains"], cycle(PALETTE))],
            }
            for name, query in drawn.items()
        ]

    def path(self, prediction: Row) -> list[Row]:
        """The best guess at each level, and whether the answer goes that deep."""
        levels, guess = self.details["levels"], prediction["best_label"]
        parts = guess.split(".", len(levels) - 1) if guess else []
        return [
            {
                "level": level,
                "label": label,
                "name": self.details["names"].get(label, ""),
                "confidence": prediction[f"confidence_{level}"],
                "sure": f"{prediction['label']}.".startswith(f"{label}."),
            }
            for level, label in zip(levels, accumulate(parts, "{}.{}".format), strict=False)
        ]

    @property
    def superpositions(self) -> list[Row]:
        return list(map(_superposition, self.queries))

    def _linked(self, name: str, columns: str) -> Listing | None:
        listing = self.listing(name, columns=columns)
        return listing and replace(listing, linked=True)


def _superposition(query: Row) -> Row:
    turn = broadside(query["ca"])
    domains = [
        {"spans": d["spans"], "colour": d["colour"], "match": chain_payload(d["match_ca"] @ turn)}
        for d in query["domains"]
    ]
    return {"chain": chain_payload(query["ca"] @ turn), "domains": domains}
