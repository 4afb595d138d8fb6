import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from distgraph.cli.job_file import job_values, read_job_file
from distgraph.cli.main import cli
from distgraph.commands import COMMANDS
from tests.commands import rows
from tests.shared_data import ROOT


def call(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example(name):
    assert f"Example:\n    distgraph {name} " in call(name, "--help").stdout


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "distgraph", "run", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "click" in imports
    assert "numpy" not in imports


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["grahplets"], "did you mean 'graphlets'"),
        (["graphlets"], "give INPUT"),
        (["graphlets", "absent.pdb"], "absent.pdb: no such file"),
        (["graphlets", ".", "--sizes", "7-4"], "'7-4' is not a range of sizes"),
        (["graphlets", ".", "--workers", "0"], "workers: 0 is not in the range"),
        (["motifs", ".", "--min-support", "nan"], "min-support"),
        (["motifs", ".", "--kind", "ants"], "'ants' is not one of"),
    ],
)
def test_a_wrong_call_says_why(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = call(*arguments)
    assert done.exit_code == 2
    assert message in done.stderr


def test_one_bad_file_is_reported_and_the_run_goes_on(examples, tmp_path):
    (tmp_path / "bad.pdb").write_text("<html>Not found</html>")
    out = tmp_path / "out"
    done = call("prepare", examples / "1cih.pdb.gz", tmp_path / "bad.pdb", "--out", out)
    assert (done.exit_code, done.stdout) == (0, "")
    assert "structures.tsv" in done.stderr.partition("Wrote in")[2]
    assert [row["status"] for row in rows(out / "structures.tsv")] == ["ok", "failed"]
    assert call("prepare", tmp_path / "bad.pdb", "--out", tmp_path / "none").exit_code == 1


def test_the_command_line_overrides_the_job_file(examples, tmp_path):
    (tmp_path / "job.toml").write_text(
        f"command = 'graphlets'\ninputs = ['{examples}/1c*']\nout = '{tmp_path}'\n"
        "sizes = '4-5'\nseed = 3\nnull-graphs = 2\n[cluster]\nworkers = 1\n"
    )
    assert call("graphlets", "--job", tmp_path / "job.toml", "--sizes", "4").exit_code == 0
    settings = json.loads((tmp_path / "run.json").read_text())["settings"]
    assert (settings["graphlet_sizes"], settings["seed"], settings["workers"]) == ("4-4", 3, 1)


def test_a_misspelt_key_suggests_the_right_one(tmp_path):
    (tmp_path / "job.toml").write_text("min_suport = 0.5")
    done = call("motifs", ".", "--job", tmp_path / "job.toml")
    assert done.exit_code == 2
    assert "job.toml: unknown key 'min_suport'; did you mean 'min_support'?" in done.stderr


@pytest.mark.parametrize("path", sorted(ROOT.glob("jobs/*.toml")), ids=lambda path: path.name)
def test_bundled_jobs_are_valid(path):
    command = COMMANDS[name := read_job_file(path)["command"]]
    values = job_values(path, name)
    options = {key: values[key] for key in values.keys() - {"out", *command.arguments}}
    assert command.load_settings().of(options)
