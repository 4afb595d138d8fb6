"""How options are declared and checked. Imports nothing heavy, so that `--help` is quick."""

import difflib
import functools
import typing
from collections.abc import Iterable, Mapping
from dataclasses import Field, dataclass, field, fields
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, ClassVar, Literal, NamedTuple, Self, dataclass_transform

import click

from distgraph.errors import UsageError


class Sizes(NamedTuple):
    """An inclusive range of sizes, written `5`, `4-7` or, with no upper end, `3-`."""

    smallest: int
    largest: int | None

    @classmethod
    def parse(cls, value: Any) -> Sizes:
        text = str(cls(*value) if isinstance(value, tuple | list) and len(value) == 2 else value)
        low, dash, high = (part.strip() for part in text.replace("–", "-").partition("-"))
        high = high if dash else low
        if low.isdecimal() and int(low) > 0 and (not high or high.isdecimal()):
            sizes = cls(int(low), int(high) if high else None)
            if sizes.largest is None or sizes.largest >= sizes.smallest:
                return sizes
        raise ValueError(f"{text!r} is not a range of sizes such as 5, 4-7 or 3-")

    def __str__(self) -> str:
        return f"{self.smallest}-{self.largest or ''}"


def option(
    default: Any,
    help: str,
    *,
    low: float | None = None,
    high: float | None = None,
    metavar: str | None = None,
) -> Any:
    """Declare an option. The field's annotation gives its type; `low` and `high` are inclusive.

    The types are bool, int, float, str, Path, Sizes, Literal and tuple[X, ...] of those, each
    optionally `| None`. A field of type Any is passed on unchecked. Commas separate the
    values of a tuple, unless its metavar is LINE.
    """
    metadata = {"help": help, "low": low, "high": high, "metavar": metavar}
    return field(default=default, metadata=metadata)


@dataclass_transform(frozen_default=True, kw_only_default=True)
class Settings:
    """A group of options. A command's settings inherit from the groups that it takes."""

    #: Shorter names that this command gives to options, as in `{"sizes": "motif_sizes"}`.
    aliases: ClassVar[dict[str, str]] = {}

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True)(cls)

    def __post_init__(self) -> None:
        """Groups extend this to check rules that span several options."""

    @classmethod
    def options(cls) -> dict[str, Field[Any]]:
        return {each.name: each for each in fields(cls)}  # type: ignore[arg-type]

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """Check and convert values from Python, a job file or the command line."""
        options = cls.options()
        checked = {}
        for key, value in values.items():
            name = key.replace("-", "_")
            name = cls.aliases.get(name, name)
            if name not in options:
                raise UsageError(f"unknown setting {key!r}{suggest(key, [*options, *cls.aliases])}")
            try:
                checked[name] = _convert(options[name], value)
            except (ValueError, TypeError, click.BadParameter) as error:
                raise UsageError(f"{key.replace('_', '-')}: {error}") from None
        return cls(**checked)

    def only[Group: Settings](self, group: type[Group]) -> Group:
        """Just the options of one group: small enough for a task, and exact as a cache key."""
        return group(**{name: getattr(self, name) for name in group.options()})


def suggest(word: str, known: Iterable[str]) -> str:
    """The end of a message about a misspelt word."""
    close = difflib.get_close_matches(word, list(known), n=1)
    return f"; did you mean {close[0]!r}?" if close else ""


@functools.cache
def value_type(declared: Field[Any]) -> tuple[click.ParamType, bool]:
    """The converter of an option's values, and whether it takes several."""
    kind: Any = declared.type
    if typing.get_origin(kind) in (UnionType, typing.Union):
        (kind,) = (each for each in typing.get_args(kind) if each is not NoneType)
    several = typing.get_origin(kind) is tuple
    if several:
        kind = typing.get_args(kind)[0]
    if typing.get_origin(kind) is Literal:
        return click.Choice(typing.get_args(kind), case_sensitive=False), several
    bounds = declared.metadata["low"], declared.metadata["high"]
    converters: dict[Any, Any] = {
        int: click.IntRange(*bounds) if bounds != (None, None) else int,
        float: click.FloatRange(*bounds) if bounds != (None, None) else float,
        Path: click.Path(path_type=Path),
        Sizes: Sizes.parse,
        Any: click.UNPROCESSED,
    }
    return click.types.convert_type(converters.get(kind, kind)), several


def _convert(declared: Field[Any], value: Any) -> Any:
    if declared.type is Any or (value is None and NoneType in typing.get_args(declared.type)):
        return value
    converter, several = value_type(declared)
    if several:
        items = value if isinstance(value, tuple | list) else [value]
        if declared.metadata["metavar"] != "LINE":
            items = [part for item in items for part in str(item).split(",")]
        return tuple(converter(str(item).strip()) for item in items)
    # Through text, so that 2.5 or true is refused where a count is due.
    converted = converter(value if isinstance(value, tuple | list) else str(value))
    if converted != converted:
        raise ValueError("nan is not a number")
    return converted
