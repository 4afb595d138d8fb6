"""Every chart of some results, by name."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from markupsafe import Markup

from distgraph.report import charts
from distgraph.report.drawings import graph_svg
from distgraph.report.motif_charts import accuracy_chart, runtime_chart
from distgraph.report.rows import group_rows, length, read_rows
from distgraph.report.trees import tree_chart
from distgraph.report.verdicts import Verdicts

if TYPE_CHECKING:
    from distgraph.pipeline.core.results import Results

#: Of the combinations of method and level, only this many are drawn.
MOST_PANELS = 24
METHOD = ("features", "classifier", "level")


def figures(results: Results) -> dict[str, Markup]:
    """SVG documents, with names such as `tree-graphlets-fold` or `graph-d1a0i_1`."""
    if "classify" in results.details:
        return Verdicts(results).figures
    return {"-".join(name): svg for name, svg in _draw(results)}


def write_figures(drawn: Mapping[str, str], folder: Path) -> None:
    folder.mkdir()
    for name, svg in drawn.items():
        (folder / f"{quote(name, safe='')}.svg").write_text(svg, encoding="utf-8")


def label_names(results: Results) -> dict[str, str]:
    classes = read_rows(results.tables.get("evaluation_classes"))
    return {row["label"]: row["name"] for row in classes} | results.details.get("names", {})


def _draw(results: Results) -> Iterator[tuple[tuple[str, ...], Markup]]:
    tables, names = results.tables, label_names(results)
    if length(tables.get("graphlets")):
        yield ("graphlets",), charts.null_chart(tables["graphlets"])
    for table, keys, kind, draw in (
        ("confusion", METHOD, "confusion", charts.confusion_chart),
        ("calibration", METHOD, "calibration", charts.calibration_chart),
        ("trees", ("features", "level"), "tree", lambda nodes: tree_chart(nodes, names)),
    ):
        for key, rows in islice(
            group_rows(read_rows(tables.get(table)), *keys).items(), MOST_PANELS
        ):
            yield (kind, *key), draw(rows)
    for classifier, rows in group_rows(read_rows(tables.get("accuracy")), "classifier").items():
        yield ("accuracy", classifier), accuracy_chart(rows)
    if "runtime" in tables:
        yield ("runtime",), runtime_chart(read_rows(tables["runtime"]))
    for example in results.details.get("examples", []):
        if graph := example.graph:
            energies = (graph.van_der_waals + graph.coulomb).tolist()
            yield ("graph", example.id), graph_svg(graph.graph, graph.names)
            yield ("energies", example.id), charts.energy_chart(graph.names, energies)
