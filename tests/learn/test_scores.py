import numpy as np
import pytest
from scipy import sparse
from sklearn import metrics as oracle
from sklearn.naive_bayes import BernoulliNB
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from distgraph.learn import metrics, models, svm
from distgraph.learn.metrics import Prediction, matthews, ranked_pairs
from distgraph.learn.scorecard import Outcome, Scorecard, Target
from distgraph.learn.splits import deal_parts, hold_out_each

CLASSES = np.array(list("abcde"))


def guess(rng, codes):
    scores = np.round(rng.random((len(codes), 5)) + 0.4 * np.eye(5)[codes], 1)
    return Prediction(CLASSES[scores.argmax(axis=1)], rng.random(len(codes)), CLASSES, scores)


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_auc_agrees_with_scikit_learn_with_ties_blocks_and_unscored_rows(store, monkeypatch):
    monkeypatch.setattr(metrics, "BLOCK_CELLS", 64)
    rng = np.random.default_rng(0)
    codes = rng.integers(-1, 5, 300)
    full = guess(rng, codes)
    lacking_e = Prediction(full.labels, full.confidence, CLASSES[:4], store(full.scores[:, :4]))
    wins, pairs = ranked_pairs(lacking_e, CLASSES, codes)
    scored = codes >= 0
    expected = [oracle.roc_auc_score(codes[scored] == c, full.scores[scored, c]) for c in range(4)]
    assert wins / pairs == pytest.approx([*expected, 0.5])


def test_a_scorecard_agrees_with_scikit_learn():
    rng = np.random.default_rng(1)
    codes = rng.integers(0, 5, 400)
    splits = hold_out_each(np.arange(400) % 4)
    target = Target.of("label", CLASSES[codes], splits, None)
    card = Scorecard(target, [Outcome.of(guess(rng, codes[t]), target, t) for _, t in splits])
    truth = CLASSES[codes[card.rows]]
    (tn, fp), (fn, tp) = oracle.multilabel_confusion_matrix(truth, card.guesses).transpose(1, 2, 0)
    assert card.accuracy == oracle.accuracy_score(truth, card.guesses)
    assert card.by_class["sensitivity"] == pytest.approx(tp / (tp + fn))
    assert card.by_class["specificity"] == pytest.approx(tn / (tn + fp))
    assert card.by_class["precision"] == pytest.approx(tp / (tp + fp))
    matrix = oracle.confusion_matrix(truth, card.guesses)
    assert card.confusion()["count"].tolist() == matrix[matrix > 0].tolist()
    top = card.confidence >= 0.9
    assert card.calibration()["accuracy"][-1] == pytest.approx(
        np.mean(truth[top] == card.guesses[top])
    )


def test_matthews_agrees_with_scikit_learn():
    called, actual = np.random.default_rng(2).random((2, 200)) < 0.3
    found = matthews((called & actual).sum(), called.sum(), actual.sum(), 200)
    assert found == pytest.approx(oracle.matthews_corrcoef(actual, called))
    assert matthews(0, 0, 10, 200) == 0


def test_small_and_undivided_classes_are_left_out_and_counted():
    labels = np.array(["a"] * 20 + ["b"] * 20 + ["lump"] * 12 + ["rare"] * 3 + [""] * 15)
    parts = np.where(labels == "lump", 0, np.arange(len(labels)) % 5)
    target = Target.of("label", labels, hold_out_each(parts), None)
    assert (target.classes.tolist(), target.too_small, target.undivided) == (["a", "b"], 1, 1)


def test_a_small_set_lowers_the_least_class_size():
    labels = np.repeat(["a", "b", "c"], [6, 4, 1])
    target = Target.of("label", labels, hold_out_each(np.arange(11) % 5), None)
    assert target.classes.tolist() == ["a", "b"]


@pytest.mark.parametrize("seed", range(5))
def test_parts_keep_groups_whole_and_spread_every_level(seed):
    rng = np.random.default_rng(seed)
    groups = rng.integers(0, 300, 900)
    fine = groups % 30
    strata = [(fine % 4).astype(str), np.where(fine < 4, "", fine.astype(str))]
    parts = deal_parts(strata, groups, np.full(5, 0.2), rng)
    assert len(set(zip(groups, parts, strict=True))) == len(set(groups))
    for label in range(4, 30):
        assert np.ptp(np.bincount(parts[fine == label], minlength=5)) <= np.bincount(groups).max()
    for label in range(4):
        assert np.bincount(parts[fine % 4 == label]) / np.sum(fine % 4 == label) == pytest.approx(
            0.2, abs=0.05
        )


def test_unequal_shares_are_met_in_each_class():
    labels = np.repeat(["a", "b"], [100, 20])
    parts = deal_parts([labels], np.arange(120), np.array([0.4, 0.6]), np.random.default_rng(0))
    assert [np.sum(parts[labels == label] == 0) for label in "ab"] == [40, 8]


def patterned(rows, classes):
    rng = np.random.default_rng(3)
    codes = np.arange(rows) % classes
    rates = rng.beta(0.3, 1, (classes, 60))
    return sparse.csr_array(rng.random((rows, 60)) < rates[codes]), codes


def test_bayes_agrees_with_scikit_learn():
    matrix, codes = patterned(103, 4)
    model = models.fit_bayes(matrix, codes, None)
    expected = BernoulliNB().fit(matrix, codes).predict_proba(matrix)
    assert model.score(matrix) == pytest.approx(expected, abs=1e-6)


def test_svms_agree_with_liblinear_across_several_sets_of_lanes(monkeypatch):
    monkeypatch.setattr(svm, "TOLERANCE", 1e-4)
    monkeypatch.setattr(svm, "MOST_PASSES", 1000)
    matrix, codes = patterned(400, 35)
    scores = models.fit_svm(matrix, codes, np.random.default_rng(0)).score(matrix)
    vectors = normalize(matrix.toarray())
    for code in (0, 31, 34):
        oracle = LinearSVC(C=svm.COST, class_weight="balanced", tol=1e-8).fit(
            vectors, codes == code
        )
        assert scores[:, code] == pytest.approx(oracle.decision_function(vectors), abs=2e-3)


@pytest.mark.parametrize("name", models.FITTERS)
@pytest.mark.parametrize("classes", [2, 5])
def test_each_model_learns_planted_patterns(name, classes):
    matrix, codes = patterned(300, classes)
    model = models.FITTERS[name](matrix[:200], codes[:200], np.random.default_rng(0))
    prediction = models.predict(model, CLASSES[:classes], matrix[200:])
    assert np.mean(prediction.labels == CLASSES[codes[200:]]) > 0.95
