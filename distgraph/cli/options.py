"""Command-line options, made from the declarations in `distgraph.settings`."""

import inspect
from dataclasses import Field
from typing import Any

import click

from distgraph.settings.base import Settings, value_type

#: The heading of each settings module's options in the help, in the order shown.
_HEADINGS = {
    "common": "Structures and labels",
    "classifier": "Classifier",
    "evaluation": "Evaluation",
    "graphlets": "Graphlets",
    "graphs": "Energy graphs",
    "motifs": "Motifs",
    "cluster": "Where it runs",
}


class SectionedCommand(click.Command):
    """A command whose help sorts its options under headings."""

    def __init__(self, name: str, settings: type[Settings], **arguments: Any) -> None:
        super().__init__(name, **arguments)
        alias_of = {name: alias for alias, name in settings.aliases.items()}
        self.heading_of = {}
        for name, declared in settings.options().items():
            spellings = [alias_of[name], name] if name in alias_of else [name]
            self.params.append(_option(name, spellings, declared))
            group = next(each for each in settings.mro() if name in inspect.get_annotations(each))
            self.heading_of[name] = _HEADINGS.get(group.__module__.rpartition(".")[2], "Options")

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {
            heading: [] for heading in ("Options", *_HEADINGS.values())
        }
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (row := parameter.get_help_record(ctx)):
                sections[self.heading_of.get(str(parameter.name), "Options")].append(row)
        for heading, rows in sections.items():
            if rows:
                with formatter.section(heading):
                    formatter.write_dl(rows, col_max=24)


def _option(name: str, spellings: list[str], declared: Field[Any]) -> click.Option:
    converter, several = value_type(declared)
    flags = [spelling.replace("_", "-") for spelling in spellings]
    text: str = declared.metadata["help"]
    default: Any = declared.default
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
