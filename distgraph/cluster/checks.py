"""Making sure, before any work, that every worker can do it."""

import logging
import uuid
from collections import defaultdict
from pathlib import Path

from distributed import Client

from distgraph import __version__
from distgraph.errors import DistgraphError

log = logging.getLogger("distgraph")


def check_workers(client: Client, shared: Path, inputs: list[str]) -> None:
    """Each worker must have this version of the package, write in `shared` and see `inputs`."""
    if not client.nthreads():
        log.warning("Waiting for the first worker")
        client.wait_for_workers(1)
    token = str(shared / uuid.uuid4().hex)
    version = __version__

    # Nested, so that it travels as code and runs even on a worker that lacks the package.
    def fault() -> str:
        import os

        try:
            from distgraph import __version__ as theirs
        except ImportError:
            return "distgraph is not installed"
        if theirs != version:
            return f"distgraph is {version} here but {theirs}"
        import distgraph.cluster.tls  # noqa: F401  For workers that were started without it.

        if not os.access(token, os.W_OK):
            return f"--out must be on shared storage, but {shared} cannot be written"
        for path in inputs:
            if not os.access(path, os.F_OK):
                return f"the inputs must be on shared storage, but {path} is missing"
        return ""

    Path(token).touch()
    workers_with = defaultdict(list)
    for worker, found in sorted(client.run(fault).items()):
        if found:
            workers_with[found].append(worker)
    if workers_with:
        raise DistgraphError(
            "; ".join(
                f"{found} on {len(workers)} worker(s), such as {workers[0]}"
                for found, workers in workers_with.items()
            )
        )
