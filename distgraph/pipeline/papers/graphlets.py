"""The experiments of Henneges, Röttig, Kohlbacher and Zell (2010), with its tables and figures."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import dask
import numpy as np
from markupsafe import Markup

from distgraph.graphlets.annotated import AnnotatedGraph
from distgraph.io.store import Shard
from distgraph.io.tables import Columns, stack
from distgraph.learn.scorecard import Outcome, Scorecard, Target
from distgraph.pipeline.core.job import Inputs, Job, PathLike, Results
from distgraph.pipeline.core.tasks import once
from distgraph.pipeline.evaluation.plan import Plan, plan_evaluation, split_rows
from distgraph.pipeline.evaluation.tables import write_scores
from distgraph.pipeline.evaluation.tasks import Learner, learning_tasks
from distgraph.pipeline.evaluation.trees import Explanation, explaining_tasks, write_trees
from distgraph.pipeline.graphlets.energies import energy_layer
from distgraph.pipeline.graphlets.features import graphlet_features
from distgraph.pipeline.graphlets.mine import add_graphlets
from distgraph.pipeline.showcase import add_showcase
from distgraph.pipeline.strings.train import add_string_predictors
from distgraph.report.drawings import draw_pattern, graph_svg
from distgraph.report.figures import figures, write_figures
from distgraph.report.page import write_report
from distgraph.report.rows import group_rows, read_rows
from distgraph.report.svg import Drawing, label
from distgraph.settings.evaluation import Method
from distgraph.settings.graphlet_paper import GraphletPaperSettings
from distgraph.settings.graphs import GraphOptions

NEURAL_HOLDOUT = 0.4
#: The paper's trees have only the significant graphlets; `graphlets` are all the frequent ones.
SIGNIFICANT = "significant-graphlets"
FEATURE_SETS = (SIGNIFICANT, "graphlets")

_FIGURE_3_GRAPHLETS = 12
_PANEL_WIDTH, _PANEL_HEIGHT, _CAPTION_HEIGHT, _PANELS_ACROSS = 170, 130, 24, 4


def graphlet_paper(inputs: Inputs, *, out: PathLike | None = None, **options: Any) -> Results:
    """Rerun the graphlet paper: `results.table1`, `results.table2`, `figures/` and a report.

    The paper's own settings are in the job file `jobs/graphlet-paper.toml`.
    """
    with Job.open("graphlet-paper", inputs, out, GraphletPaperSettings.of(options)) as job:
        plan = plan_evaluation(job).required()
        add_graphlets(job)
        sizes = job.results.tables["graphlet_sizes"]
        counts = {name: sizes[name] for name in ("kind", "size", "found", "significant")}
        job.table("table1", counts | {"ratio": np.divide(sizes["significant"], sizes["found"])})
        with job.stage("Selecting trees"):
            _add_table2(job, plan)
        add_string_predictors(job)
        add_showcase(job)
        with job.writing("figures") as folder:
            write_figures(dict(_figures(job)), folder)
        with job.writing("report.html") as path:
            write_report(job.results, path)
    return job.results


def _add_table2(job: Job, plan: Plan) -> None:
    splits, targets = list(plan.splits.values()), plan.scorable
    (holdout,) = split_rows(job, plan.whole.train, holdout=NEURAL_HOLDOUT).values()
    trees = Learner("tree", job.settings.seed, job.settings.max_splits, regularise=True)
    outcomes, explanations, rows = {}, {}, []
    for kind in FEATURE_SETS:
        *features, whole, neural = graphlet_features(
            job, [*splits, plan.whole, holdout], significant=kind == SIGNIFICANT
        )
        scored, explanations[kind], networks = job.compute(
            "Selecting trees",
            learning_tasks(features, splits, targets, trees),
            explaining_tasks(whole, plan, trees),
            learning_tasks([neural], [holdout], targets, trees._replace(classifier="neural")),
        )
        outcomes[Method(kind, "tree")] = scored
        for target, explanation in zip(targets, explanations[kind], strict=True):
            row = _table2_row(target, explanation, scored[target.name], networks[target.name])
            rows.append({"features": kind} | row)
    job.table("table2", stack(rows))
    write_scores(job, plan, outcomes)
    write_trees(job, explanations)


def _table2_row(
    target: Target, final: Explanation, trees: list[Outcome], networks: list[Outcome]
) -> Columns:
    chosen = np.argmax(final.grid["chosen"])
    shown = "graphlet_size", "min_split_size", "splits", "lambda", "training_mauc"
    return {
        "level": target.name,
        "classes": len(target.classes),
        **{name: final.grid[name][chosen] for name in shown},
        "mauc": Scorecard(target, trees).mauc,
        "neural_mauc": Scorecard(target, networks).mauc,
    }


def _figures(job: Job) -> Iterator[tuple[str, Markup]]:
    yield from figures(job.results).items()
    if graph := _example_graph(job):
        yield "figure2", graph_svg(graph.graph, graph.names)
    tables = job.results.tables
    scores = read_rows(tables.get("string_scores"))
    mccs = {row["graphlet"]: row["mcc"] for row in scores if row["predictor"] == "weighted"}
    usage = [row for row in read_rows(tables["pattern_usage"]) if row["features"] == SIGNIFICANT]
    shared = {}
    for row in usage[:_FIGURE_3_GRAPHLETS]:
        mcc = f", MCC {mccs[row['pattern']]:.2f}" if row["pattern"] in mccs else ""
        shared[row["pattern"]] = f"targets: {row['targets']}{mcc}"
    yield "figure3", _gallery(shared, "The graphlets that serve the most targets")
    for (kind, level), nodes in group_rows(read_rows(tables["trees"]), "features", "level").items():
        if kind == SIGNIFICANT:
            uses = Counter(node["pattern"] for node in nodes if node["pattern"])
            captions = {pattern: f"splits: {count}" for pattern, count in uses.most_common()}
            yield f"figure4-{level}", _gallery(captions, f"The graphlets that tell {level}")


def _example_graph(job: Job) -> AnnotatedGraph | None:
    if job.settings.example not in job.ids:
        job.finding("There is no figure 2, as --example names none of the structures.")
        return None
    (shard,) = job.select(np.array([job.ids.index(job.settings.example)]))
    task = dask.delayed(_annotate)(once(shard), once(job.settings.only(GraphOptions)))
    return job.compute("Drawing the example", task)[0]


def _annotate(shard: Shard, options: GraphOptions) -> AnnotatedGraph | None:
    (interactions,) = shard.load(energy_layer(options))
    return (
        AnnotatedGraph.of(shard.traces()[0], interactions, options.nodes) if interactions else None
    )


def _gallery(captions: dict[str, str], title: str) -> Markup:
    parts, step = [], _PANEL_HEIGHT + _CAPTION_HEIGHT
    for number, (pattern, caption) in enumerate(captions.items()):
        row, column = divmod(number, _PANELS_ACROSS)
        x, y = column * _PANEL_WIDTH, row * step
        parts.append(draw_pattern(pattern).fitted(x, y, _PANEL_WIDTH, _PANEL_HEIGHT))
        parts.append(label(x + _PANEL_WIDTH / 2, y + _PANEL_HEIGHT + _CAPTION_HEIGHT / 2, caption))
    rows = max(1, -(-len(captions) // _PANELS_ACROSS))
    return Drawing(_PANELS_ACROSS * _PANEL_WIDTH, rows * step, parts).svg(title)
