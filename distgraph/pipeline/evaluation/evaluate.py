"""Cross-validation of features and classifiers."""

from typing import Any

from dask.delayed import Delayed

from distgraph.pipeline.core.job import Inputs, Job, PathLike, Results
from distgraph.pipeline.evaluation.features import provide_features
from distgraph.pipeline.evaluation.plan import Plan, plan_evaluation
from distgraph.pipeline.evaluation.tables import write_scores
from distgraph.pipeline.evaluation.tasks import Learner, learning_tasks, scoring_tasks
from distgraph.pipeline.evaluation.trees import explaining_tasks, write_trees
from distgraph.settings.evaluation import EvaluateSettings, Method


def evaluate(inputs: Inputs, *, out: PathLike | None = None, **options: Any) -> Results:
    """Score `features` and a `classifier` on held-out structures, at each level of `labels`.

    Relatives stay in one part, and patterns are chosen from the training parts alone. The scores
    are in `results.evaluation`, and each answer in `results.evaluation_predictions`. Trees also
    give `results.trees`, `results.rules`, `results.pattern_usage` and `results.telling_patterns`.
    """
    settings = EvaluateSettings.of(options)
    with Job.open("evaluate", inputs, out, settings) as job:
        plan = plan_evaluation(job, settings.repeat_count, settings.holdout).required()
        add_evaluation(job, plan, settings.methods, settings.regularise)
    return job.results


def add_evaluation(job: Job, plan: Plan, methods: list[Method], regularise: bool = False) -> None:
    """The stage that cross-validates some methods, and explains their trees."""
    splits, targets = list(plan.splits.values()), plan.scorable
    outcomes: dict[Method, Any] = {method: {} for method in methods}
    explanations = {}
    # One kind after another, so that only one kind's matrices are held at a time.
    for kind in dict.fromkeys(method.features for method in methods if targets):
        tasks, explaining = {}, []
        if kind == "shape":
            tasks[Method(kind, "match")] = _matching_tasks(job, plan)
        else:
            shown = [plan.whole] if Method(kind, "tree") in methods else []
            features = provide_features(job, splits + shown, kind)
            for method in (method for method in methods if method.features == kind):
                settings = job.settings
                learner = Learner(method.classifier, settings.seed, settings.max_splits, regularise)
                tasks[method] = learning_tasks(features[: len(splits)], splits, targets, learner)
                if method.classifier == "tree":
                    explaining = explaining_tasks(features[-1], plan, learner)
        scored, explanations[kind] = job.compute(f"Cross-validating {kind}", tasks, explaining)
        outcomes |= scored
    write_scores(job, plan, outcomes)
    write_trees(job, explanations)


def _matching_tasks(job: Job, plan: Plan) -> dict[str, list[Delayed]]:
    from distgraph.pipeline.classifier.held_out import match_predictions

    splits, levels = list(plan.splits.values()), job.require_labels().levels
    targets = [target for target in plan.scorable if target.name in levels]
    return scoring_tasks(match_predictions(job, splits), splits, targets)
