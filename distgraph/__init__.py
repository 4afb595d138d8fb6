"""Recurring motifs of protein structures, and classification by them.

Each command is a function here, such as `run`, `mine_motifs`, `train` and `classify`. They are
imported on first use, so that importing the package costs nothing.
"""

from typing import Any

from distgraph.commands import COMMANDS as _COMMANDS

__version__ = "0.1.0"

_FUNCTIONS = {command.api_name: command for command in _COMMANDS.values()}
__all__ = [*_FUNCTIONS]


def __getattr__(name: str) -> Any:
    if name not in _FUNCTIONS:
        raise AttributeError(f"module 'distgraph' has no attribute {name!r}")
    return _FUNCTIONS[name].load_function()


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
