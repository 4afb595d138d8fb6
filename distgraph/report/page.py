"""The report: one HTML file that needs no network."""

from __future__ import annotations

import functools
import math
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

import jinja2
from markupsafe import Markup

from distgraph import __version__
from distgraph.report.contents import Contents
from distgraph.report.svg import printable
from distgraph.report.verdicts import Verdicts
from distgraph.wording import counted

if TYPE_CHECKING:
    from distgraph.pipeline.core.results import Results


def write_report(results: Results, path: Path) -> None:
    path.write_text(render(results), encoding="utf-8")


def render(results: Results) -> str:
    """The page of any command's results. It has a section for each kind of table in them."""
    page = _contents(results)
    return printable(_templates().get_template(page.template).render(page=page))


def _contents(results: Results) -> Contents:
    if "classify" in results.details:
        return Verdicts(results)
    # This brings in the graphlets' kernels, which `classify` has no time to load.
    from distgraph.report.overview import Overview

    return Overview(results)


def notebook_html(results: Results) -> str:
    """The page in a frame, which keeps its styles and scripts apart from the notebook's."""
    frame = Markup(
        '<iframe title="distgraph report" sandbox="allow-scripts allow-downloads" '
        'style="width: 100%; height: 40rem; border: 1px solid #ddd" srcdoc="{}"></iframe>'
    )
    return str(frame.format(render(results)))


def _embed(name: str) -> Markup:
    return Markup((files(__package__) / name).read_text(encoding="utf-8"))


def _brief(number: float) -> str:
    """To two significant digits."""
    if math.isinf(number):
        return "∞"
    return f"{number:,.0f}" if number >= 10 else f"{number:.2g}"


@functools.cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    templates.filters |= {"commas": "{:,}".format, "percent": "{:.0%}".format, "brief": _brief}
    templates.globals |= {"embed": _embed, "counted": counted, "version": __version__}
    return templates
