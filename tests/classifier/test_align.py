import re
import shutil
import subprocess

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from scipy.spatial.transform import Rotation

from distgraph.classifier.align import Costs, align
from distgraph.classifier.measure import IDENTICAL, KEPT_CONTACTS, SQUARES, TM_SCORE, measure
from distgraph.classifier.profile import read_only, reference_profile
from distgraph.classifier.residues import CODE_SIZE, RESIDUE, UNIT
from distgraph.classifier.search import RESIDUES
from tests.classifier.builders import make_trace, turned, write_trace


def align_pair(query, reference, recipe=RESIDUES):
    starts = np.zeros(1, np.int64)
    found = align(query, reference, starts, np.array([len(reference)]), recipe)
    return found, measure(query, reference, starts, found)[0]


def gotoh(table, costs):
    best = np.zeros((table.shape[0] + 1, table.shape[1] + 1))
    down, along = np.full_like(best, -np.inf), np.full_like(best, -np.inf)
    for i, j in np.ndindex(table.shape):
        down[i + 1, j + 1] = max(down[i, j + 1], best[i, j + 1] - costs.gap) - costs.extension
        along[i + 1, j + 1] = max(along[i + 1, j], best[i + 1, j] - costs.gap) - costs.extension
        diagonal = best[i, j] + table[i, j] - costs.pair
        best[i + 1, j + 1] = max(0, diagonal, down[i + 1, j + 1], along[i + 1, j + 1])
    return best.max()


@pytest.mark.parametrize("seed", range(24))
def test_alignment_by_code_is_the_optimal_local_one(seed):
    rng = np.random.default_rng(seed)
    query, reference = (np.zeros(n, RESIDUE) for n in rng.choice([1, 3, 15, 16, 17, 32, 33, 70], 2))
    for records in (query, reference):
        records["code"] = rng.integers(-60, 60, (len(records), CODE_SIZE))
    costs = Costs(*rng.uniform([0.05, 0, 0.01], [0.4, 0.8, 0.1]).tolist())
    recipe = RESIDUES._replace(by_code=costs, rounds=0)
    found, _ = align_pair(read_only(query), read_only(reference), recipe)
    table = query["code"].astype(float) @ reference["code"].T / UNIT**2
    assert found.scores[0] == pytest.approx(gotoh(table, costs), abs=1e-3)
    ours = np.flatnonzero(found.partners[0] >= 0)
    theirs = found.partners[0, ours]
    gaps = np.concatenate([np.diff(ours), np.diff(theirs)]) - 1
    assert (gaps >= 0).all()
    spent = len(ours) * costs.pair + (gaps > 0).sum() * costs.gap + gaps.sum() * costs.extension
    assert table[ours, theirs].sum() - spent == pytest.approx(found.scores[0], abs=0.01)


@pytest.mark.parametrize("turn", [[0, 0, 0], [np.pi, 0, 0], [0, 0, np.pi], [1, -2, 0.5]])
def test_a_moved_copy_with_a_gap_is_laid_back(traces, turn):
    trace, rotation = traces["1a0j_A"], Rotation.from_rotvec(turn)
    kept = np.r_[10:100, 120 : len(trace)]
    copy = make_trace(rotation.apply(trace.ca[kept]) + np.array([900, -40, 7]), trace.types[kept])
    found, sums = align_pair(reference_profile(copy).residues, reference_profile(trace).residues)
    assert found.partners[0].tolist() == kept.tolist()
    assert found.motions[0, :, :3] == pytest.approx(rotation.as_matrix(), abs=1e-3)
    assert sums[SQUARES] < 0.1
    assert sums[IDENTICAL] == len(kept)


def test_an_unrelated_half_does_not_drag_the_superposition(traces, rng):
    trace = traces["1a5z_A"]
    bent = trace.ca.copy()
    bent[200:] = turned(bent[200:], rng) + bent[199] + 25
    query = reference_profile(make_trace(bent, trace.types))
    found, _ = align_pair(query.residues, reference_profile(trace).residues)
    assert found.motions[0] == pytest.approx(np.eye(3, 4), abs=0.1)


def test_kept_contacts_are_as_defined(traces):
    query, reference = (reference_profile(traces[name]).residues for name in ("1a0j_A", "1fon_A"))
    found, sums = align_pair(query, reference)
    aligned = found.partners[0] >= 0
    a, b = (pdist(ca) for ca in (query["ca"][aligned], reference["ca"][found.partners[0, aligned]]))
    apart = squareform(np.abs(np.subtract.outer(*[np.arange(aligned.sum())] * 2)))
    weights = np.minimum(apart / 6, 1) ** 2 * np.maximum(1 - (a**2 + b**2) / 2 / 12**2, 0)
    assert sums[KEPT_CONTACTS] == pytest.approx(
        (weights / (1 + ((a - b) / 1.5) ** 2)).sum(), rel=0.01
    )


@pytest.mark.skipif(not shutil.which("TMalign"), reason="TM-align is not installed")
@pytest.mark.parametrize("pair", [("1a0j_A", "1fon_A"), ("1a5z_A", "1sev_A"), ("1cih", "1m60_A")])
def test_tm_score_is_close_to_tm_aligns(traces, tmp_path, pair):
    paths = [write_trace(make_trace(traces[name].ca), tmp_path / f"{name}.pdb") for name in pair]
    output = subprocess.run(["TMalign", *paths], capture_output=True, text=True, check=True).stdout
    _, sums = align_pair(*(reference_profile(traces[name]).residues for name in pair))
    assert sums[TM_SCORE] == pytest.approx(
        float(re.search(r"TM-score= *(\S+)", output)[1]), abs=0.02
    )
