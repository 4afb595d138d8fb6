"""What a job gives back."""

from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from distgraph.io.tables import Table

if TYPE_CHECKING:
    import pandas as pd


@dataclass(eq=False, repr=False)
class Results:
    """The outcome of a command. Each table is an attribute, as a data frame: `results.motifs`."""

    command: str
    #: The output folder. If none was given, it is temporary and lives as long as this object.
    out: Path
    settings: dict[str, Any]
    tables: dict[str, Table] = field(default_factory=dict)
    #: What was found, in plain words.
    findings: list[str] = field(default_factory=list)
    #: Further material for the report.
    details: dict[str, Any] = field(default_factory=dict)
    #: The names of the files and folders written in `out`.
    files: list[str] = field(default_factory=list)
    #: Wall seconds of each stage.
    timings: dict[str, float] = field(default_factory=dict)
    temporary: TemporaryDirectory[str] | None = None

    def __getattr__(self, name: str) -> "pd.DataFrame":
        tables = vars(self).get("tables", {})
        if name not in tables:
            raise AttributeError(f"no table {name!r}; these results have {', '.join(tables)}")
        import pandas as pd

        return pd.DataFrame(tables[name])

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]

    def __fspath__(self) -> str:
        """Results stand for their folder, so that those of `train` are a model for `classify`."""
        return str(self.out)

    def __repr__(self) -> str:
        return "\n".join([f"Results of {self.command}: {', '.join(self.tables)}", *self.findings])
