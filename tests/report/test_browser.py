import io
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from distgraph.report.page import notebook_html
from tests.report.markup import MARKED_ID, MARKED_LABEL


def view(page):
    """The pixels of the 3D view."""
    page.locator(".viewer").scroll_into_view_if_needed()
    shot = page.locator(".viewer canvas").screenshot()
    return np.asarray(Image.open(io.BytesIO(shot)).convert("RGB"), int)


def gold(pixels):
    red, green, blue = pixels.transpose(2, 0, 1)
    return np.count_nonzero((red > 120) & (green > 0.65 * red) & (blue < 0.3 * red))


def column(listing, number):
    return listing.locator(f"tbody td:nth-child({number})").all_text_contents()


@pytest.mark.parametrize("width", [360, 1280])
@pytest.mark.parametrize("name", ["overview", "verdicts"])
def test_pages_fit_the_window_and_keep_markup_as_text(visit, request, name, width):
    with visit(request.getfixturevalue(name).out / "report.html", width) as page:
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert column(page.locator("#input"), 1)[0] == f"{MARKED_ID}broken"
        assert column(page.locator("#input"), 2)[0] == "failed"
        assert MARKED_LABEL in page.locator("main").inner_text()


def test_tables_sort_search_and_turn_pages(visit, overview):
    structures = overview.structures
    with visit(overview.out / "report.html") as page:
        listing = page.locator("#input .listing")
        listing.get_by_role("button", name="Residues").click()
        ascending = [str(count) for count in sorted(structures["residues"])]
        assert column(listing, 3) == ascending[:10]
        listing.get_by_label("Later rows").click()
        assert column(listing, 3) == ascending[10:20]
        listing.get_by_role("button", name="Residues").click()
        assert column(listing, 3) == ascending[::-1][:10]
        wanted = structures["id"][3]
        listing.get_by_role("searchbox").fill(wanted.removeprefix(MARKED_ID).upper())
        assert column(listing, 1) == [wanted]


def test_cards_light_up_their_pattern(visit, overview):
    with visit(overview.out / "report.html") as page:
        assert gold(view(page)) == 0
        for section in ("#graphlets", "#motifs"):
            card = page.locator(f"{section} button.card").first
            pattern = card.get_attribute("data-pattern")
            card.click()
            example = overview.details["examples"][int(card.get_attribute("data-example"))]
            place = example.occurrences[pattern][0]
            assert page.locator("#where").text_content().endswith(place.text)
            assert page.locator("[data-node].lit:visible").count() == len(place.nodes)
            assert gold(view(page)) > 200


def test_a_query_is_chosen_from_the_table_and_rotates(visit, verdicts):
    with visit(verdicts.out / "report.html") as page:
        first = view(page)
        page.locator("#predictions td.link button").nth(8).click()
        shown = page.locator("#evidence .verdict:visible").text_content()
        assert shown.strip() == verdicts.predictions["label"][8]
        chosen = view(page)
        box = page.locator(".viewer").bounding_box()
        page.mouse.move(box["x"] + 200, box["y"] + 200)
        page.mouse.down()
        page.mouse.move(box["x"] + 300, box["y"] + 200)
        page.mouse.up()
        page.evaluate("new Promise(requestAnimationFrame)")
        assert (chosen != first).mean() > 0.02
        assert (view(page) != chosen).mean() > 0.02


def test_a_figure_is_saved_as_svg(visit, overview):
    with visit(overview.out / "report.html") as page:
        with page.expect_download() as download:
            page.locator("#trees .save").first.click()
        root = ElementTree.parse(download.value.path()).getroot()
        assert root.tag == "{http://www.w3.org/2000/svg}svg"
        assert MARKED_LABEL in "".join(root.itertext())


def test_results_draw_themselves_in_a_notebook(visit, overview, tmp_path):
    (tmp_path / "notebook.html").write_text(f"<meta charset=utf-8>{notebook_html(overview)}")
    with visit(tmp_path / "notebook.html") as page:
        frame = page.frame_locator("iframe")
        assert re.search(r"\d+ structures share", frame.locator("h1").text_content())
        frame.locator("#examples").scroll_into_view_if_needed()
        frame.locator(".viewer canvas").wait_for()
