import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from distgraph.pipeline.find import find
from distgraph.pipeline.prepare import prepare
from distgraph.pipeline.run import run
from distgraph.report.figures import figures
from distgraph.report.page import render


def multiplied(results, rows, *names):
    """Results with some tables repeated to a number of rows."""
    longer = {
        name: {key: np.resize(np.array(v, object), rows).tolist() for key, v in table.items()}
        for name, table in results.tables.items()
        if name in names
    }
    return replace(results, tables=results.tables | longer)


def test_every_figure_is_an_svg_document(overview, verdicts):
    drawn = figures(overview) | figures(verdicts)
    kinds = {"graphlets", "confusion", "calibration", "tree", "graph", "energies", "domains"}
    assert {name.split("-")[0] for name in drawn} == kinds
    for svg in drawn.values():
        assert ElementTree.fromstring(svg).tag == "{http://www.w3.org/2000/svg}svg"
        assert not re.search(r'="[^"]*\bnan\b', svg)


def test_examples_light_up_what_find_finds(overview):
    example = overview.details["examples"][0]
    patterns = list(example.occurrences)
    for pattern in (patterns[0], patterns[-1]):
        found = find(pattern, overview, workers=1).occurrences
        listed = found[found["id"] == example.id]["residues"]
        assert {place.text for place in example.occurrences[pattern]} <= set(listed)


def test_a_large_run_stays_small_and_says_what_it_leaves_out(overview, verdicts):
    tables = "structures", "graphlets", "motif_classes", "predictions"
    for results in (overview, verdicts):
        page = render(multiplied(results, 40_000, *tables))
        assert len(page.encode()) < 15e6
        for name in results.tables.keys() & tables:
            assert f"of the 40,000 rows. All are in <code>{name}.tsv</code>" in page


def test_other_commands_show_their_tables(overview):
    page = render(prepare(overview, workers=1))
    listings = re.findall(r'<script type="application/json">(.*?)</script>', page)
    graphs, _ = map(json.loads, listings)
    assert graphs["columns"][:2] == [["Id", "text"], ["Helices", "count"]]
    assert len(graphs["rows"]) == 18
    assert "3Dmol" not in page


@pytest.mark.parametrize("residues", [4, 12])
def test_a_lone_trace_gets_a_page(visit, tmp_path, residues):
    (tmp_path / "line.pdb").write_text(
        "".join(
            f"ATOM  {n:5}  CA  ALA A{n:4}    {3.8 * n:8.3f}{0:8.3f}{0:8.3f}  1.00  0.00\n"
            for n in range(residues)
        )
    )
    results = run(tmp_path / "line.pdb", workers=1)
    with visit(results.out / "report.html") as page:
        page.locator(".viewer").scroll_into_view_if_needed()
        page.locator(".viewer canvas").wait_for()
        assert "no energy graph" in page.locator("#examples").inner_text()
