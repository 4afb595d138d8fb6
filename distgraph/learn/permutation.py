"""Paired permutation tests whose p-values hold far into the tail, and Holm's correction.

Shuffling a few thousand times cannot give the p-values near 1e-6 that thousands of tests call for.
So the distribution over all sign flips is enumerated where it is small, and is otherwise taken from
its saddlepoint approximation, whose relative error stays small in the tails (Robinson 1982).
"""

import math

import numpy as np

from distgraph.jit import kernel

#: The most distinct sums that are listed for each half of the pairs: enough for any 24 pairs, and
#: for many more if differences are tied or nearly all of one sign.
_MOST_SUMS = 4096

#: Sums closer than this share of the total are taken as equal.
_TIE = 1e-10


def sign_flip_tests(differences: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Two-sided p-values of the sums of paired differences, under random signs.

    Test `i` has `differences[starts[i]:starts[i + 1]]`. Zeros change nothing and may be left out.
    The order of the differences has no effect, even on rounding.
    """
    p = np.ones(len(starts) - 1)
    lengths = np.diff(starts)
    room = np.empty((2, 3, _MOST_SUMS + 1))
    for test in np.flatnonzero(lengths > 1):
        own = np.asarray(differences[starts[test] : starts[test + 1]], np.float64)
        p[test] = 2 * _lower_tail(own[np.lexsort((own, -np.abs(own)))], room)
    return np.clip(p, np.finfo(float).tiny, 1)


def holm(p: np.ndarray) -> np.ndarray:
    """P-values adjusted for the chance of any false positive among them (Holm 1979)."""
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


@kernel
def _lower_tail(differences: np.ndarray, room: np.ndarray) -> float:
    """The chance that a random subset of the magnitudes sums to no more than the lighter sign's.

    The differences come in order of falling magnitude.
    """
    weights = np.empty(len(differences))
    positive, negative, count = 0.0, 0.0, 0
    for difference in differences:
        positive += max(difference, 0.0)
        negative += max(-difference, 0.0)
        weights[count] = abs(difference)
        count += difference != 0
    tie = _TIE * (positive + negative)
    limit = min(positive, negative) + tie
    heavy = 0  # These can be in no such subset, and each halves the chance.
    while heavy < count and weights[heavy] > limit:
        heavy += 1
    light = weights[heavy:count]
    chance = _enumerate(light, limit, tie, room)
    if chance < 0:
        chance = _saddlepoint(light, limit)
    return chance * 0.5**heavy


@kernel
def _enumerate(weights: np.ndarray, limit: float, tie: float, room: np.ndarray) -> float:
    """Meet in the middle: list the subset sums of each half. Gives -1 if there are too many."""
    sums, chances = room[0], room[1]
    lists, lengths = np.empty(3, np.int64), np.empty(2, np.int64)
    for half in range(2):
        lists[half], lengths[half], sums[half, 0], chances[half, 0] = half, 1, 0.0, 1.0
    lists[2] = 2
    for index in range(len(weights)):
        half, weight = index & 1, weights[index]
        old, new, length = lists[half], lists[2], lengths[half]
        sums[old, length] = np.inf
        without, with_it, used = 0, 0, 0
        while True:
            shifted = sums[old, with_it] + weight
            takes = shifted < sums[old, without]
            total = min(shifted, sums[old, without])
            if total > limit:
                break
            chance = 0.5 * chances[old, with_it if takes else without]
            with_it += takes
            without += not takes
            if used and total - sums[new, used - 1] <= tie / len(weights):
                chances[new, used - 1] += chance
            elif used == _MOST_SUMS:
                return -1.0
            else:
                sums[new, used], chances[new, used] = total, chance
                used += 1
        lists[half], lists[2], lengths[half] = new, old, used
    one, other = lists[0], lists[1]
    chance, within, reach = 0.0, 0.0, 0
    for index in range(lengths[0] - 1, -1, -1):
        while reach < lengths[1] and sums[one, index] + sums[other, reach] <= limit:
            within += chances[other, reach]
            reach += 1
        chance += chances[one, index] * within
    return chance


@kernel
def _saddlepoint(weights: np.ndarray, limit: float) -> float:
    """The r* approximation, from Newton's method on the cumulant generating function."""
    total, squares = 0.0, 0.0
    for weight in weights:
        total += weight
        squares += weight * weight
    excess = total - 2 * limit
    score = excess / math.sqrt(squares)
    if score > 0.01:  # At the centre r* is 0/0, and the normal score is as good.
        # The mean is concave in the tilt, so the steps rise to the root and never overshoot.
        tilt, step, variance = 0.0, excess / squares, squares
        while step > 1e-9 * tilt:
            tilt += step
            mean, variance = 0.0, 0.0
            for weight in weights:
                pull = math.tanh(tilt * weight)
                mean += weight * pull
                variance += weight * weight * (1 - pull * pull)
            step = (excess - mean) / variance
        rate = tilt * excess
        for weight in weights:
            rate -= tilt * weight + math.log1p(0.5 * math.expm1(-2 * tilt * weight))
        root = math.sqrt(2 * rate)
        score = root + math.log(tilt * math.sqrt(variance) / root) / root
    return 0.5 * math.erfc(score / math.sqrt(2))
