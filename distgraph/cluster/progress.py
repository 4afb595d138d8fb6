"""Progress on standard error: a bar on a terminal, plain lines in a batch log."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger("distgraph")

Update = Callable[[int, int], None]

_SECONDS_BETWEEN_LINES = 30


@contextmanager
def show_progress(label: str) -> Iterator[Update]:
    """Yield a function to call with the tasks done and their total. Silent below level INFO."""
    started = time.perf_counter()
    if log.isEnabledFor(logging.INFO) and sys.stderr.isatty():
        with _bar(label) as update:
            yield update
    else:
        yield _lines(label, started)
    log.info("%s: %.1f s", label, time.perf_counter() - started)


@contextmanager
def _bar(label: str) -> Iterator[Update]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _lines(label: str, started: float) -> Update:
    last_line = started

    def update(done: int, total: int) -> None:
        nonlocal last_line
        now = time.perf_counter()
        if now - last_line >= _SECONDS_BETWEEN_LINES:
            last_line = now
            left = f", about {(now - started) * (total - done) / done:.0f} s left" if done else ""
            log.info("%s: %d of %d tasks%s", label, done, total, left)

    return update
