"""What the command says, all of it on standard error."""

import logging
import textwrap
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from distgraph.pipeline.core.results import Results


class _Echo(logging.Handler):
    """Says each thing once, however many workers or stages report it."""

    def __init__(self) -> None:
        super().__init__()
        self.said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        text = record.getMessage()
        if text not in self.said:
            self.said.add(text)
            click.echo(text, err=True)


def show_messages(quiet: bool) -> None:
    log = logging.getLogger("distgraph")
    log.handlers = [_Echo()]
    log.propagate = False
    log.setLevel(logging.WARNING if quiet else logging.INFO)


def show_summary(results: Results) -> None:
    findings = (textwrap.fill(text, 100, subsequent_indent="  ") for text in results.findings)
    files = (f"{name}/" if (results.out / name).is_dir() else name for name in results.files)
    written = f"Wrote in {results.out} ({results.timings['total']:.1f} s):"
    listed = textwrap.indent(
        textwrap.fill(", ".join(sorted(files)), 98, break_on_hyphens=False), "  "
    )
    click.echo("\n".join(["", *findings, "", written, listed]), err=True)
