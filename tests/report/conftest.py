import shutil
from contextlib import contextmanager

import pytest

from distgraph.pipeline.classifier.classify import classify
from distgraph.pipeline.run import run
from tests.report.markup import MARKED_ID, MARKED_LABEL

# Without these, Chromium calls home as it starts.
FLAGS = [
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def marked(examples, example_labels, tmp_path_factory):
    """Half of the bundled chains and a broken file, with markup in every id and label."""
    folder, labels = tmp_path_factory.mktemp("marked"), {}
    for line in example_labels.read_text().splitlines()[1::2]:
        name, label = line.split("\t")[:2]
        shutil.copy(examples / f"{name}.pdb.gz", folder / f"{MARKED_ID}{name}.pdb.gz")
        labels[MARKED_ID + name] = label + MARKED_LABEL
    (folder / f"{MARKED_ID}broken.pdb").write_text("not a structure")
    return folder, labels


@pytest.fixture(scope="session")
def overview(marked):
    folder, labels = marked
    return run(folder, labels=labels, groups="none", min_support=0.9, workers=1)


@pytest.fixture(scope="session")
def verdicts(marked, overview):
    return classify(overview.out / "model", marked[0], workers=1)


@pytest.fixture(scope="package")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def visit(browser):
    """Open a file offline. Fail on any error, request or dialog, and on markup that came alive."""

    @contextmanager
    def visiting(path, width=1280):
        problems, address = [], path.as_uri()
        with browser.new_context(offline=True, viewport={"width": width, "height": 900}) as context:
            page = context.new_page()
            page.on("console", lambda note: note.type == "error" and problems.append(note.text))
            page.on("pageerror", lambda error: problems.append(error))
            page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
            page.on("request", lambda sent: sent.url != address and problems.append(sent.url))
            page.goto(address)
            yield page
            assert page.locator("img, marquee").count() == 0
        assert problems == []

    return visiting
