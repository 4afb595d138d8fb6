"""Preloaded into real workers, to make them fail as parsers and machines do."""

import ctypes
import os
import signal
import time
from pathlib import Path

from distgraph.pipeline.core import reading

read_entry = reading._read_entry


def sabotaged(entry, *arguments):
    name = Path(entry.location).name
    if name.startswith("segfault"):
        ctypes.string_at(0)
    if name.startswith("endless"):
        ctypes.PyDLL(None).sleep(3600)  # Holds the GIL, as gemmi does.
    if name.startswith(os.environ.get("SABOTAGE_ONCE_AT", "/")):
        marker = Path(os.environ["SABOTAGE_MARKER"])
        if not marker.exists():
            marker.touch()
            if os.environ["SABOTAGE"] == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            time.sleep(3600)
    return read_entry(entry, *arguments)


reading._read_entry = sabotaged
