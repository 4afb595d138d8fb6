import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from distgraph.classifier.cuts import weakest_cut
from distgraph.classifier.domains import find_domains
from distgraph.classifier.evidence import Match
from distgraph.classifier.geometry import describe
from distgraph.classifier.library import Library, pack
from distgraph.classifier.predict import predict
from distgraph.classifier.residues import AHEAD, ANGLE, HAND
from distgraph.motifs.shape import spell
from distgraph.structure.elements import find_elements
from tests.classifier.builders import join, make_trace, turned


def sure_domains(model, trace):
    domains = sorted(find_domains(model, trace), key=lambda domain: domain.residues[0])
    return [
        (model.taxonomy.path(domain.references[0])[0], set(domain.residues.tolist()))
        for domain in domains
        if domain.confidence[0] >= 0.9
    ]


def test_held_out_chains_are_labelled_surely(model, traces, truth, held_out):
    prediction = predict(model, [traces[name] for name in held_out])["label"]
    assert prediction.labels.tolist() == [truth[name] for name in held_out]
    assert prediction.confidence.min() > 0.99
    best = prediction.classes[prediction.scores.toarray().argmax(axis=1)]
    assert best.tolist() == prediction.labels.tolist()


def test_mirror_images_and_coils_are_not(model, traces, held_out, rng):
    steps = rng.normal(size=(200, 3))
    coil = np.cumsum(3.8 * steps / np.linalg.norm(steps, axis=1, keepdims=True), axis=0)
    for ca in (coil, np.zeros((80, 3)), *(-traces[name].ca for name in held_out)):
        assert sure_domains(model, make_trace(ca)) == []


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_each_domain_of_a_chain_is_found(model, traces, truth, held_out, order, rng):
    names = [held_out[k] for k in order]
    ends = np.cumsum([0, *(len(traces[name]) for name in names)])
    found = sure_domains(model, join([traces[name] for name in names], rng))
    assert [label for label, _ in found] == [truth[name] for name in names]
    for (_, residues), start, end in zip(found, ends, ends[1:], strict=False):
        assert len(residues ^ set(range(start, end))) <= 0.1 * (end - start)


def test_a_domain_inserted_in_another_is_found(model, traces, truth, rng):
    host, guest = traces["1a5z_A"], traces["1m60_A"]
    both = join([host, guest], rng)
    order = np.r_[:150, len(host) : len(both), 150 : len(host)]
    found = sure_domains(model, make_trace(both.ca[order], both.types[order]))
    assert [label for label, _ in found] == [truth["1a5z_A"], truth["1m60_A"]]
    assert {0, len(both) - 1} <= found[0][1]


@pytest.mark.parametrize("one_chain", [False, True])
def test_a_complex_beyond_the_largest_domain_gives_every_copy(model, traces, rng, one_chain):
    unit = traces["1a0j_A"]
    ca = np.concatenate([turned(unit.ca, rng) + np.array([50 * k, 0, 0]) for k in range(12)])
    chains = "A" if one_chain else np.repeat(list("ABCDEFGHIJKL"), len(unit))
    assert len(sure_domains(model, make_trace(ca, np.tile(unit.types, 12), chains))) == 12


def test_a_region_of_low_plddt_is_not_matched(model, traces, truth, rng):
    first, second = traces["1a0j_A"], traces["1m60_A"]
    plddt = np.r_[np.full(len(first), 35), np.full(len(second), 90)].astype(np.float32)
    both = replace(join([first, second], rng), plddt=plddt)
    assert [label for label, _ in sure_domains(model, both)] == [truth["1m60_A"]]
    (guess,) = find_domains(model, replace(both, plddt=plddt * 0 + 35))
    assert guess.confidence.tolist() == [0]


def test_the_cut_is_the_weakest_of_all(traces):
    ca = traces["1a5z_A"].ca[:120]
    touching = (cdist(ca, ca) < 9) & (np.abs(np.subtract.outer(*[np.arange(120)] * 2)) >= 5)

    def attachment(start, end):
        inside = (np.arange(120) >= start) & (np.arange(120) < end)
        across, smaller = touching[inside][:, ~inside].sum(), min(end - start, 120 - end + start)
        return (across + 1) / smaller ** (2 / 3) * (1.5 if start > 0 and end < 120 else 1)

    cuts = [(a, b) for a, b in itertools.combinations(range(0, 121, 3), 2) if 30 <= b - a <= 90]
    assert weakest_cut(ca, 30)[1] == pytest.approx(min(attachment(*cut) for cut in cuts))


def test_hits_do_not_depend_on_how_the_library_is_divided(model, traces):
    rows = model.library.entries["row"]
    parts = [
        pack([model.library.profile(k) for k in range(part, len(rows), 3)], rows[part::3], part)
        for part in range(3)
    ]
    entries = np.concatenate([entries for _, entries in parts])
    divided = Library([records for records, _ in parts], entries[np.argsort(entries["row"])])
    (first,), (second,) = (
        find_domains(each, traces["1a0j_A"], 20)
        for each in (model, replace(model, library=divided))
    )
    assert first.references.tolist() == second.references.tolist()
    assert first.scores.tolist() == second.scores.tolist()


def test_shared_motifs_lie_together_and_touch_their_legs(model, traces):
    query = traces["1a0j_A"]
    match = Match.of(model.library, query, find_domains(model, query)[0])
    assert len(match.motifs) == 3
    for motif in match.motifs:
        assert 4 <= len(motif.shape) == len(motif.body) <= 12
        assert (np.diff(motif.body, axis=0) == 1).all()
        ours, theirs = motif.body.T
        assert np.linalg.norm(query.ca[ours] - match.moved[theirs], axis=1).max() < 3
        for side, ca in enumerate((query.ca, match.moved)):
            assert cdist(ca[motif.legs[:, side]], ca[motif.body[:, side]]).min(axis=1).max() < 7


def test_shape_letters_agree_with_dssp(traces):
    protein = traces["1a5z_A"]
    letters = np.array(list(spell(*describe(protein.ca).bends.T[[ANGLE, AHEAD, HAND]])))
    states = np.array(list(find_elements(protein).string))
    for state in "hs":
        assert (letters[states == state] == state).mean() > 0.7
