"""Finding the one input that kills its worker or never finishes.

A task keeps the name of the input in hand in a file, and deletes the file when it ends. A file
that stays behind therefore accuses an input. Dask runs the lost task again, and the task passes
over any input that has been accused twice; once could be an unrelated death.
"""

import faulthandler
import sys
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

from distgraph.errors import InputError

CRASHED = "it crashed its worker, or took longer than --timeout"
_ACCUSATIONS_TO_FAIL = 2

Watch = Callable[[str], AbstractContextManager[None]]


@dataclass(frozen=True)
class Guard:
    folder: Path
    #: None where the task shares the user's own process, which must not be ended.
    timeout: float | None

    def deaths(self) -> int:
        """How many workers have died with an input in hand."""
        return sum(bool(_accused(path)) for path in self.folder.glob("*/*.busy"))

    @contextmanager
    def task(self, key: str) -> Iterator[Watch]:
        """Guard one attempt at a task. Work on each input inside `with watch(name)`."""
        folder = self.folder / key
        folder.mkdir(exist_ok=True)
        accused = Counter(map(_accused, folder.iterdir()))
        path = folder / f"{uuid.uuid4().hex}.busy"

        @contextmanager
        def watch(name: str) -> Iterator[None]:
            encoded = ascii(name).encode()
            if accused[encoded] >= _ACCUSATIONS_TO_FAIL:
                raise InputError(CRASHED)
            file.seek(0)
            file.write(encoded + b"\0")
            if self.timeout:
                # A watchdog in C, which needs no GIL and so ends even a stuck parser.
                faulthandler.dump_traceback_later(self.timeout, exit=True, file=sys.__stderr__ or 2)
            try:
                yield
            finally:
                if self.timeout:
                    faulthandler.cancel_dump_traceback_later()
                file.seek(0)
                file.write(b"\0")

        try:
            with path.open("wb", buffering=0) as file:
                yield watch
        finally:
            path.unlink(missing_ok=True)


def _accused(path: Path) -> bytes:
    return path.read_bytes().split(b"\0")[0]
