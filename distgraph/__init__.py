"""Recurring motifs of protein structures, and classification by them.

Each command is a function here, such as `run`, `mine_motifs`, `train` and `classify`. They are
imported on first use, so that importing the package costs nothing.
"""

import pkgutil
from typing import Any

from distgraph.commands import COMMANDS as _COMMANDS

__version__ = "0.1.0"

_PUBLIC = {
    place.partition(":")[2]: place
    for place in (
        *(f"pipeline.{command.function}" for command in _COMMANDS.values()),
        "pipeline.export:energy_graphs",
        "pipeline.core.results:Results",
        "errors:DistgraphError",
    )
}
__all__ = [*_PUBLIC]


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'distgraph' has no attribute {name!r}")
    return pkgutil.resolve_name(f"distgraph.{_PUBLIC[name]}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
