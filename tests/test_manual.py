"""The manual's examples, run on the bundled chains.

Blocks marked `sh` and `python` are run, and so are job files. Those marked `console` need a
cluster, a download or the reference data, so only their options are checked.
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from distgraph.cli.main import cli
from tests.commands import distgraph

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def commands(page, language):
    lines = "".join(blocks(page, language)).replace("\\\n", "").splitlines()
    return [words for line in lines if (words := shlex.split(line, comments=True))]


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=[page.name for page in pages])


@pytest.fixture
def desk(tmp_path, monkeypatch, examples, example_labels):
    """A working folder with the files that the manual speaks of."""
    shutil.copytree(examples, tmp_path / "structures")
    shutil.copy(example_labels, tmp_path / "labels.tsv")
    rows = [line.split("\t") for line in example_labels.read_text().splitlines()[1:]]
    for folder in ("family", "new"):
        (tmp_path / folder).mkdir()
    for name, label in rows:
        if "trypsin" in label:
            shutil.copy(examples / f"{name}.pdb.gz", tmp_path / "family")
    (tmp_path / "structures" / "1m60_A.pdb.gz").rename(tmp_path / "new" / "1m60_A.pdb.gz")
    parts = "".join(f"{name}\t{number % 3}\n" for number, (name, _) in enumerate(rows))
    (tmp_path / "splits.tsv").write_text(f"id\tby_family\n{parts}")
    states = enumerate("CCEEEEECCHHHHHHHHHHCCEEEEECCHHHHHHHHHCC", 1)
    ss2 = "".join(f"{number:4} A {state}   0.333  0.333  0.333\n" for number, state in states)
    (tmp_path / "query.ss2").write_text(f"# PSIPRED VFORMAT\n\n{ss2}")
    monkeypatch.chdir(tmp_path)


@pages_with("sh")
def test_commands_run(page, desk):
    for program, *arguments in commands(page, "sh"):
        assert program == "distgraph"
        assert "Wrote" in distgraph(*arguments)


@pages_with("python")
def test_python_runs(page, desk):
    names = {}
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), names)
    assert "distgraph" in names


@pages_with("toml")
def test_job_files_run(page, desk):
    for block in blocks(page, "toml"):
        Path("job.toml").write_text(block)
        assert "Wrote" in distgraph(re.search(r'command = "(.*)"', block)[1], "--job", "job.toml")


@pages_with("console")
def test_other_commands_have_real_options(page):
    for program, *arguments in commands(page, "console"):
        if program == "distgraph":
            parameters = cli.get_command(None, arguments[0]).params
            known = {flag for each in parameters for flag in (*each.opts, *each.secondary_opts)}
            assert {word for word in arguments if word.startswith("--")} <= known


@pytest.mark.parametrize("page", PAGES, ids=[page.name for page in PAGES])
def test_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
