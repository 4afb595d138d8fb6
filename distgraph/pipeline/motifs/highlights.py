"""A few motifs at different sites. The head of the full table is many variants of one site."""

import dask
import numpy as np

from distgraph.io.tables import Columns, take
from distgraph.motifs.matching import Matcher
from distgraph.motifs.notation import parse_motif
from distgraph.motifs.populations import Populations
from distgraph.pipeline.core.job import Job
from distgraph.pipeline.core.tasks import once
from distgraph.pipeline.motifs.blocks import load_traces
from distgraph.structure.protein import Trace

#: The motifs that are considered, over all classes together.
_CONSIDERED = 6000
_SHOWN, _SHOWN_OF_A_CLASS = 12, 5
#: The members of a class among which its example is chosen.
_MEMBERS = 8

#: A class's best motifs as places in the table and as text, and some of its rows.
Request = tuple[np.ndarray, np.ndarray, np.ndarray]


def highlights(job: Job, table: Columns, populations: Populations, distance: float) -> Columns:
    """Some rows of a table that has the best first, each with its residues in an example."""
    if populations.labels is None:
        rankings = [np.argsort(-table["support"] * table["size"], kind="stable")]
    else:
        labels = table["label"].astype(str)
        rankings = [np.flatnonzero(labels == label) for label in populations.labels]
    requests = []
    for root, places in sorted(enumerate(rankings), key=lambda each: each[1][:1].tolist()):
        best = places[: max(_SHOWN, _CONSIDERED // len(rankings))]
        members = np.flatnonzero(populations.roots == root)
        requests.append((best, table["motif"][best], members[:: -(-len(members) // _MEMBERS)]))
    rows = np.unique(np.concatenate([members for _, _, members in requests]))
    most = _SHOWN if populations.labels is None else _SHOWN_OF_A_CLASS
    task = dask.delayed(_choose)(once(requests), once(rows), load_traces(job, rows), distance, most)
    (chosen,) = job.compute("Placing motifs", task)
    places, examples, residues = np.array(chosen, object).reshape(-1, 3).T
    ids = np.array([job.ids[row] for row in examples], object)
    return take(table, places.astype(int)) | {"example": ids, "residues": residues}


def _choose(
    requests: list[Request], rows: np.ndarray, traces: list[Trace], distance: float, most: int
) -> list[tuple[int, int, str]]:
    trace_of = dict(zip(rows.tolist(), traces, strict=True))
    chosen = []
    for places, texts, members in requests:
        matcher = Matcher([parse_motif(text) for text in texts], distance)
        merits = [(1 / (1 + np.unique(matcher.hits(trace_of[r])[:, 0]))).sum() for r in members]
        example = int(members[np.argmax(merits)])
        sites = _apart(matcher, trace_of[example], most)
        chosen += [(places[motif], example, residues) for motif, residues in sites.items()]
    return chosen


def _apart(matcher: Matcher, trace: Trace, most: int) -> dict[int, str]:
    """The first motifs whose bodies neither overlap nor adjoin, with their residues."""
    sites: dict[int, str] = {}
    taken: set[int] = set()
    for found in matcher.occurrences(trace):
        if found.motif not in sites and taken.isdisjoint(found.body):
            sites[found.motif] = trace.describe(np.array([*found.body, *found.leg_residues]))
            if len(sites) == most:
                break
        if found.motif in sites:
            taken.update(range(found.body.start - 1, found.body.stop + 1))
    return sites
