"""What the page of `run` shows."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice

import numpy as np
from markupsafe import Markup

from distgraph.report.charts import MOST_CONFUSED
from distgraph.report.contents import MOST_PICTURES, MOST_ROWS, Contents
from distgraph.report.drawings import pattern_svg
from distgraph.report.examples import Example
from distgraph.report.featured import Featured
from distgraph.report.figures import METHOD, MOST_PANELS, figures, label_names
from distgraph.report.listing import Listing
from distgraph.report.rows import Row, group_rows, length, read_rows

_GRAPHLET_COLUMNS = "graphlet size support groups frequency null_frequency ratio p_holm significant"
_EVALUATION_COLUMNS = "features classifier level accuracy sensitivity mauc classes classes_left_out"
_MOTIF_COLUMNS = "motif label class_support class_size support enrichment p_adjusted significant"
_CLASS_COLUMNS = "label name structures sensitivity specificity precision auc"
_TELLING_COLUMNS = "pattern level label name in_class elsewhere mcc example residues"


class Overview(Contents):
    """The page of `run`, which also serves any command that has some of its tables."""

    template = "overview.html"
    most_panels, most_confused = MOST_PANELS, MOST_CONFUSED
    draw = staticmethod(pattern_svg)

    @cached_property
    def figures(self) -> dict[str, Markup]:
        return figures(self.results)

    @cached_property
    def featured(self) -> Featured:
        return Featured.of(self.results.tables)

    @cached_property
    def names(self) -> dict[str, str]:
        return label_names(self.results)

    @property
    def examples(self) -> list[Example]:
        return self.results.details.get("examples", [])

    @cached_property
    def graphlets(self) -> Listing | None:
        return self.listing("graphlets", MOST_PICTURES, _GRAPHLET_COLUMNS)

    @property
    def significant(self) -> int:
        return int(np.sum(self.results.tables["graphlets"]["significant"]))

    @cached_property
    def motifs(self) -> Listing | None:
        """With classes, an equal share of each one's best."""
        if "motif_highlights" not in self.results.tables:
            return None  # Frequent subgraphs have no body and legs to draw.
        table = self.results.tables.get("motif_classes")
        if not table or not length(table):
            return self.listing("motifs", MOST_PICTURES)
        classes: dict[str, list[int]] = defaultdict(list)
        for place, label in enumerate(table["label"]):
            classes[label].append(place)
        share = max(MOST_PICTURES // len(classes), 1)
        places = sorted(place for own in classes.values() for place in own[:share])
        rows = read_rows(table, places[:MOST_PICTURES])
        return Listing("motif_classes", rows, length(table), _MOTIF_COLUMNS.split())

    @property
    def motif_count(self) -> int:
        return length(self.results.tables["motifs"])

    @cached_property
    def evaluation(self) -> Listing | None:
        return self.listing("evaluation", columns=_EVALUATION_COLUMNS)

    @property
    def best_score(self) -> Row | None:
        """The best method at the finest level that could be scored."""
        scored = [row for row in read_rows(self.results.tables.get("evaluation")) if row["splits"]]
        return max(scored, key=lambda row: (row["classes"], row["accuracy"]), default=None)

    @cached_property
    def class_scores(self) -> dict[tuple[str, ...], Listing]:
        """By method and level, the largest classes first."""
        methods = group_rows(read_rows(self.results.tables.get("evaluation_classes")), *METHOD)
        return {
            key: Listing(
                "evaluation_classes",
                sorted(rows, key=lambda row: -row["structures"])[:MOST_ROWS],
                len(rows),
                _CLASS_COLUMNS.split(),
            )
            for key, rows in islice(methods.items(), MOST_PANELS)
        }

    @cached_property
    def trees(self) -> list[tuple[str, str]]:
        nodes = read_rows(self.results.tables.get("trees"))
        return list(group_rows(nodes, "features", "level"))[:MOST_PANELS]

    @cached_property
    def telling(self) -> Listing | None:
        return self.listing("telling_patterns", MOST_PICTURES, _TELLING_COLUMNS)

    @cached_property
    def others(self) -> list[Listing]:
        """For a command that has none of the sections above, its tables as they are."""
        if self.graphlets or self.motifs or self.evaluation:
            return []
        names = [name for name in self.results.tables if name != "structures"]
        return [replace(each, drawn=False) for each in map(self.listing, names) if each]

    @property
    def pictures(self) -> dict[str, Markup]:
        listings = filter(None, (self.graphlets, self.motifs, self.telling))
        patterns = chain(
            *(listing.patterns for listing in listings),
            *(each.occurrences for each in self.examples),
        )
        return {pattern: pattern_svg(pattern) for pattern in dict.fromkeys(patterns)}

    def example_with(self, pattern: str, label: str = "") -> int | None:
        """The number of an example that has a pattern, of one class if there is such."""
        holders = [n for n, each in enumerate(self.examples) if pattern in each.occurrences]
        akin = (n for n in holders if f"{self.examples[n].label}.".startswith(f"{label}."))
        return next(chain(akin, holders), None)
