"""How strongly patterns are tied to classes."""

import numpy as np


def enrichment(
    inside: np.ndarray, class_size: np.ndarray, everywhere: np.ndarray, total: int
) -> tuple[np.ndarray, np.ndarray]:
    """The ratio and the difference of a pattern's shares in a class and outside it.

    The ratio is infinite where no outsider has the pattern, and NaN where there is no outsider.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        share, outside = inside / class_size, (everywhere - inside) / (total - class_size)
        return share / outside, share - np.nan_to_num(outside)


def fisher_p(
    inside: np.ndarray, class_size: np.ndarray, everywhere: np.ndarray, total: int
) -> np.ndarray:
    """The exact chance, under permuted labels, that so many holders or more are in the class."""
    from scipy.special import gammaln

    shape = (total + 1,) * 3
    tables, places = np.unique(
        np.ravel_multi_index((inside, class_size, everywhere), shape), return_inverse=True
    )
    log_factorial = gammaln(np.arange(total + 1) + 1)

    def log_choose(n: int, k: np.ndarray | int) -> np.ndarray:
        return log_factorial[n] - log_factorial[k] - log_factorial[n - k]

    p = np.empty(len(tables))
    for place, (least, size, holders) in enumerate(np.transpose(np.unravel_index(tables, shape))):
        counts = np.arange(least, min(size, holders) + 1)
        ways = log_choose(size, counts) + log_choose(total - size, holders - counts)
        p[place] = np.exp(ways - log_choose(total, holders)).sum()
    return np.minimum(p, 1)[places]


def weighted_bonferroni(p: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Adjusted p-values that hold the family-wise error rate.

    The weights must not depend on the labels, and must sum to at most 1 over every hypothesis that
    could have been reported. Those that were not reported need never be listed.
    """
    return np.minimum(p / weights, 1)
