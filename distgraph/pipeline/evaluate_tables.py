"""The tables of an evaluation."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from distgraph.learn.metrics import defined_mean
from distgraph.learn.scorecard import Outcome, Scorecard, Target
from distgraph.pipeline.evaluate_plan import Plan
from distgraph.pipeline.job import Job
from distgraph.settings.evaluation import Method

Outcomes = Mapping[Method, Mapping[str, list[Outcome]]]
Columns = dict[str, Any]

_KEY = ("features", "classifier", "level")
_SCORES = ("accuracy", "sensitivity", "specificity", "mauc", "training_mauc", "accuracy_sd")
_PATTERNS = {"ant": "ant-motifs", "sequential": "sequential motifs", "subgraph": "subgraphs"}
_CLASSIFIERS = {
    "tree": "a decision tree",
    "svm": "an SVM",
    "bayes": "naive Bayes",
    "neural": "a neural network",
}


def stack(pieces: Iterable[Columns]) -> Columns:
    """Join tables of the same columns, in which a single value stands for a column of it."""
    columns: dict[str, list[Any]] = {}
    for piece in pieces:
        lists = {name: v.tolist() if isinstance(v, np.ndarray) else v for name, v in piece.items()}
        rows = max((len(v) for v in lists.values() if isinstance(v, list | tuple)), default=1)
        for name, values in lists.items():
            whole = values if isinstance(values, list | tuple) else [values] * rows
            columns.setdefault(name, []).extend(whole)
    return columns


def write_scores(job: Job, plan: Plan, outcomes: Outcomes) -> None:
    summary, cards = [], []
    for method, by_target in outcomes.items():
        scores = []
        for target in plan.targets:
            key = dict(zip(_KEY, (*method, target.name), strict=True))
            card = Scorecard(target, by_target[target.name]) if target.name in by_target else None
            summary.append(key | _summarise(target, card))
            if card:
                cards.append((key, card))
                mauc = "" if np.isnan(card.mauc) else f" (mAUC {card.mauc:.3f})"
                scores.append(f"{card.accuracy:.1%}{target.at_level}{mauc}")
        if scores:
            job.finding(
                f"Of held-out structures, {_in_words(method)} rightly labels {', '.join(scores)}."
            )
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


def _in_words(method: Method) -> str:
    if method.classifier == "match":
        return "the structure classifier"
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
