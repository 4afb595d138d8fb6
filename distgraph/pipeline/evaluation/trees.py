"""Trees that a biologist can read: grown on all labelled structures, and told as rules."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import dask
import numpy as np
from dask.delayed import Delayed

from distgraph.graphlets.notation import Graphlet, is_graphlet
from distgraph.graphlets.occurrences import locate_graphlet
from distgraph.io.store import Shard
from distgraph.io.tables import Columns, stack
from distgraph.learn.features import Features
from distgraph.learn.scorecard import Target
from distgraph.learn.telling import Telling, telling_patterns
from distgraph.learn.tree import Tree
from distgraph.pipeline.core.job import Job
from distgraph.pipeline.core.tasks import once
from distgraph.pipeline.evaluation.plan import Plan
from distgraph.pipeline.evaluation.tables import named
from distgraph.pipeline.evaluation.tasks import Learner
from distgraph.pipeline.graphlets.energies import energy_layer
from distgraph.settings.graphs import GraphOptions


@dataclass(frozen=True, eq=False)
class Explanation:
    """The final tree of one target, and its classes' most telling patterns."""

    level: str
    classes: np.ndarray
    tree: Tree
    grid: Columns
    telling: list[Telling]  #: each example is a row of the job
    names: dict[int, str]  #: the patterns of the columns that are used

    @property
    def asked(self) -> list[str]:
        """The pattern of each split."""
        return [self.names[column] for column in self.tree.columns]


def explaining_tasks(features: Delayed, plan: Plan, learner: Learner) -> list[Delayed]:
    """An `Explanation` of each target, from features that were chosen on `plan.whole`."""
    rows = once(plan.whole.train)
    return [dask.delayed(_explain)(features, rows, once(each), learner) for each in plan.shown]


def _explain(features: Features, rows: np.ndarray, target: Target, learner: Learner) -> Explanation:
    rows = target.among(rows)
    grown = learner.grow(features, rows, target.codes[rows])
    telling = telling_patterns(features.matrix[rows], target.codes[rows])
    telling = [each._replace(example=int(rows[each.example])) for each in telling]
    used = [*grown.tree.columns.tolist(), *(each.column for each in telling)]
    names = {column: features.names[column] for column in used}
    return Explanation(target.name, target.classes, grown.tree, grown.grid, telling, names)


def write_trees(job: Job, explanations: Mapping[str, list[Explanation]]) -> None:
    """Write the tables of the trees of each kind of features."""
    keyed = [
        ({"features": kind, "level": each.level}, each)
        for kind, several in explanations.items()
        for each in several
    ]
    if not keyed:
        return
    places = _locate_examples(job, [each for _, each in keyed])
    job.table("trees", stack(key | _nodes(each) for key, each in keyed))
    job.table("rules", stack(key | _rules(job, each) for key, each in keyed))
    job.table("telling_patterns", stack(key | _telling(job, each, places) for key, each in keyed))
    usages = [{"features": kind} | _usage(several) for kind, several in explanations.items()]
    job.table("pattern_usage", stack(usages))
    if grids := [key | each.grid for key, each in keyed if each.grid]:
        job.table("tree_grid", stack(grids))


def _nodes(explanation: Explanation) -> Columns:
    tree = explanation.tree
    questions = np.full((4, len(tree.counts)), None)
    no = 2 * np.arange(len(tree.nodes)) + 1
    questions[:, tree.nodes] = np.array([explanation.asked, tree.minimums, no + 1, no], object)
    structures = tree.counts.sum(axis=1)
    return {
        "node": np.arange(len(tree.counts)),
        "pattern": [pattern or "" for pattern in questions[0]],
        **dict(zip(("at_least", "yes", "no"), questions[1:], strict=True)),
        "structures": structures,
        "label": explanation.classes[tree.chances.argmax(axis=1)],
        "share": tree.counts[np.arange(len(structures)), tree.chances.argmax(axis=1)] / structures,
    }


def _rules(job: Job, explanation: Explanation) -> Columns:
    nodes, tree, asked = _nodes(explanation), explanation.tree, explanation.asked
    leaves = tree.leaves
    leaves = leaves[np.lexsort((-nodes["structures"][leaves], nodes["label"][leaves]))]
    rules = [
        " and ".join(_condition(asked[k], tree.minimums[k], yes) for k, yes in tree.path(leaf))
        for leaf in leaves
    ]
    return named(job, nodes["label"][leaves]) | {
        "structures": nodes["structures"][leaves],
        "share": nodes["share"][leaves],
        "rule": [rule or "always" for rule in rules],
    }


def _condition(pattern: str, minimum: int, answer: bool) -> str:
    if minimum == 1:
        return f"{'has' if answer else 'lacks'} {pattern}"
    return f"has {'at least' if answer else 'fewer than'} {minimum} of {pattern}"


def _usage(explanations: list[Explanation]) -> Columns:
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for explanation in explanations:
        for pattern in explanation.asked:
            uses[pattern][explanation.level] += 1
    patterns = sorted(uses, key=lambda name: (-len(uses[name]), -uses[name].total(), name))
    return {
        "pattern": patterns,
        "targets": [len(uses[name]) for name in patterns],
        "splits": [uses[name].total() for name in patterns],
        "levels": [",".join(f"{k}:{n}" for k, n in uses[name].items()) for name in patterns],
    }


def _telling(job: Job, explanation: Explanation, places: dict[tuple[int, str], str]) -> Columns:
    telling, names = explanation.telling, explanation.names
    return named(job, (explanation.classes[each.code] for each in telling)) | {
        "rank": [each.rank for each in telling],
        "pattern": [names[each.column] for each in telling],
        "in_class": [each.in_class for each in telling],
        "elsewhere": [each.elsewhere for each in telling],
        "mcc": [each.mcc for each in telling],
        "example": [job.ids[each.example] for each in telling],
        "residues": [places.get((each.example, names[each.column]), "") for each in telling],
    }


def _locate_examples(job: Job, explanations: Iterable[Explanation]) -> dict[tuple[int, str], str]:
    """The residues of each telling graphlet in its example, by row and graphlet."""
    wanted = defaultdict(set)
    for explanation in explanations:
        for each in explanation.telling:
            if is_graphlet(pattern := explanation.names[each.column]):
                wanted[each.example].add(pattern)
    options = job.settings.only(GraphOptions)
    tasks = [
        dask.delayed(_locate)(once(shard), once([wanted[row] for row in shard.rows]), once(options))
        for shard in job.select(np.array(list(wanted), int))
    ]
    (found,) = job.compute("Locating telling graphlets", tasks)
    return {key: residues for places in found for key, residues in places.items()}


def _locate(
    shard: Shard, wanted: list[set[str]], options: GraphOptions
) -> dict[tuple[int, str], str]:
    places = {}
    examples = shard.rows.tolist(), shard.traces(), shard.load(energy_layer(options)), wanted
    for row, trace, interactions, graphlets in zip(*examples, strict=True):
        assert interactions is not None, "a structure with a graphlet has energies"
        for graphlet in graphlets:
            for nodes in locate_graphlet(Graphlet.parse(graphlet), interactions, options.nodes, 1):
                places[row, graphlet] = trace.describe(np.concatenate(nodes))
    return places
