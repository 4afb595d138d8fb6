import numpy as np
import pytest
from scipy import stats

from distgraph.learn.permutation import holm, sign_flip_tests


def p_of(differences):
    return sign_flip_tests(np.asarray(differences), np.array([0, len(differences)]))[0]


def exact_p(differences):
    """For whole numbers, by convolving the distribution of the flipped sum."""
    limit = min(differences[differences > 0].sum(), -differences[differences < 0].sum())
    chances = np.zeros(limit + 1)
    chances[0] = 1
    for weight in np.abs(differences[differences != 0]):
        chances[weight:] = chances[weight:] + chances[: max(0, limit + 1 - weight)]
        chances /= 2
    return min(1, 2 * chances.sum())


@pytest.mark.parametrize("seed", range(24))
def test_small_cases_agree_with_scipy(seed):
    rng = np.random.default_rng(seed)
    count = 2 + seed // 2
    differences = rng.normal(0.5, 1, count) if seed % 2 else rng.integers(-3, 6, count) / 4
    exact = stats.permutation_test(
        (differences,), np.sum, permutation_type="samples", n_resamples=np.inf
    )
    assert p_of(differences) == pytest.approx(exact.pvalue, rel=1e-9)


@pytest.mark.parametrize(("count", "negative"), [(30, 0), (60, 5), (500, 150), (3000, 1200)])
def test_equal_magnitudes_give_the_sign_test(count, negative):
    differences = np.where(np.arange(count) < negative, -1, 1) / 3
    assert p_of(differences) == pytest.approx(stats.binomtest(negative, count).pvalue, rel=1e-9)


@pytest.mark.parametrize("spread", [0.3, 1.0, 1.5])
def test_large_cases_are_close_far_into_the_tail(spread):
    rng, smallest = np.random.default_rng(0), 1
    for count in (25, 40, 100, 400):
        for negative in (0.5, 0.3, 0.15, 0.05):
            weights = np.ceil(1000 * rng.lognormal(0, spread, count)).astype(int)
            differences = np.where(rng.random(count) < negative, -weights, weights)
            exact = exact_p(differences)
            assert p_of(differences) == pytest.approx(exact, rel=0.15, abs=0)
            smallest = min(smallest, exact)
    assert smallest < 1e-30


def test_sign_order_zeros_and_scale_do_not_matter():
    differences = np.random.default_rng(0).normal(0.4, 1, 200)
    p = p_of(differences)
    assert p == p_of(-differences) == p_of(differences[::-1]) == p_of([0, *differences, 0])
    assert p_of(differences * 1e9) == pytest.approx(p, rel=1e-6, abs=0)


def test_several_tests_and_those_with_nothing_to_go_on():
    differences = np.array([0, 0, 5, 1, -1, 1, 1, 1])
    assert sign_flip_tests(differences, np.array([0, 0, 2, 3, 5, 8])).tolist() == [1] * 4 + [0.25]
    assert p_of(np.ones(5000)) > 0


def test_holm():
    adjusted = holm(np.array([0.01, 0.04, 0.03, 0.005, 0.6, 0.6]))
    assert adjusted == pytest.approx([0.05, 0.12, 0.12, 0.03, 1, 1])
    assert len(holm(np.empty(0))) == 0
