"""Telling a predictor's confidence (pLDDT) from B-factors, which share a column.

A header settles it. Without one the values do, for the two run in opposite directions: confidence
falls from the core to the surface and from backbone to side chain, where B-factors rise.
"""

import numpy as np

from distgraph.io.atoms import Origin
from distgraph.jit import kernel
from distgraph.structure.protein import CA, CB

#: Fewer residues show no trend, unless the header vouches for them.
_MIN_RESIDUES = 20
#: Even a poor model is this sure of some residue, and no residue scores under the floor.
_LOWEST_PEAK, _FLOOR = 50.0, 10.0
#: Values must fall with the distance from the centre at least so clearly (a correlation).
_OUTWARD_TREND = -0.2
#: Where each atom has its own value, this share of side chains must score under their Cα.
_LOWER_SIDE_CHAINS = 0.7


def confidence(b_factors: np.ndarray, ca: np.ndarray, origin: Origin) -> np.ndarray:
    """Each residue's pLDDT from 0 to 100, or all NaN. `b_factors` has a column for each slot."""
    values = b_factors[:, CA]
    if origin != "experiment":
        lowest, highest, outward, uneven, lower = _trends(b_factors, ca)
        scale = 100 if highest <= 1 else 1
        possible = lowest >= 0 and 0 < highest <= 100
        likely = (
            len(ca) >= _MIN_RESIDUES
            and lowest * scale >= _FLOOR
            and highest * scale >= _LOWEST_PEAK
            and outward <= _OUTWARD_TREND
            and lower >= _LOWER_SIDE_CHAINS * uneven
        )
        # A model that was refined against data may keep its predictor's title.
        refined = outward > -_OUTWARD_TREND and 2 * lower < uneven
        if possible and (likely or (origin == "prediction" and not refined)):
            return values * np.float32(scale)
    return np.full(len(values), np.nan, np.float32)


@kernel
def _trends(b_factors: np.ndarray, ca: np.ndarray) -> tuple[float, float, float, int, int]:
    """The least and greatest value at Cα, and its correlation with distance from the centre.

    Then how many residues have another value at the tip of the side chain, and how many a lower.
    """
    count = len(ca)
    x = y = z = mean = 0.0
    for residue in range(count):
        x, y, z = x + ca[residue, 0], y + ca[residue, 1], z + ca[residue, 2]
        mean += b_factors[residue, CA]
    x, y, z, mean = x / count, y / count, z / count, mean / count
    lowest = highest = mean
    radii = radii_squared = variance = covariance = 0.0
    uneven = lower = 0
    for residue in range(count):
        value = b_factors[residue, CA]
        lowest, highest = min(lowest, value), max(highest, value)
        squared = (ca[residue, 0] - x) ** 2 + (ca[residue, 1] - y) ** 2 + (ca[residue, 2] - z) ** 2
        radii += np.sqrt(squared)
        radii_squared += squared
        variance += (value - mean) ** 2
        covariance += (value - mean) * np.sqrt(squared)
        tip = value
        for slot in range(CB, b_factors.shape[1]):
            if not np.isnan(b_factors[residue, slot]):
                tip = b_factors[residue, slot]
        uneven += tip != value
        lower += tip < value
    outward = covariance / np.sqrt(variance * (radii_squared - radii * radii / count))
    return lowest, highest, outward, uneven, lower
