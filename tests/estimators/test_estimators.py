import pickle

import gemmi
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

import distgraph
from distgraph.errors import InputError, UsageError
from distgraph.estimators import (
    GraphletVectorizer,
    MotifVectorizer,
    StructureClassifier,
    read_structures,
)

VECTORIZERS = [GraphletVectorizer(min_support=0.2), MotifVectorizer(min_support=0.8, motif_sizes=4)]


@pytest.fixture(scope="module")
def paths(examples):
    return sorted(examples.iterdir())[::2]


@pytest.fixture(scope="module")
def proteins(paths):
    return read_structures(paths)


@pytest.fixture(scope="module")
def y(paths, example_labels):
    labels = pd.read_csv(example_labels, sep="\t", index_col=0).iloc[:, 0]
    return labels[[path.name.removesuffix(".pdb.gz") for path in paths]].to_numpy()


def supports(vectorizer, proteins):
    held = vectorizer.fit_transform(proteins).count_nonzero(axis=0)
    return dict(zip(vectorizer.get_feature_names_out(), held, strict=True))


def test_graphlet_columns_are_those_of_the_command(paths, proteins):
    table = distgraph.mine_graphlets(paths, workers=1, sizes="4-5", null_graphs=1).graphlets
    vectorizer = GraphletVectorizer(graphlet_kind="plain", graphlet_sizes="4-5", min_support=0)
    assert supports(vectorizer, proteins) == dict(zip(table.graphlet, table.support, strict=True))


@pytest.mark.parametrize("kind", ["ant", "sequential"])
def test_motif_columns_are_those_of_the_command(paths, proteins, kind):
    table = distgraph.mine_motifs(paths, workers=1, sizes="3-4", kind=kind).motifs
    found = supports(MotifVectorizer(kind=kind, motif_sizes="3-4"), proteins)
    assert found and found == dict(zip(table.motif, table.support, strict=True))


@pytest.mark.parametrize("vectorizer", VECTORIZERS)
def test_rows_follow_the_samples_whatever_their_form(vectorizer, paths, proteins):
    fitted = pickle.loads(pickle.dumps(clone(vectorizer).set_params(min_support=0.3).fit(proteins)))
    mixed = [gemmi.read_structure(str(paths[9])), str(paths[2]), paths[9], proteins[0]]
    expected = fitted.transform(proteins).toarray()[[9, 2, 9, 0]]
    assert expected.any() and np.array_equal(fitted.transform(mixed).toarray(), expected)
    assert np.array_equal(
        fitted.transform(pd.DataFrame({"path": paths[:1]})).toarray(), expected[3:]
    )


def test_vectorizers_work_in_a_grid_search(proteins, y):
    pipeline = make_pipeline(make_union(*VECTORIZERS), LinearSVC())
    grid = {"featureunion__graphletvectorizer__binary": [False, True]}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(proteins, y)
    assert search.best_score_ > 0.9
    names = search.best_estimator_[:-1].get_feature_names_out()
    assert len(names) == search.best_estimator_[-1].coef_.shape[1]


def test_the_classifier_cross_validates_on_paths(paths, y):
    classifier = StructureClassifier(calibration_trials=0)
    assert cross_val_score(classifier, paths, y, cv=2, error_score="raise").min() == 1
    binary = cross_val_score(classifier, paths, y == y[0], cv=2, scoring="roc_auc")
    assert binary.min() == 1


def test_the_classifier_is_confident_by_level(proteins, y):
    dotted = np.array([f"a.{k + 1}.1" for k in np.unique(y, return_inverse=True)[1]])
    fitted = pickle.loads(pickle.dumps(StructureClassifier().fit(proteins[::2], dotted[::2])))
    assert fitted.predict(proteins[1::2]).tolist() == dotted[1::2].tolist()
    assert fitted.predict_confidence(proteins[1::2])["fold"].median() > 0.9


def test_misuse_is_explained(examples, proteins, tmp_path):
    (tmp_path / "junk.pdb").write_text("junk")
    with pytest.raises(InputError, match=r"junk\.pdb"):
        GraphletVectorizer().fit([tmp_path / "junk.pdb"])
    with pytest.raises(UsageError, match="exactly one structure"):
        MotifVectorizer().fit([examples])
    with pytest.raises(UsageError, match="nodes"):
        GraphletVectorizer(nodes="loops").fit(proteins)
    with pytest.raises(NotFittedError):
        StructureClassifier().predict(proteins)
