import numpy as np
import pytest

from distgraph.classifier.confidence import Outcome, calibrate, confidence_of, plan_trials, prior
from distgraph.classifier.taxonomy import Taxonomy
from distgraph.io.labels import read_labels


def taxonomy_of(labels):
    ids = [str(number) for number in range(len(labels))]
    return Taxonomy.of(read_labels(dict(zip(ids, labels, strict=True)), ids, None, ())[0])


def test_many_trials_outweigh_the_prior(rng):
    true = np.array([1.0, 0.5, -1.0, 2.0])
    evidence = np.column_stack([np.ones(20_000), rng.normal(size=(20_000, 3))])
    right = rng.random(20_000) < 1 / (1 + np.exp(-evidence @ true))
    outcomes = [
        Outcome(x[None], np.array([y], float)) for x, y in zip(evidence, right, strict=True)
    ]
    assert calibrate(taxonomy_of(["x", "y"]), outcomes)[0] == pytest.approx(true, abs=0.1)


def test_a_few_trials_that_all_succeed_hardly_move_it():
    taxonomy = taxonomy_of(["x", "y"])
    outcomes = [Outcome(np.array([[1, 4.0, 2, 1.5]]), np.ones(1))] * 5
    assert calibrate(taxonomy, outcomes) == pytest.approx(prior(taxonomy), abs=0.05)


def test_confidence_never_rises_with_depth(rng):
    for _ in range(20):
        assert (np.diff(confidence_of(rng.normal(size=(4, 4)), rng.normal(size=(4, 4)))) <= 0).all()


def test_trials_are_bounded_and_of_every_kind():
    labels = [f"a.{fold}.1.{family}" for fold in (1, 2, 3) for family in (1, 2)] * 500
    trials = plan_trials(taxonomy_of(labels), 90, seed=0)
    assert len(set(trials)) == 90
    assert {trial.left_out for trial in trials} == {None, 1, 3}


def test_one_example_a_class_gives_a_few_trials_of_unknown_folds():
    trials = plan_trials(taxonomy_of([f"a.{fold}.1.1" for fold in range(1, 500)]), 240, seed=0)
    assert [trial.left_out for trial in trials] == [1] * 20


@pytest.mark.parametrize("labels", [["x"], ["x", "y"]])
def test_a_set_too_small_to_hold_any_out_has_no_trials(labels):
    assert plan_trials(taxonomy_of(labels), 240, seed=0) == []
