"""The `distgraph` command."""

import gc
import os
import signal
from functools import partial
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from distgraph import __version__
from distgraph.commands import COMMANDS
from distgraph.errors import DistgraphError, UsageError

_INPUT_HELP = (
    "INPUT is any mix of structure files, folders, archives, globs, URLs, @list.txt and stores."
)


class _Commands(click.Group):
    """Builds a command only when it is asked for, which keeps start-up short."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS:
            from distgraph.settings.base import suggest

            ctx.fail(f"there is no command {cmd_name!r}{suggest(cmd_name, COMMANDS)}")
        return _build(cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, command.summary) for name, command in COMMANDS.items()])


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Start with `distgraph demo`. Each command has a --help of its own.",
)
@click.version_option(__version__, prog_name="distgraph")
def cli() -> None:
    """Find the recurring motifs of protein structures, and classify new structures by them."""


def main() -> None:
    # Dask spreads the work over the cores; BLAS threads on top would only fight it.
    for library in ("OMP", "MKL", "OPENBLAS"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
    # A batch system ends a job with SIGTERM: stop the workers as tidily as for Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Importing numba makes a great many lasting objects, which the collector need not scan often.
    gc.set_threshold(100_000)
    try:
        cli(prog_name="distgraph")
    finally:
        gc.freeze()  # Nor need it scan them all again on the way out.


def _build(name: str) -> click.Command:
    from distgraph.cli.options import SectionedCommand

    command = COMMANDS[name]
    arguments = [
        click.Argument([each], nargs=-1, metavar=f"{each[:-1].upper()}...")
        if each.endswith("s")
        else click.Argument([each], required=False, metavar=each.upper())
        for each in command.arguments
    ]
    out = command.out or command.arguments[0].upper()
    general = [
        click.Option(["--out", "-o"], metavar="FOLDER", help=f"Where to write.  [default: {out}]"),
        click.Option(
            ["--job"], metavar="FILE", help="Take arguments and options from a TOML file."
        ),
        click.Option(["--quiet", "-q"], is_flag=True, help="Show no progress and no summary."),
    ]
    return SectionedCommand(
        name,
        command.load_settings(),
        callback=partial(_call, name),
        params=[*arguments, *general],
        help=f"{command.summary}\n\n{_INPUT_HELP * ('inputs' in command.arguments)}\n\n"
        f"\b\nExample:\n  distgraph {name} {command.example}",
    )


def _call(name: str, /, job: str | None, quiet: bool, **given: Any) -> None:
    from distgraph.cli.job_file import job_values
    from distgraph.cli.messages import show_messages, show_summary

    context = click.get_current_context()
    command = COMMANDS[name]
    show_messages(quiet)
    try:
        values = {"out": command.out} | (job_values(Path(job), name) if job else {})
        for key, value in given.items():
            if context.get_parameter_source(key) is ParameterSource.COMMANDLINE and value != ():
                values[key] = value
        for argument in command.arguments:
            if argument not in values:
                raise UsageError(f"give {argument.removesuffix('s').upper()}, as the usage shows")
        arguments = [values.pop(argument) for argument in command.arguments]
        results = command.load_function()(*arguments, **values)
    except UsageError as error:
        context.fail(str(error))
    except DistgraphError as error:
        raise click.ClickException(str(error)) from None
    except MemoryError:
        raise click.ClickException("out of memory; finished shards are kept") from None
    except KeyboardInterrupt:
        click.echo("\nInterrupted. The same command resumes from the finished shards.", err=True)
        context.exit(130)
    if not quiet:
        show_summary(results)
