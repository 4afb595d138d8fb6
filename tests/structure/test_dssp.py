import csv
import difflib
import re

import networkx as nx
import numpy as np
import pytest

from distgraph.io.structures import read_protein
from distgraph.structure import dssp
from distgraph.structure.elements import STRAND, find_elements
from distgraph.structure.protein import O
from tests.energy.proteins import (
    CYTOCHROME,
    DEHYDROGENASE,
    TRYPSIN,
    bundled,
    hard,
    join,
    take,
    with_atoms,
)
from tests.shared_data import data_file, data_set


def letters(protein):
    return "".join(dssp.CODE_LETTERS[code] for code in dssp.assign(protein).codes)


def test_assignments_agree_with_mkdssp():
    folder, agreeing, compared, listed = data_set("scop40mini"), 0, 0, 0
    with data_file("scop40mini-dssp.tsv").open() as table:
        for row in csv.DictReader(table, delimiter="\t"):
            protein = read_protein(folder / f"{row['id']}.ent")
            ours, theirs = letters(protein), re.sub("[TSP]", "-", row["ss8"])
            # mkdssp omits residues with an incomplete backbone.
            matcher = difflib.SequenceMatcher(a=protein.sequence, b=row["sequence"], autojunk=False)
            same = protein.sequence == row["sequence"]
            for a, b, size in [(0, 0, len(ours))] if same else matcher.get_matching_blocks():
                agreeing += sum(
                    map(str.__eq__, ours[a : a + size], theirs[b : b + size], strict=True)
                )
                compared += size
            listed += len(theirs)
    print(f"{agreeing} of {compared} residues agree")
    assert compared > 0.995 * listed
    assert agreeing > 0.999 * compared


@pytest.mark.parametrize("name", [CYTOCHROME, TRYPSIN, DEHYDROGENASE])
def test_elements_are_the_long_runs_and_sheets_their_components(name):
    protein = bundled(name)
    elements = find_elements(protein)
    runs = list(re.finditer("[HI]{4,}|E{2,}", letters(protein)))
    assert [(run.start(), run.end() - 1) for run in runs] == list(
        zip(elements.first, elements.last, strict=True)
    )
    assert [run.span() for run in re.finditer("h+|s+", elements.string)] == [r.span() for r in runs]

    strands = np.flatnonzero(elements.kinds == STRAND)
    owner = {residue: strand for strand in strands for residue in elements.residues([strand])}
    graph = nx.empty_graph(strands)
    bridges = dssp.assign(protein).bridges
    graph.add_edges_from((owner[i], owner[j]) for i, j, _ in bridges if {i, j} <= owner.keys())
    for number, sheet in enumerate(sorted(nx.connected_components(graph), key=min)):
        assert set(np.flatnonzero(elements.sheets == number)) == sheet


def test_an_amyloid_has_parallel_sheets_across_its_chains():
    protein = hard("2BEG.pdb")
    elements = find_elements(protein)
    members = elements.sheets == 0
    assert len(set(protein.chains[elements.first[members]])) == 5
    assert (elements.axes[members] @ elements.axes[members].T > 0.7).all()


def test_no_element_spans_a_gap():
    lysozyme = hard("1aki.pdb")
    assert find_elements(lysozyme).string[24:35] == "h" * 11
    atoms = lysozyme.atoms.copy()
    atoms[29, O] = np.nan
    assert find_elements(with_atoms(lysozyme, atoms)).string[28:31] == "lll"
    halves = join([take(lysozyme, slice(30)), take(lysozyme, slice(30, None))])
    assert find_elements(halves).string[29:31] == "ll"
