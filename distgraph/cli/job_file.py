"""Job files: a command's arguments and options as TOML."""

import tomllib
from pathlib import Path
from typing import Any

from distgraph.commands import COMMANDS
from distgraph.errors import UsageError
from distgraph.settings.base import suggest


def read_job_file(path: Path) -> dict[str, Any]:
    """The file's values by option name. Tables such as `[cluster]` only group them for the eye."""
    try:
        content = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise UsageError(f"{path}: {error}") from None
    values: dict[str, Any] = {}
    for key, value in content.items():
        for name, each in value.items() if isinstance(value, dict) else [(key, value)]:
            name = name.replace("-", "_")
            if name in values:
                raise UsageError(f"{path}: {name} is set twice")
            values[name] = each
    return values


def job_values(path: Path, name: str) -> dict[str, Any]:
    """What a job file sets for one command, checked so that any error names the file."""
    values = read_job_file(path)
    meant_for = values.pop("command", name)
    if meant_for != name:
        raise UsageError(f"{path} is a job for `distgraph {meant_for}`, not for `{name}`")
    settings = COMMANDS[name].load_settings()
    known = [*settings.options(), *settings.aliases, *COMMANDS[name].arguments, "out"]
    for key in values:
        if key not in known:
            raise UsageError(f"{path}: unknown key {key!r}{suggest(key, known)}")
    return {settings.aliases.get(key, key): value for key, value in values.items()}
