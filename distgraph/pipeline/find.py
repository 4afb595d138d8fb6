"""Every occurrence of given motifs and graphlets."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import dask
import numpy as np

from distgraph.errors import DistgraphError, UsageError
from distgraph.graphlets.notation import Graphlet, is_graphlet
from distgraph.graphlets.occurrences import MOST_OCCURRENCES, locate_graphlet
from distgraph.io.store import Shard
from distgraph.io.text import read_text
from distgraph.motifs.matching import Matcher
from distgraph.motifs.notation import Motif, parse_motif
from distgraph.pipeline.core.job import Inputs, Job, PathLike, Results
from distgraph.pipeline.core.tasks import once, summed
from distgraph.pipeline.graphlets.energies import energy_layer
from distgraph.settings.graphs import GraphOptions
from distgraph.settings.motifs import FindSettings
from distgraph.wording import counted

_HEADERS = ("motif", "graphlet", "pattern")


class Found(NamedTuple):
    """A row of `occurrences.tsv`."""

    id: str
    motif: str
    residues: str
    body: str = ""
    legs: str = ""
    nodes: str = ""


def find(
    motif: str | PathLike | Iterable[str],
    inputs: Inputs,
    *,
    out: PathLike | None = None,
    **options: Any,
) -> Results:
    """List in `results.occurrences` every place where a motif or graphlet occurs.

    `motif` is a text such as `G[KT]-K-S`, several of them, or a file: one to a line, or a table
    such as `motifs.tsv`.
    """
    settings = FindSettings.of(options)
    patterns = _read_patterns(motif)
    motifs = [each for each in patterns.values() if isinstance(each, Motif)]
    graphlets = [each for each in patterns.values() if isinstance(each, Graphlet)]
    with Job.open("find", inputs, out, settings) as job:
        found = _find_motifs(job, motifs) if motifs else []
        found += _find_graphlets(job, graphlets) if graphlets else []
        found.sort(key=lambda each: each.id)
        columns = {name: [getattr(each, name) for each in found] for name in Found._fields}
        job.table("occurrences", columns)
        job.finding(
            f"Found {counted(len(found), 'occurrence')}, in {len(set(columns['id'])):,} of "
            f"{counted(len(job.ids), 'structure')}."
        )
        if len(patterns) > 1 and (absent := len(patterns.keys() - columns["motif"])):
            job.finding(f"Of the {len(patterns):,} patterns, {absent:,} occur nowhere.")
    return job.results


def _read_patterns(given: str | PathLike | Iterable[str]) -> dict[str, Motif | Graphlet]:
    """The distinct patterns, by their text."""
    if isinstance(given, os.PathLike) or (isinstance(given, str) and _names_a_file(given)):
        patterns = list(_read_file(Path(given).expanduser()))
    else:
        patterns = [_parse(text) for text in ([given] if isinstance(given, str) else given)]
    if not patterns:
        raise UsageError(f"there is no motif in {given}")
    return {str(pattern): pattern for pattern in patterns}


def _names_a_file(text: str) -> bool:
    # No motif or graphlet has a dot or a slash.
    return "." in text or "/" in text or os.path.isfile(text)  # noqa: PTH113 (takes any length)


def _parse(text: str) -> Motif | Graphlet:
    return Graphlet.parse(text) if is_graphlet(text) else parse_motif(text)


def _read_file(path: Path) -> Iterator[Motif | Graphlet]:
    column = 0
    for number, line in enumerate(read_text(path).splitlines(), 1):
        cells = line.split("\t")
        if not line.strip() or line.startswith("#"):
            continue
        if headers := [place for place, cell in enumerate(cells) if cell.strip() in _HEADERS]:
            column = headers[0]
            continue
        try:
            yield _parse(cells[column] if column < len(cells) else "")
        except UsageError as error:
            raise UsageError(f"{path}, line {number}: {error}") from None


def _find_motifs(job: Job, motifs: list[Motif]) -> list[Found]:
    matcher = once(Matcher(motifs, job.settings.contact_distance))
    shards, most = [once(shard) for shard in job.shards], job.settings.max_occurrences
    # Counting is cheap beside listing, so a flood is refused before it takes any memory.
    (count,) = job.compute("Counting occurrences", summed(_count, shards, [matcher, most]))
    _refuse_flood(count, most)
    names = once([str(motif) for motif in motifs])
    tasks = [dask.delayed(_list_motifs)(shard, matcher, names) for shard in shards]
    return list(chain.from_iterable(job.compute("Finding motifs", tasks)[0]))


def _refuse_flood(count: int, most: int) -> None:
    if count > most:
        raise DistgraphError(
            f"there are more than {most:,} occurrences; search for fewer or larger patterns, or in "
            "fewer structures, or raise --max-occurrences"
        )


def _count(shard: Shard, shared: tuple[Matcher, int]) -> int:
    matcher, most = shared
    count = 0
    for trace in shard.traces():
        if (count := count + len(matcher.hits(trace))) > most:
            break
    return count


def _list_motifs(shard: Shard, matcher: Matcher, names: list[str]) -> list[Found]:
    found = []
    for name, trace in zip(shard.ids, shard.traces(), strict=True):
        for each in matcher.occurrences(trace):
            parts = [*each.body, *each.leg_residues], each.body, each.leg_residues
            residues = (trace.describe(np.array(part, int)) for part in parts)
            found.append(Found(name, names[each.motif], *residues))
    return found


def _find_graphlets(job: Job, graphlets: list[Graphlet]) -> list[Found]:
    job.ensure(energy_layer(job.settings))
    most = job.settings.max_occurrences
    shared = once((graphlets, job.settings.only(GraphOptions), most))
    tasks = [dask.delayed(_list_graphlets)(once(shard), shared) for shard in job.shards]
    found, cut_short = zip(*job.compute("Finding graphlets", tasks)[0], strict=True)
    _refuse_flood(sum(map(len, found)), most)
    if sum(cut_short):
        job.finding(
            f"Only the first {MOST_OCCURRENCES:,} occurrences of a graphlet in one structure are "
            f"listed. Lists cut short: {sum(cut_short):,}."
        )
    return list(chain.from_iterable(found))


def _list_graphlets(
    shard: Shard, shared: tuple[list[Graphlet], GraphOptions, int]
) -> tuple[list[Found], int]:
    graphlets, options, most = shared
    found, cut_short = [], 0
    loaded = shard.ids, shard.traces(), shard.load(energy_layer(options))
    for name, trace, interactions in zip(*loaded, strict=True):
        if interactions is None:
            continue
        for graphlet in graphlets:
            matches = locate_graphlet(graphlet, interactions, options.nodes, MOST_OCCURRENCES + 1)
            cut_short += len(matches) > MOST_OCCURRENCES
            for nodes in matches[:MOST_OCCURRENCES]:
                whole, each = trace.describe(np.concatenate(nodes)), map(trace.describe, nodes)
                found.append(Found(name, str(graphlet), whole, nodes=" ".join(each)))
            _refuse_flood(len(found), most)
    return found, cut_short
