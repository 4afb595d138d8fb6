"""The report's example structures: a few that, between them, hold its featured patterns."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from itertools import chain

import dask
import numpy as np

from distgraph.energy.interactions import Interactions
from distgraph.graphlets.annotated import AnnotatedGraph
from distgraph.graphlets.graph import topological_graph
from distgraph.graphlets.notation import Graphlet, is_graphlet
from distgraph.graphlets.occurrences import match_graphlet
from distgraph.io.store import Shard
from distgraph.motifs.matching import Matcher
from distgraph.motifs.notation import parse_motif
from distgraph.pipeline.core.job import Job
from distgraph.pipeline.core.tasks import once
from distgraph.pipeline.graphlets.energies import energy_layer
from distgraph.report.examples import Example, Place
from distgraph.report.featured import Featured, Profile
from distgraph.settings.graphs import GraphOptions
from distgraph.structure.protein import AMINO_ACIDS, Trace

_FEWEST_EXAMPLES, _MOST_EXAMPLES = 8, 24
_CANDIDATES, _CANDIDATES_OF_A_CLASS = 24, 1
_PLACES = 6  # Of one pattern in one structure.
#: Residues. Small structures make clear pictures; beyond the last, a page would be slow.
_LENGTH_LIMITS = (400, 1500, 5000)
_MOST_NODES = 80

#: A row's label, and the patterns to look for in it.
Request = tuple[str, list[str]]


def add_showcase(job: Job) -> None:
    """Put `examples` and the labels' `names` in the results' details. Call it after the tables."""
    layer = energy_layer(job.settings)
    job.ensure(layer)
    requests = _choose_candidates(job, Featured.of(job.results.tables))
    options = job.settings.only(GraphOptions), job.settings.contact_distance
    shared = once((requests, *options))
    tasks = [
        dask.delayed(_describe_shard)(once(shard), shared)
        for shard in job.select(np.array(list(requests), int))
    ]
    (found,) = job.compute("Choosing examples", tasks)
    job.results.details["examples"] = _cover(sorted(chain(*found), key=lambda each: each.id))
    job.results.details["names"] = job.labels.names if job.labels else {}


def _choose_candidates(job: Job, featured: Featured) -> dict[int, Request]:
    """Some of all structures, and some of each featured class."""
    everyone = np.arange(len(job.ids))
    targets = job.labels.targets.values() if job.labels else []
    profiles = [*featured.motifs, *chain(*featured.telling.values())]
    members = {
        label: np.any([target == label for target in targets], axis=0) if label else everyone >= 0
        for label in {profile.label for profile in profiles}
    }
    rows = set(_spread(job, everyone, _CANDIDATES))
    holders = (bisect_left(job.ids, row["example"]) for each in profiles for row in each.rows)
    rows.update(row for row in holders if job.lengths[row] <= _LENGTH_LIMITS[-1])
    for belongs in members.values():
        rows.update(_spread(job, everyone[belongs], _CANDIDATES_OF_A_CLASS))

    graphlets = [row["graphlet"] for row in featured.graphlets]
    labels = job.labels.deepest if job.labels else np.full(len(job.ids), "")
    requests = {}
    for row in sorted(rows):
        own = _patterns(profile for profile in profiles if members[profile.label][row])
        requests[row] = str(labels[row]), list(dict.fromkeys(graphlets + own))
    return requests


def _patterns(profiles: Iterable[Profile]) -> list[str]:
    return [row.get("motif") or row["pattern"] for profile in profiles for row in profile.rows]


def _spread(job: Job, rows: np.ndarray, count: int) -> list[int]:
    """Evenly spaced ones of `rows`, as short as their number allows."""
    for limit in _LENGTH_LIMITS:
        short = rows[job.lengths[rows] <= limit]
        if 4 * len(short) >= len(rows):
            break
    return short[np.linspace(0, len(short) - 1, min(count, len(short))).astype(int)].tolist()


def _describe_shard(
    shard: Shard, shared: tuple[Mapping[int, Request], GraphOptions, float]
) -> list[Example]:
    requests, options, contact_distance = shared
    examples = []
    loaded = shard.rows.tolist(), shard.ids, shard.traces(), shard.load(energy_layer(options))
    for row, name, trace, found in zip(*loaded, strict=True):
        label, patterns = requests[row]
        graph, places = None, {}
        if found:
            graph = AnnotatedGraph.of(trace, found, options.nodes)
            places = _place_graphlets(filter(is_graphlet, patterns), trace, found, graph)
        motifs = [pattern for pattern in patterns if not is_graphlet(pattern)]
        places |= _place_motifs(motifs, trace, graph.members if graph else [], contact_distance)
        drawn = graph if graph and len(graph.names) <= _MOST_NODES else None
        states = "" if found is None else found.string
        examples.append(Example(name, label, trace.ca, states, drawn, places))
    return examples


def _place_graphlets(
    texts: Iterable[str], trace: Trace, found: Interactions, shown: AnnotatedGraph
) -> dict[str, list[Place]]:
    places: dict[str, list[Place]] = {}
    topological = topological_graph(found)
    for text in texts:
        graphlet = Graphlet.parse(text)
        graph = topological if graphlet.topological else shown.graph
        for match in match_graphlet(graphlet, graph, _PLACES):
            elements = graph.elements(match)
            residues, nodes = found.residues(elements), shown.graph.node_of[elements]
            place = Place(trace.describe(residues), residues.tolist(), nodes.tolist())
            places.setdefault(text, []).append(place)
    return places


def _place_motifs(
    texts: list[str], trace: Trace, members: list[np.ndarray], contact_distance: float
) -> dict[str, list[Place]]:
    places: dict[str, list[Place]] = {}
    for each in Matcher(list(map(parse_motif, texts)), contact_distance).occurrences(trace):
        if len(own := places.setdefault(texts[each.motif], [])) < _PLACES:
            residues = sorted({*each.body, *each.leg_residues})
            names = [
                f"{AMINO_ACIDS[trace.types[at]]}{trace.numbers[at]}{trace.insertions[at]}"
                for at in residues
            ]
            nodes = [
                node for node, held in enumerate(members) if not set(held).isdisjoint(residues)
            ]
            own.append(Place(trace.describe(np.array(residues)), residues, nodes, names, each.legs))
    return places


def _cover(candidates: list[Example]) -> list[Example]:
    """Each next example adds the most patterns or, failing that, a new label."""
    chosen: list[Example] = []
    covered: set[str] = set()
    while candidates and len(chosen) < _MOST_EXAMPLES:
        labels = {each.label for each in chosen}
        best = max(
            candidates,
            key=lambda each: (
                len(each.occurrences.keys() - covered),
                each.label not in labels,
                len(each.occurrences),
            ),
        )
        if best.occurrences.keys() <= covered and len(chosen) >= _FEWEST_EXAMPLES:
            break
        candidates.remove(best)
        chosen.append(best)
        covered |= best.occurrences.keys()
    return chosen
