"""The options of every command that reads structures."""

from pathlib import Path
from typing import Any

from distgraph.settings.base import option
from distgraph.settings.cluster import ClusterOptions


class Common(ClusterOptions):
    seed: int = option(0, "The same seed gives the same tables.", low=0)
    split_chains: bool = option(False, "Treat each chain as a structure of its own.")
    timeout: float = option(
        600.0, "Seconds that a worker may spend on one structure before it fails.", low=1
    )


class Labelled(Common):
    labels: Any = option(
        None,
        "A table of id and label, or a SCOP or CATH list. By default, ASTRAL files' own labels.",
        metavar="FILE",
    )
    names: Path | None = option(None, "A SCOP or CATH file that names the labels.", metavar="FILE")
    targets: tuple[str, ...] = option(
        (), "The label columns to use, if the table has several.", metavar="COLUMN"
    )
    groups: str = option(
        "sequence",
        "Which structures are relatives, and so count once in tests and stay together in splits: "
        "`sequence` (about 40% identity), a label level, FILE:COLUMN or `none`.",
    )
