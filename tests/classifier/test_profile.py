import numpy as np
import pytest
from scipy.spatial.distance import cdist

from distgraph.classifier.geometry import LEGS, SIDE, describe
from distgraph.classifier.profile import reference_profile, reliable_residues
from distgraph.classifier.residues import UNIT
from distgraph.errors import UnsuitableError
from tests.classifier.builders import make_trace, turned


def likeness(first, second):
    codes = [reference_profile(make_trace(ca)).residues["code"] / UNIT for ca in (first, second)]
    return (codes[0] * codes[1]).sum(axis=1)


def test_codes_ignore_where_a_structure_lies(traces, rng):
    ca = traces["1a0j_A"].ca
    assert likeness(ca, turned(ca, rng) + 500).min() > 0.98


def test_codes_tell_a_mirror_image(traces):
    assert likeness(traces["1cih"].ca, -traces["1cih"].ca).mean() < 0.6


def test_legs_go_to_the_nearest_residues(traces):
    ca = traces["1cih"].ca
    geometry = describe(ca)
    distances = cdist(*[ca + 2 * geometry.frames[:, SIDE]] * 2)
    for i, row in enumerate(distances):
        nearest = [j for j in np.argsort(row) if abs(i - j) > 2 and row[j] < 13][:LEGS]
        assert geometry.partners[i, geometry.weights[i] > 0].tolist() == nearest


@pytest.mark.parametrize("step", [0.0, 3.8, 500.0])
def test_points_on_a_line_have_a_finite_profile(step):
    profile = reference_profile(make_trace(np.outer(np.arange(40), [step, 0, 0])))
    assert np.isfinite([profile.background, profile.bias, profile.contacts]).all()


@pytest.mark.parametrize("length", [1, 4, 5001])
def test_sizes_outside_the_limits_are_refused(length):
    with pytest.raises(UnsuitableError, match="5 to 5,000"):
        reference_profile(make_trace(np.zeros((length, 3))))


def test_only_stretches_of_low_plddt_are_dropped():
    plddt = np.r_[np.full(30, 30), np.full(70, 90)]
    plddt[60] = 40
    kept = reliable_residues(make_trace(np.zeros((100, 3)), plddt=plddt))
    assert kept.tolist() == list(range(30, 100))
