"""The output folder of a command: one job at a time, and nothing replaced until it is whole."""

import json
import logging
import os
import platform
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from distgraph import __version__
from distgraph.errors import DistgraphError
from distgraph.io.atomic import remove_partial, replacing
from distgraph.io.tables import Table, write_table
from distgraph.pipeline.core.results import Results
from distgraph.settings.base import Settings

log = logging.getLogger("distgraph")

PathLike = str | os.PathLike[str]

_LIBRARIES = ("numpy", "numba", "scipy", "sklearn", "gemmi", "pyarrow", "dask", "distributed")


class Output:
    """Gathers a command's tables, files and findings."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self.out = results.out
        #: What to do once the tables are written, while the folder is still locked.
        self.on_success: list[Callable[[], None]] = []

    def say(self, text: str) -> None:
        """Tell the user something now."""
        log.warning("%s", text)

    def finding(self, text: str) -> None:
        """Add a sentence to the closing summary and the report."""
        self.results.findings.append(text)

    def table(self, name: str, columns: Table) -> None:
        """Add `name.tsv`. Tables are written together, once the command has succeeded."""
        self.results.tables[name] = columns

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        """Yield a path for a file or folder, which becomes `name` when the block ends well."""
        with replacing(self.out / name) as partial:
            yield partial
        if name not in self.results.files:
            self.results.files.append(name)

    @contextmanager
    def timed(self, label: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        timings = self.results.timings
        timings[label] = timings.get(label, 0) + time.perf_counter() - started

    def _find_leftovers(self) -> list[str]:
        """What earlier commands wrote in this folder, and this one does not replace."""
        try:
            record = json.loads((self.out / "run.json").read_bytes())
            earlier = {*record["files"], *record["leftovers"]}
        except OSError, ValueError, KeyError, TypeError:
            return []
        return sorted(earlier.intersection(p.name for p in self.out.iterdir()) - self._names())

    def _names(self) -> set[str]:
        return {*self.results.files, *(f"{name}.tsv" for name in self.results.tables), "run.json"}

    def _write(self) -> None:
        if leftovers := self._find_leftovers():
            self.finding(
                f"Left by an earlier command, and no part of these results: {', '.join(leftovers)}."
            )
        listed = {"files": sorted(self._names()), "leftovers": leftovers}
        with ExitStack() as files:
            record = files.enter_context(self.writing("run.json"))
            for name, table in reversed(self.results.tables.items()):
                write_table(table, files.enter_context(self.writing(f"{name}.tsv")))
            record.write_text(json.dumps(_describe_run(self.results) | listed, indent=2) + "\n")


@contextmanager
def open_output(command: str, out: PathLike | None, settings: Settings) -> Iterator[Output]:
    """Lock the folder, and write its tables and `run.json` if the block ends well."""
    temporary = tempfile.TemporaryDirectory(prefix="distgraph-") if out is None else None
    folder = Path(temporary.name if temporary else out or ".").expanduser().absolute()
    values = {name: _plain(getattr(settings, name)) for name in settings.options()}
    output = Output(Results(command, folder, values, temporary=temporary))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock", timeout=0):
            remove_partial(folder)
            with output.timed("total"):
                yield output
            output._write()
            for action in output.on_success:
                action()
    except Timeout:
        raise DistgraphError(
            f"another run is writing to {folder}; wait for it, or choose another --out"
        ) from None
    except OSError as error:
        if error.errno is None:
            raise
        raise DistgraphError(
            f"{error.filename or folder}: {os.strerror(error.errno)}. Earlier results and finished "
            "shards are kept; mend this and run the same command again."
        ) from error


def _plain(value: Any) -> Any:
    """A setting as JSON holds it."""
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if type(value) is tuple:
        return [_plain(each) for each in value]
    return str(value) if isinstance(value, Path | tuple) else f"<{type(value).__name__}>"


def _describe_run(results: Results) -> dict[str, Any]:
    used = {name: sys.modules[name].__version__ for name in _LIBRARIES if name in sys.modules}
    return {
        "command": results.command,
        "settings": results.settings,
        "versions": {"distgraph": __version__, "python": platform.python_version(), **used},
        "timings": {label: round(seconds, 3) for label, seconds in results.timings.items()},
        "findings": results.findings,
    }
