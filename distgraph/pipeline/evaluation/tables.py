"""The tables of an evaluation."""

from collections.abc import Iterable, Mapping

import numpy as np

from distgraph.io.tables import Columns, stack
from distgraph.learn.metrics import defined_mean
from distgraph.learn.scorecard import Outcome, Scorecard, Target
from distgraph.pipeline.core.job import Job
from distgraph.pipeline.evaluation.plan import Plan
from distgraph.settings.evaluation import Method
from distgraph.wording import at_level

Outcomes = Mapping[Method, Mapping[str, list[Outcome]]]

_KEY = ("features", "classifier", "level")
_SCORES = ("accuracy", "sensitivity", "specificity", "mauc", "training_mauc", "accuracy_sd")
_PATTERNS = {"ant": "ant-motifs", "sequential": "sequential motifs", "subgraph": "subgraphs"}
_CLASSIFIERS = {
    "tree": "A decision tree",
    "svm": "An SVM",
    "bayes": "Naive Bayes",
    "neural": "A neural network",
}


def write_scores(job: Job, plan: Plan, outcomes: Outcomes) -> None:
    summary, cards = [], []
    for method, by_target in outcomes.items():
        scores = {}
        for target in plan.targets:
            key = dict(zip(_KEY, (*method, target.name), strict=True))
            card = Scorecard(target, by_target[target.name]) if target.name in by_target else None
            summary.append(key | _summarise(target, card))
            if card:
                cards.append((key, card))
                scores[target.name] = card.accuracy
        if scores:
            job.finding(_describe(method, scores))
    for remark in plan.remarks():
        job.finding(remark)
    job.table("evaluation", stack(summary))
    if not cards:
        return
    ids = np.array(job.ids, object)
    job.table("evaluation_classes", stack(key | _classes(job, card) for key, card in cards))
    job.table(
        "evaluation_predictions",
        stack(key | _predictions(job, ids, plan, card) for key, card in cards),
    )
    job.table("confusion", stack(key | card.confusion() for key, card in cards))
    job.table("calibration", stack(key | card.calibration() for key, card in cards))


def _describe(method: Method, accuracies: dict[str, float]) -> str:
    (level, first), *finer = accuracies.items()
    others = "".join(f", {accuracy:.1%} by {name}" for name, accuracy in finer)
    return (
        f"{_in_words(method)} is right for {first:.1%} of held-out structures"
        f"{f' by {level}' if finer else at_level(level)}{others}."
    )


def _in_words(method: Method) -> str:
    if method.classifier == "match":
        return "The structure classifier"
    patterns = _PATTERNS.get(method.features, method.features.replace("-", " "))
    return f"{_CLASSIFIERS[method.classifier]} on {patterns}"


def _summarise(target: Target, card: Scorecard | None) -> Columns:
    scores = dict.fromkeys(_SCORES, np.nan)
    if card:
        scores |= {
            "accuracy": card.accuracy,
            "sensitivity": defined_mean(card.by_class["sensitivity"]),
            "specificity": defined_mean(card.by_class["specificity"]),
            "mauc": card.mauc,
            "training_mauc": card.training_mauc,
            "accuracy_sd": card.accuracy_sd,
        }
    return {
        "classes": len(target.classes),
        **scores,
        "structures": int(card.by_class["structures"].sum()) if card else 0,
        "classes_left_out": target.too_small + target.undivided,
        "splits": len(card.outcomes) if card else 0,
    }


def named(job: Job, labels: Iterable[str]) -> Columns:
    """The columns `label` and `name`."""
    labels = list(map(str, labels))
    return {"label": labels, "name": [job.require_labels().names.get(each, "") for each in labels]}


def _classes(job: Job, card: Scorecard) -> Columns:
    return named(job, card.target.classes) | card.by_class


def _predictions(job: Job, ids: np.ndarray, plan: Plan, card: Scorecard) -> Columns:
    labels = job.require_labels().targets[card.target.name].astype(object)
    kept = np.flatnonzero(labels[card.rows] != "")
    repeats, parts = np.array(list(plan.splits), object).T
    kept = kept[np.lexsort((card.rows[kept], repeats.astype(int)[card.split[kept]]))]
    # Rows share their strings, which matters at millions of them.
    guessed, guesses = np.unique(card.guesses[kept], return_inverse=True)
    return {
        "id": ids[card.rows[kept]],
        "repeat": repeats[card.split[kept]],
        "part": parts[card.split[kept]],
        "label": labels[card.rows[kept]],
        "predicted": guessed.astype(object)[guesses],
        "confidence": card.confidence[kept],
        "scored": card.scored[kept],
    }
