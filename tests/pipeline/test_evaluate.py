import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import recall_score

import distgraph
from distgraph.errors import DistgraphError, UsageError
from distgraph.settings.evaluation import EvaluateSettings
from tests.commands import tables
from tests.shared_data import data_file, data_set

QUICK = {"workers": 1, "groups": "none", "motif_sizes": "3-4", "calibration_trials": 10}


@pytest.fixture(scope="module")
def store(examples):
    return distgraph.prepare(examples, workers=1)


@pytest.fixture(scope="module")
def labels(example_labels):
    return pd.read_csv(example_labels, sep="\t", index_col=0).iloc[:, 0]


@pytest.fixture(scope="module")
def everything(store, labels):
    features, classifiers = "graphlets,ant,sequential,shape", "tree,svm,bayes,neural,match"
    return distgraph.evaluate(
        store, labels=labels, features=features, classifier=classifiers, folds=2, **QUICK
    )


def test_every_method_tells_the_example_families_apart(everything):
    assert len(everything.evaluation) == 3 * 4 + 1
    assert everything.evaluation.accuracy.min() > 0.75
    assert everything.evaluation.mauc.min() > 0.8


def test_scores_follow_from_the_predictions(everything, labels):
    scores = everything.evaluation.set_index(["features", "classifier"])
    for method, rows in everything.evaluation_predictions.groupby(["features", "classifier"]):
        assert rows.set_index("id").label.to_dict() == labels.to_dict()
        assert scores.accuracy[method] == pytest.approx(np.mean(rows.label == rows.predicted))
        sensitivity = recall_score(rows.label, rows.predicted, average="macro")
        assert scores.sensitivity[method] == pytest.approx(sensitivity)


def test_rules_cover_the_structures_and_telling_graphlets_are_where_they_say(everything, store):
    assert everything.rules.groupby("features").structures.sum().tolist() == [36] * 3
    asked = everything.trees.query("pattern != ''").groupby(["features", "pattern"]).size()
    assert everything.pattern_usage.set_index(["features", "pattern"]).splits.to_dict() == dict(
        asked
    )
    telling = everything.telling_patterns.query("features == 'graphlets'").iloc[0]
    found = distgraph.find(telling.pattern, store, workers=1).occurrences
    assert telling.residues in found[found.id == telling.example].residues.tolist()


def test_labels_of_a_test_part_do_not_reach_its_predictions(store, labels, tmp_path):
    parts = pd.Series(np.where(np.arange(36) % 3, "train", "test"), labels.index, name="part")
    parts.to_csv(tmp_path / "parts.tsv", sep="\t")
    shuffled = labels.copy()
    shuffled[parts == "test"] = np.roll(labels[parts == "test"], 5)
    methods = {"features": "graphlets,ant,shape", "splits": f"{tmp_path}/parts.tsv:part"}
    honest, misled = (
        distgraph.evaluate(store, labels=each, **methods, **QUICK).evaluation_predictions
        for each in (labels, shuffled)
    )
    assert set(honest.part) == {"test"} and not honest.label.equals(misled.label)
    assert honest[["predicted", "confidence"]].equals(misled[["predicted", "confidence"]])


def test_copies_stay_in_one_part_and_so_teach_nothing(examples, tmp_path):
    labels, groups = {}, {}
    for number, path in enumerate(sorted(examples.iterdir())[::2]):
        for copy in "abc":
            shutil.copy(path, tmp_path / f"{copy}{number}.pdb.gz")
            labels[f"{copy}{number}"], groups[f"{copy}{number}"] = "xy"[number % 2], number
    pd.Series(groups, name="origin").rename_axis("id").to_csv(tmp_path / "groups.tsv", sep="\t")
    grouped, leaky = (
        distgraph.evaluate(tmp_path, labels=labels, groups=each, classifier="svm", workers=1)
        for each in (f"{tmp_path}/groups.tsv:origin", "none")
    )
    rows = grouped.evaluation_predictions
    assert rows.groupby(rows.id.map(groups)).part.nunique().max() == 1
    assert grouped.evaluation.accuracy[0] < 0.7 < leaky.evaluation.accuracy[0]


def test_motifs_get_five_different_repeats_and_the_same_tables_in_any_order(examples, labels):
    paths = sorted(examples.iterdir())
    one, other = (
        distgraph.evaluate(each, labels=labels, features="sequential", classifier="bayes", **QUICK)
        for each in (paths, paths[::-1])
    )
    assert tables(one.out) == tables(other.out)
    parts = one.evaluation_predictions.pivot(index="repeat", columns="id", values="part")
    assert len(parts.drop_duplicates()) == 5


def test_several_targets_and_regularised_trees(store, labels):
    table = pd.DataFrame({"family": labels, "kind": labels == labels.iloc[0]}).astype(str)
    results = distgraph.evaluate(
        store, labels=table, targets="family,kind", regularise=True, graphlet_kind="plain", **QUICK
    )
    assert len(results.evaluation) == 2 and results.evaluation.mauc.min() > 0.8
    for _, grid in results.tree_grid.groupby("level"):
        assert len(grid) == 4 * 6
        assert grid.cr[grid.chosen].tolist() == [grid.cr.min()]


def test_a_holdout_tests_on_its_share(store, labels):
    results = distgraph.evaluate(store, labels=labels, holdout=0.4, **QUICK)
    assert results.evaluation.structures[0] == pytest.approx(0.4 * 36, abs=1.5)


def test_a_class_of_one_group_is_in_the_tree_but_not_in_the_scores(store, labels):
    results = distgraph.evaluate(store, labels=labels, workers=1)
    assert results.evaluation[["classes", "classes_left_out"]].values.tolist() == [[2, 1]]
    assert set(results.rules.label) == set(labels)


def test_with_no_pattern_every_classifier_falls_back_on_the_largest_class(store, labels):
    options = QUICK | {"features": "sequential", "motif_sizes": "90-", "min_support": 1}
    results = distgraph.evaluate(store, labels=labels, classifier="tree,svm,neural", **options)
    assert results.evaluation.mauc.tolist() == [0.5] * 3
    assert results.rules.rule.tolist() == ["always"]


def test_what_cannot_be_scored_is_explained(store, labels):
    with pytest.raises(DistgraphError, match="all relatives"):
        distgraph.evaluate(store, labels=labels, groups="label", workers=1)
    with pytest.raises(DistgraphError, match="takes two classes"):
        distgraph.evaluate(store, labels=dict.fromkeys(labels.index, "same"), **QUICK)


@pytest.mark.parametrize(
    "options",
    [
        {"features": "shape", "classifier": "svm"},
        {"features": "ant", "classifier": "svm,match"},
        {"splits": "a.tsv:part", "repeats": 2},
        {"features": "ant", "regularise": True},
    ],
)
def test_options_that_do_not_go_together_are_refused(options):
    with pytest.raises(UsageError):
        EvaluateSettings.of(options)


def test_small_trees_tell_all_four_scop_levels():
    scores = distgraph.evaluate(
        data_set("scop40mini"),
        labels=data_file("scop40mini-labels.tsv"),
        splits=f"{data_file('scop40mini-splits.tsv')}:random",
        workers=1,
    ).evaluation
    assert scores.classes.tolist() == [5, 22, 24, 40]
    assert scores.mauc.min() >= 0.92
