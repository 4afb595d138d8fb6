"""Preloaded into each worker of a local cluster."""

import gc
import signal
from typing import Any


def dask_setup(worker: Any) -> None:
    # Ctrl-C reaches every process of the terminal, and it is the client that stops the workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Importing numba makes a great many lasting objects, which the collector need not scan often.
    gc.set_threshold(100_000)
