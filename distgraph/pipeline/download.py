"""Fetching the public SCOPe and CATH sets from their publishers."""

import logging
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from distgraph.errors import DistgraphError, UsageError
from distgraph.io import compression, formats
from distgraph.pipeline.core.output import PathLike, open_output
from distgraph.pipeline.core.results import Results
from distgraph.settings.base import suggest
from distgraph.settings.download import DownloadSettings

_RETRIES = 3
_SILENCE_SECONDS = 60


class PublicSet(NamedTuple):
    """A server, and the paths of the set's files on it."""

    server: str
    structures: str
    labels: str
    names: str
    credit: str


def _scope(identity: int) -> PublicSet:
    return PublicSet(
        "https://scop.berkeley.edu",
        f"downloads/pdbstyle/pdbstyle-sel-gs-bib-{identity}-2.08.tgz",
        "downloads/parse/dir.cla.scope.2.08-stable.txt",
        "downloads/parse/dir.des.scope.2.08-stable.txt",
        "SCOPe 2.08 and ASTRAL",
    )


_CATH = "cath/releases/all-releases/v4_4_0"
PUBLIC_SETS = {
    "scope40": _scope(40),
    "scope95": _scope(95),
    "cath-s40": PublicSet(
        "https://download.cathdb.info",
        f"{_CATH}/non-redundant-data-sets/cath-dataset-nonredundant-S40-v4_4_0.pdb.tgz",
        f"{_CATH}/cath-classification-data/cath-domain-list-v4_4_0.txt",
        f"{_CATH}/cath-classification-data/cath-names-v4_4_0.txt",
        "CATH 4.4",
    ),
}


def download(name: str, *, out: PathLike | None = None, **options: Any) -> Results:
    """Fetch `scope40`, `scope95` or `cath-s40` into `out`, by default a folder of that name.

    Files that are already there are kept. `results.details` has the paths of the `structures`,
    `labels` and `names`, which `run` and `train` take as they are.
    """
    settings = DownloadSettings.of(options)
    if name not in PUBLIC_SETS:
        choices = suggest(name, PUBLIC_SETS) or f"; choose from {', '.join(PUBLIC_SETS)}"
        raise UsageError(f"no public set is called {name!r}{choices}")
    chosen = PUBLIC_SETS[name]
    server = (settings.mirror or chosen.server).rstrip("/")
    with open_output("download", name if out is None else out, settings) as output:
        paths = output.results.details
        for part in ("names", "labels", "structures"):  # Smallest first, so that faults show early.
            path = _fetch(f"{server}/{getattr(chosen, part)}", output.out)
            paths[part] = str(path)
            output.results.files.append(path.name)
        command = ["distgraph", "run", paths["structures"], "--labels", paths["labels"]]
        output.finding(f"{name} is the work of the authors of {chosen.credit}; please cite them.")
        output.finding(f"Next: {shlex.join([*command, '--names', paths['names']])}")
    return output.results


def _fetch(url: str, folder: Path) -> Path:
    """pooch retries, and gives the file its name only once it is whole."""
    import pooch
    import requests

    name = url.rpartition("/")[2]
    pooch.get_logger().setLevel(logging.WARNING)
    store = pooch.Pooch(folder, "", {name: None}, {name: url}, retry_if_failed=_RETRIES)
    try:
        return Path(store.fetch(name, downloader=_download))
    except (requests.RequestException, ValueError) as error:
        raise DistgraphError(
            f"cannot fetch {url}: {error}. Finished files are kept; run the same command again, "
            "or give --mirror."
        ) from None


def _download(url: str, target: str, store: Any) -> None:
    import pooch

    with _progress(url.rpartition("/")[2]) as bar:
        downloader = pooch.HTTPDownloader(
            progressbar=bar, chunk_size=2**18, timeout=_SILENCE_SECONDS
        )
        downloader(url, target, store)
    # The publishers give no checksums. pooch tries again after a ValueError.
    with Path(target).open("rb") as file:
        start = file.peek(formats.HEAD_BYTES)
        if not start or formats.is_markup(start):
            raise ValueError("the server sent a web page or nothing in place of the file")
        try:
            with compression.explaining_failures():
                compression.decompressing(file, start).seek(0, 2)  # Checks gzip's own sum.
        except DistgraphError as error:
            raise ValueError(error) from None


@contextmanager
def _progress(name: str) -> Iterator[_Bar]:
    from rich import progress
    from rich.console import Console

    log = logging.getLogger("distgraph")
    log.info("Fetching %s", name)
    with progress.Progress(
        progress.BarColumn(),
        progress.DownloadColumn(),
        progress.TransferSpeedColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        disable=not log.isEnabledFor(logging.INFO),
    ) as display:
        yield _Bar(display)


class _Bar:
    """A rich progress display with the methods that pooch calls."""

    def __init__(self, display: Any) -> None:
        self.total = 0
        self._display = display
        self._task = display.add_task("", total=None)

    def update(self, size: int) -> None:
        self._display.update(self._task, advance=size, total=self.total or None)

    def reset(self) -> None:
        self._display.update(self._task, completed=0)

    def close(self) -> None:
        self._display.stop_task(self._task)
