"""Writing so that nothing replaces a good file or folder until it is whole."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_PARTIAL = ".partial-"


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a free path beside `target`; what is written there takes its place on success."""
    partial = target.with_name(f"{_PARTIAL}{uuid.uuid4().hex[:12]}-{target.name}")
    try:
        yield partial
        if partial.is_dir() and target.exists():
            # A folder cannot be renamed over another, so the two swap places.
            previous = target.rename(partial.with_name(f".previous{partial.name}"))
            partial.rename(target)
            previous.rename(partial)
        else:
            partial.replace(target)
    finally:
        remove(partial)


def remove_partial(folder: Path) -> None:
    """Clear what a killed writer left. The caller makes sure that none is at work."""
    for path in folder.glob(f"{_PARTIAL}*"):
        remove(path)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
