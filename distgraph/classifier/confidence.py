"""The chance that the best hit's label is right, at each level.

It is a logistic function of the hit's score, of how much of the query it overlaps, and of its lead
over the best other class. The weights start from a prior, and move as far as trials on the
training set itself warrant.
"""

from typing import NamedTuple

import numpy as np

from distgraph.classifier.library import Library
from distgraph.classifier.measure import KEPT_CONTACTS
from distgraph.classifier.profile import Profile
from distgraph.classifier.search import Hits, search
from distgraph.classifier.taxonomy import UNLABELLED, Taxonomy
from distgraph.seeds import generator

TERMS = 4
#: The weights of 1, score, overlap and lead. Other levels are taken for superfamilies.
_FOLD, _SUPERFAMILY = (-2.1, 2.8, 1.2, 1.8), (-2.4, 1.7, 1.0, 2.6)
_PRIORS = {
    "class": (1.5, 0.5, 1.0, 2.4),
    "architecture": (-0.5, 1.5, 1.1, 2.1),
    "fold": _FOLD,
    "topology": _FOLD,
    "family": (-5.2, 1.5, 0.3, 2.1),
}
_PRIOR_PRECISION = np.full(TERMS, 3.0)
_SCORE_UNIT = 10.0
_USUAL_OVERLAP = 4.0
_CHANCE_SCORE = 0.0  # Some other class, seen or not, would score at least this.
_WIDEST_LEAD = 15.0
#: With one example of each class every trial fails, which says little of a query that has a class.
#: So there is one trial of an unknown fold for every two of a known one, but at least this many.
_FEWEST_UNKNOWN = 20
_NEWTON_STEPS = 25


class Trial(NamedTuple):
    """A reference, to be sought without the others of its class at one level."""

    reference: int
    left_out: int | None  #: The level, or None to leave out just the reference.


class Outcome(NamedTuple):
    evidence: np.ndarray  #: (levels, TERMS)
    right: np.ndarray  #: (levels,), NaN where the query or the hit has no label


def prior(taxonomy: Taxonomy) -> np.ndarray:
    return np.array([_PRIORS.get(level, _SUPERFAMILY) for level in taxonomy.levels])


def evidence_of(query: Profile, hits: Hits, codes: np.ndarray) -> np.ndarray:
    """A row for each level: 1, score, overlap and lead. NaN where the best hit has no label."""
    classes, best = codes[hits.references], hits.scores[0]
    rival = (classes != classes[0]) & (classes != UNLABELLED)
    rivals = np.where(rival, hits.scores[:, None], _CHANCE_SCORE).max(axis=0)
    # The contacts kept, times their share of the query's: a small part of a large query is weak.
    overlap = np.log((hits.sums[0, KEPT_CONTACTS] + 3) ** 2 / query.contacts)
    evidence = np.empty((len(rivals), TERMS))
    evidence[:, :-1] = 1, best / _SCORE_UNIT, overlap - _USUAL_OVERLAP
    evidence[:, -1] = np.clip(best - rivals, 0, _WIDEST_LEAD) / _SCORE_UNIT
    return np.where((classes[0] == UNLABELLED)[:, None], np.nan, evidence)


def confidence_of(evidence: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A label is no surer than the one that contains it."""
    return np.minimum.accumulate(_logistic((evidence * weights).sum(axis=1)))


def plan_trials(taxonomy: Taxonomy, most: int, seed: int) -> list[Trial]:
    """A sample of the ways to leave out a member, its finest class or its whole fold."""
    codes, fold, finest = taxonomy.codes, taxonomy.fold_level, len(taxonomy.levels) - 1
    folds, families = _class_sizes(codes[:, fold]), _class_sizes(codes[:, finest])
    known = [Trial(k, None) for k in np.flatnonzero(folds > 1).tolist()]
    known += [
        Trial(k, finest) for k in np.flatnonzero((folds > families) & (families > 1)).tolist()
    ]
    unknown = [Trial(k, fold) for k in np.flatnonzero(folds).tolist()]
    if len(np.unique(codes[:, fold])) <= 2:
        unknown = []  # The one fold left would win without a rival, and teach nothing.
    rng = generator(seed, "calibration")
    known = [known[k] for k in rng.permutation(len(known))[: most - most // 3]]
    room = min(max(len(known) // 2, _FEWEST_UNKNOWN), most // 3)
    return known + [unknown[k] for k in rng.permutation(len(unknown))[:room]]


def _class_sizes(codes: np.ndarray) -> np.ndarray:
    """The size of each reference's class, or 0 if it has none."""
    return np.where(codes == UNLABELLED, 0, np.bincount(codes + 1)[codes + 1])


def run_trials(library: Library, taxonomy: Taxonomy, trials: list[Trial]) -> list[Outcome]:
    return [_run_trial(library, taxonomy, trial) for trial in trials]


def _run_trial(library: Library, taxonomy: Taxonomy, trial: Trial) -> Outcome:
    codes, truth = taxonomy.codes, taxonomy.codes[trial.reference]
    allowed = np.arange(len(codes)) != trial.reference
    if trial.left_out is not None:
        allowed = codes[:, trial.left_out] != truth[trial.left_out]
    query = library.profile(trial.reference)
    hits = search(library, codes, query, allowed=allowed)
    guess = codes[hits.references[0]]
    right = np.where((guess == UNLABELLED) | (truth == UNLABELLED), np.nan, guess == truth)
    return Outcome(evidence_of(query, hits, codes), right)


def calibrate(taxonomy: Taxonomy, outcomes: list[Outcome]) -> np.ndarray:
    """The weights of each level, as (levels, TERMS)."""
    weights = prior(taxonomy)
    if not outcomes:
        return weights
    evidence, right = map(np.array, zip(*outcomes, strict=True))
    for level, start in enumerate(prior(taxonomy)):
        known = ~np.isnan(right[:, level])
        weights[level] = _fit(evidence[known, level], right[known, level], start)
    return weights


def _fit(x: np.ndarray, right: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Logistic regression under a Gaussian prior, by Newton steps of bounded length."""
    weights = start.copy()
    for _ in range(_NEWTON_STEPS):
        p = _logistic(x @ weights)
        slope = x.T @ (right - p) - _PRIOR_PRECISION * (weights - start)
        curvature = (x.T * (p * (1 - p))) @ x + np.diag(_PRIOR_PRECISION)
        step = np.linalg.solve(curvature, slope)
        weights += step / max(1.0, np.abs(step).max())
    return weights


def _logistic(z: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(z / 2)
