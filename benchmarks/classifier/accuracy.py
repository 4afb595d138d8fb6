"""Tasks A to E, through `train` and `classify` with their defaults.

The peers' figures are recorded ones: BLAST 2.12, Reseek 2.8 and Foldseek d5b1d3d, each giving the
label of its best hit. The queries marked `aside`, seven whole folds, took no part in any tuning.
"""

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import distgraph
from benchmarks.classifier.data import at_level, classify, domains, held_out, train, whole_model
from tests.shared_data import data_file

SURE = 0.9
_HITS_FOR_AUC = 150
_WIDE = 300


def report():
    yield "Task", "Score", "distgraph", "`aside` only", "Foldseek", "Reseek", "BLAST", "Target"
    a = pd.concat(table for _, table in held_out("by_family"))
    yield (
        "A",
        "superfamily accuracy",
        *_means(a, _right(a, "superfamily")),
        0.933,
        0.919,
        0.432,
        0.967,
    )
    yield from _known_families()
    c = yield from _one_example()
    yield from _unknown_folds(a)
    yield "E", "mean AUC of 55 tasks", *_mean_auc(), 0.979, 0.961, 0.787, 0.99
    for task, table in (("A", a), ("C", c)):
        for level in ("fold", "superfamily"):
            sure = table[table[f"confidence_{level}"] >= SURE]
            name = f"right, of the {len(sure):,} with {level} confidence ≥ {SURE}"
            yield task, name, *_means(sure, _right(sure, level)), "", "", "", 0.9


def report_pruning():
    """What the search loses by aligning few references. A large `top` makes it align that many."""
    yield "Task", "Default search", f"{_WIDE} alignments a query"
    mini, folds = domains("scop40mini"), domains("scope-folds")
    known = [(model, mini.loc[table.index]) for model, table in held_out("by_family")]
    tasks = {
        "A": ("superfamily", known),
        "C": ("fold", [(train(folds), mini[~mini.index.isin(folds.index)])]),
    }
    for task, (level, parts) in tasks.items():
        tables = (pd.concat(classify(*part, top=top) for part in parts) for top in (1, _WIDE))
        yield task, *(float(_right(table, level).mean()) for table in tables)


def _right(table, level, column="best_label"):
    return at_level(table[column], level) == table[level]


def _means(table, values):
    return float(values.mean()), float(values[table.aside == 1].mean())


def _known_families():
    tables = [table for _, table in held_out("random")]
    b = pd.concat(tables)
    yield (
        "B",
        "superfamily accuracy",
        *_means(b, _right(b, "superfamily")),
        0.984,
        0.976,
        0.794,
        0.988,
    )
    b = pd.concat(table[table.family.isin(b.family.drop(table.index))] for table in tables)
    name = f"family accuracy, {len(b):,} with a known family"
    yield "B", name, *_means(b, _right(b, "family")), 0.896, 0.893, 0.775, 0.91


def _one_example():
    mini, folds = domains("scop40mini"), domains("scope-folds")
    c = classify(train(folds), mini[~mini.index.isin(folds.index)])
    right = _right(c, "fold")
    yield "C", "fold accuracy", *_means(c, right), 0.5, "", "", 0.56
    by_fold = c.assign(right=right).groupby("fold")[["right", "aside"]].mean()
    yield "C", "mean over folds", *_means(by_fold, by_fold.right), 0.584, "", "", 0.64
    new = c[~c.superfamily.isin(folds.superfamily)]
    name = f"fold accuracy, {len(new)} of new superfamilies"
    yield "C", name, *_means(new, _right(new, "fold")), 0.42, "", "", 0.48
    return c


def _unknown_folds(a):
    mini, folds = domains("scop40mini"), domains("scope-folds")
    unknown = classify(whole_model(), folds[~folds.fold.isin(mini.fold)])
    bar = np.quantile(unknown.confidence_superfamily.fillna(0), 0.99)
    kept = _right(a, "superfamily") & (a.confidence_superfamily > bar)
    yield "D", "A right and surer than 99% of unknowns", *_means(a, kept), 0.597, "", "", 0.7
    given = _right(a, "superfamily", "label")
    yield "A", "right superfamily in `label`", *_means(a, given), "", "", "", 0.7
    named = float((at_level(unknown.label, "superfamily") != "").mean())
    yield "D", "unknowns given a superfamily", named, "", "", "", "", "≤ 0.020"
    yield "D", "unknowns given any label", float((unknown.label != "unknown").mean()), *[""] * 5


def _mean_auc():
    """A test domain scores its best hit among the training positives, or least of all if none."""
    mini = domains("scop40mini")
    hits = distgraph.classify(whole_model(), list(mini.path), top=_HITS_FOR_AUC, workers=1).hits
    tasks = pd.read_csv(data_file("scop40mini-tasks.cast"), sep="\t", index_col=0)
    tasks = tasks[tasks.index.isin(mini.index)]
    aucs = []
    for _, roles in tasks.items():
        best = hits[hits.match.isin(roles.index[roles == 1])].groupby("id").score.max()
        tested = roles[roles >= 3]
        scores = best.reindex(tested.index, fill_value=hits.score.min() - 1)
        aside = mini.aside[roles.index[roles == 3]].max()
        aucs.append((roc_auc_score(tested == 3, scores), aside))
    table = pd.DataFrame(aucs, columns=["auc", "aside"])
    return _means(table, table.auc)
