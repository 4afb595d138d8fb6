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

    def __getattr__(self, name: str) -> pd.DataFrame:
        names = [] if name.startswith("_") else self._table_names()
        if name not in names:
            raise AttributeError(f"no table {name!r}; these results have {', '.join(names)}")
        import pandas as pd

        if name in self.tables:
            return pd.DataFrame(self.tables[name])
        # Tables too large to gather are written by the workers, and read only on request.
        path = self.out / f"{name}.tsv"
        return pd.read_csv(path, sep="\t", dtype={"id": str}, keep_default_na=False)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._table_names()]

    def _table_names(self) -> list[str]:
        written = (name.removesuffix(".tsv") for name in self.files if name.endswith(".tsv"))
        return sorted({*self.tables, *written})

    def figures(self) -> dict[str, str]:
        """The report's figures as SVG text, by name."""
        from distgraph.report.figures import figures

        return dict(figures(self))

    def _repr_html_(self) -> str:
        from distgraph.report.page import notebook_html

        return notebook_html(self)

    def __fspath__(self) -> str:
        """Results stand for their folder, so that those of `train` are a model for `classify`."""
        return str(self.out)

    def __repr__(self) -> str:
        return "\n".join(
            [f"Results of {self.command}: {', '.join(self._table_names())}", *self.findings]
        )
