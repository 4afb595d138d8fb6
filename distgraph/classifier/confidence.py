"""The chance that the best hit's label is right, at each level.

It is a logistic function of the hit's score and of its lead over the best other class. The weights
start from a prior, and move as far as trials on the training set itself warrant.
"""

from typing import NamedTuple

import numpy as np

from distgraph.classifier.library import Library
from distgraph.classifier.search import Hits, search
from distgraph.classifier.taxonomy import UNLABELLED, Taxonomy
from distgraph.seeds import generator

#: The weights of 1, the score and the lead. Levels of other names are taken for superfamilies.
_FOLD, _SUPERFAMILY = (-2.5, 1.5, 1.5), (-3.5, 1.5, 1.5)
_PRIORS = {
    "class": (0.0, 1.0, 1.5),
    "architecture": (-1.0, 1.0, 1.5),
    "fold": _FOLD,
    "topology": _FOLD,
    "family": (-6.0, 1.0, 1.5),
}
_PRIOR_PRECISION = np.array([1.0, 4.0, 4.0])
_SCORE_UNIT = 10.0
_CHANCE_SCORE = 0.0  # Some other class, seen or not, would score at least this.
#: With one example of each class every trial fails, which says little of a query that has a class.
#: So the trials without a right answer weigh at most so much beside each that has one, plus a few.
_UNKNOWN_SHARE, _UNKNOWN_LEAST = 0.5, 10.0
_NEWTON_STEPS = 25


class Trial(NamedTuple):
    """A reference, to be sought without the others of its class at one level."""

    reference: int
    left_out: int | None  #: The level, or None to leave out just the reference.


class Outcome(NamedTuple):
    evidence: np.ndarray  #: (levels, 3)
    right: np.ndarray  #: (levels,), NaN where the query or the hit has no label
    answerable: bool  #: Whether any reference of the query's fold was left in.


def prior(taxonomy: Taxonomy) -> np.ndarray:
    return np.array([_PRIORS.get(level, _SUPERFAMILY) for level in taxonomy.levels])


def evidence_of(hits: Hits, codes: np.ndarray) -> np.ndarray:
    """For each level: 1, the best score, and its lead. NaN where the best hit has no label."""
    classes = codes[hits.references]
    rival = (classes != classes[0]) & (classes != UNLABELLED)
    best = hits.scores[0]
    rivals = np.where(rival, hits.scores[:, None], -np.inf).max(axis=0)
    lead = np.log1p(np.maximum(best - np.maximum(rivals, _CHANCE_SCORE), 0))
    evidence = np.stack([np.ones_like(lead), np.full_like(lead, best / _SCORE_UNIT), lead], axis=1)
    return np.where((classes[0] == UNLABELLED)[:, None], np.nan, evidence)


def confidence_of(evidence: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A label is no surer than the one that contains it."""
    return np.minimum.accumulate(_logistic((evidence * weights).sum(axis=1)))


def plan_trials(taxonomy: Taxonomy, most: int, seed: int) -> list[Trial]:
    """A sample of the ways to leave out a member, its finest class or its whole fold."""
    codes = taxonomy.codes
    if len(codes) < 2:
        return []
    trials = [Trial(reference, None) for reference in range(len(codes))]
    already_out = np.ones(len(codes))
    for level in dict.fromkeys((codes.shape[1] - 1, taxonomy.fold_level)):
        sizes = np.bincount(codes[:, level] + 1)[codes[:, level] + 1]
        sizes = np.where(codes[:, level] == UNLABELLED, already_out, sizes)
        # With two classes, the one that is left would win without a rival, and teach nothing.
        if len(np.unique(codes[:, level])) > 2:
            trials += [Trial(k, level) for k in np.flatnonzero(sizes > already_out).tolist()]
            already_out = sizes
    chosen = generator(seed, "calibration").permutation(len(trials))[:most]
    return [trials[k] for k in chosen]


def run_trials(library: Library, taxonomy: Taxonomy, trials: list[Trial]) -> list[Outcome]:
    return [_run_trial(library, taxonomy, trial) for trial in trials]


def _run_trial(library: Library, taxonomy: Taxonomy, trial: Trial) -> Outcome:
    codes, truth = taxonomy.codes, taxonomy.codes[trial.reference]
    allowed = np.arange(len(codes)) != trial.reference
    if trial.left_out is not None:
        allowed = codes[:, trial.left_out] != truth[trial.left_out]
    hits = search(library, codes, library.profile(trial.reference), allowed=allowed)
    guess = codes[hits.references[0]]
    right = np.where((guess == UNLABELLED) | (truth == UNLABELLED), np.nan, guess == truth)
    answerable = (codes[allowed, taxonomy.fold_level] == truth[taxonomy.fold_level]).any()
    return Outcome(evidence_of(hits, codes), right, bool(answerable))


def calibrate(taxonomy: Taxonomy, outcomes: list[Outcome]) -> np.ndarray:
    """The weights of each level, as (levels, 3)."""
    weights = prior(taxonomy)
    if not outcomes:
        return weights
    evidence, right, answerable = map(np.array, zip(*outcomes, strict=True))
    room = _UNKNOWN_SHARE * answerable.sum() + _UNKNOWN_LEAST
    counts = np.where(answerable, 1.0, min(1.0, room / max((~answerable).sum(), 1)))
    for level in range(len(weights)):
        known = ~np.isnan(right[:, level])
        weights[level] = _fit(
            evidence[known, level], right[known, level], counts[known], weights[level]
        )
    return weights


def _fit(x: np.ndarray, right: np.ndarray, counts: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Logistic regression under a Gaussian prior, by Newton steps of bounded length."""
    weights = start.copy()
    for _ in range(_NEWTON_STEPS):
        p = _logistic(x @ weights)
        slope = x.T @ (counts * (right - p)) - _PRIOR_PRECISION * (weights - start)
        curvature = (x.T * (counts * p * (1 - p))) @ x + np.diag(_PRIOR_PRECISION)
        step = np.linalg.solve(curvature, slope)
        weights += step / max(1.0, np.abs(step).max())
    return weights


def _logistic(z: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(z / 2)
