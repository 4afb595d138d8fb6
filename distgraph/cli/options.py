"""Command-line options, made from the declarations in `distgraph.settings`."""

from collections.abc import Iterator
from dataclasses import Field
from typing import Any

import click

from distgraph.settings.base import Settings, value_type
from distgraph.settings.cluster import ClusterOptions
from distgraph.settings.common import Labelled


def options_of(settings: type[Settings]) -> Iterator[click.Option]:
    """Labels first, then what is particular to the command, then where it runs."""
    cluster, shared = ClusterOptions.options(), Labelled.options()
    alias_of = {name: alias for alias, name in settings.aliases.items()}
    for name, declared in sorted(
        settings.options().items(),
        key=lambda named: (named[0] != "labels", named[0] in cluster, named[0] in shared),
    ):
        yield _option(name, [alias_of[name], name] if name in alias_of else [name], declared)


def _option(name: str, spellings: list[str], declared: Field[Any]) -> click.Option:
    converter, several = value_type(declared)
    flags = [spelling.replace("_", "-") for spelling in spellings]
    text, default = declared.metadata["help"], declared.default
    if converter is click.BOOL:
        switches = [f"--{flag}/--no-{flag}" if default else f"--{flag}" for flag in flags]
        return click.Option([*switches, name], is_flag=True, default=default, help=text)
    if default not in (None, ()):
        text += f"  [default: {','.join(map(str, default)) if several else default}]"
    # Values stay text here: the settings convert them, as they do those of job files and Python.
    return click.Option(
        [*(f"--{flag}" for flag in flags), name],
        multiple=several,
        metavar=declared.metadata["metavar"] or _metavar(converter),
        help=text,
    )


def _metavar(converter: click.ParamType) -> str:
    if isinstance(converter, click.Choice):
        return "|".join(converter.choices)
    return {"parse": "RANGE", "float": "NUMBER", "integer": "N"}.get(
        kind := converter.name.split()[0], kind.upper()
    )
