"""The classifiers that learn from a feature matrix, behind one interface."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from distgraph.learn.metrics import Prediction, score_blocks
from distgraph.learn.svm import solve_svms, unit_scales

#: The most weights in a linear model. With very many classes, the rarest columns give way.
MAX_WEIGHTS = 10_000_000
HIDDEN_UNITS = 32
NEURAL_COLUMNS = 2_000
NEURAL_BATCH = 128
#: The network sees about this many rows in all, in no fewer and no more passes than these.
NEURAL_ROWS, NEURAL_PASSES = 30_000, (5, 60)


class Model(NamedTuple):
    """A fitted classifier: the function from feature rows to a score for each class."""

    score: Callable[[sparse.csr_array], np.ndarray]
    gives_chances: bool = True


@dataclass(frozen=True)
class _Scores:
    """Scores that are worked out only for the rows that are asked for."""

    model: Model
    matrix: sparse.csr_array

    def __getitem__(self, rows: slice) -> np.ndarray:
        return self.model.score(self.matrix[rows])


def predict(model: Model, classes: np.ndarray, matrix: sparse.csr_array) -> Prediction:
    scores = _Scores(model, matrix)
    best = np.zeros(matrix.shape[0], np.int64)
    confidence = np.full(matrix.shape[0], np.nan)
    for span, block in score_blocks(scores, len(best), len(classes)):
        best[span] = block.argmax(axis=1)
        if model.gives_chances:
            confidence[span] = block.max(axis=1)
    return Prediction(classes[best], confidence, classes, scores)


def presence(matrix: sparse.csr_array) -> sparse.csr_array:
    """Ones in place of counts, with the 32-bit indices that liblinear insists on."""
    indices, starts = sparse.safely_cast_index_arrays(matrix)
    return sparse.csr_array(((matrix.data != 0).astype(np.float32), indices, starts), matrix.shape)


def class_supports(matrix: sparse.csr_array, codes: np.ndarray) -> sparse.csr_array:
    """(classes, columns): how many members of each class have each pattern."""
    rows = np.arange(len(codes), dtype=np.int32)
    membership = sparse.csr_array((np.ones(len(codes), np.float32), (codes.astype(np.int32), rows)))
    return membership @ presence(matrix)


def _commonest(matrix: sparse.csr_array, most: int) -> np.ndarray | slice:
    if matrix.shape[1] <= most:
        return slice(None)
    supports = np.ones(matrix.shape[0], np.float32) @ presence(matrix)
    return np.sort(np.argsort(-supports, kind="stable")[:most])


def fit_bayes(matrix: sparse.csr_array, codes: np.ndarray, rng: np.random.Generator) -> Model:
    """Bernoulli naive Bayes with Laplace's rule, and no table of rows by classes."""
    sizes = np.bincount(codes)
    columns = _commonest(matrix, MAX_WEIGHTS // len(sizes))
    rates = (class_supports(matrix, codes)[:, columns].T.toarray(order="C") + 1) / (sizes + 2)
    absent = np.log1p(-rates)
    weights, offsets = np.log(rates) - absent, absent.sum(axis=0) + np.log(sizes)

    def score(rows: sparse.csr_array) -> np.ndarray:
        evidence = presence(rows[:, columns]) @ weights + offsets
        odds = np.exp(evidence - evidence.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    return Model(score)


def fit_svm(matrix: sparse.csr_array, codes: np.ndarray, rng: np.random.Generator) -> Model:
    """A linear SVM for each class against the rest, on presence vectors of unit length."""
    columns = _commonest(matrix, MAX_WEIGHTS // (codes.max() + 1))
    weights, offsets = solve_svms(matrix[:, columns], codes, rng)

    def score(rows: sparse.csr_array) -> np.ndarray:
        held = presence(rows[:, columns])
        return held @ weights * unit_scales(held)[:, None] + offsets

    return Model(score, gives_chances=False)


def fit_neural(matrix: sparse.csr_array, codes: np.ndarray, rng: np.random.Generator) -> Model:
    """A network with one hidden layer and an output for each class."""
    from sklearn.neural_network import MLPClassifier

    columns = _commonest(matrix, NEURAL_COLUMNS)
    training, classes = presence(matrix[:, columns]), np.unique(codes)
    network = MLPClassifier(
        (HIDDEN_UNITS,), alpha=1.0, learning_rate_init=0.01, random_state=rng.integers(2**31)
    )
    # Batch by batch, as `fit` would make a dense table of all rows by all classes.
    for _ in range(np.clip(NEURAL_ROWS // len(codes), *NEURAL_PASSES)):
        for batch in np.array_split(rng.permutation(len(codes)), -(-len(codes) // NEURAL_BATCH)):
            network.partial_fit(training[batch], codes[batch], classes=classes)
    return Model(lambda rows: network.predict_proba(presence(rows[:, columns])))


def fit_prior(codes: np.ndarray) -> Model:
    """What is left to go by with no pattern, or with one class: the classes' shares."""
    shares = np.bincount(codes) / len(codes)
    return Model(lambda rows: np.tile(shares, (rows.shape[0], 1)))


FITTERS = {"svm": fit_svm, "bayes": fit_bayes, "neural": fit_neural}
