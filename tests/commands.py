"""Running the command as users do, in a process of its own."""

import csv
import subprocess
import sys


def command_line(*arguments):
    return [sys.executable, "-m", "distgraph", *map(str, arguments)]


def distgraph(*arguments, status=0, **options):
    """Run the command, check its exit status and that it has no traceback; return what it said."""
    done = subprocess.run(
        command_line(*arguments), capture_output=True, text=True, timeout=600, **options
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done.stderr


def rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def tables(folder):
    found = {path.name: path.read_text() for path in folder.glob("*.tsv")}
    assert found
    return found
