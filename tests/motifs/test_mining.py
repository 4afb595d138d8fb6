import numpy as np
import pytest

from distgraph.errors import UsageError
from distgraph.io.structures import read_protein
from distgraph.motifs.alphabet import make_alphabet
from distgraph.motifs.matching import Matcher
from distgraph.motifs.mining import Growth, mine
from distgraph.motifs.notation import LETTERS, parse_motif
from distgraph.motifs.populations import least_support
from distgraph.motifs.positions import Positions
from distgraph.settings.motifs import SIZE_CEILING, MotifOptions
from distgraph.structure.contacts import contact_pairs
from tests.motifs.oracle import brute_force, make_trace, motifs_of, random_trace
from tests.shared_data import data_file, data_set

FULL = make_alphabet("full")


def positions_of(traces, alphabet=FULL, distance=7.0):
    return Positions.of(traces, range(len(traces)), alphabet, distance)


def supports(growth, alphabet=FULL, population=0):
    nodes = growth.motifs()
    nodes = nodes[growth.populations[nodes] == population]
    return dict(zip(growth.forest.spell(nodes, alphabet), growth.supports[nodes], strict=True))


def counted(holders):
    return {motif: len(rows) for motif, rows in holders.items()}


@pytest.fixture(scope="module")
def g_proteins():
    lines = data_file("g-proteins-labels.tsv").read_text().splitlines()[1:]
    files = {path.stem: path for path in data_set("scop40mini").iterdir()}
    return [read_protein(files[line.split()[0]]) for line in lines]


@pytest.mark.parametrize("seed", range(12))
def test_any_sharding_of_several_populations_equals_brute_force(seed):
    rng = np.random.default_rng(seed)
    traces = [random_trace(rng, rng.integers(1, 30)) for _ in range(14)]
    alphabet = make_alphabet(["full", "AG,DK", "dayhoff"][seed % 3])
    sizes, keep = (int(rng.integers(1, 4)), int(rng.integers(3, 7))), bool(seed % 2)
    roots, thresholds = rng.integers(-1, 2, len(traces)), rng.integers(1, 4, 2)
    whole = positions_of(traces, alphabet)
    cuts = np.sort(rng.integers(0, len(traces), seed % 5))
    blocks = [whole.take(rows) for rows in np.split(rng.permutation(len(traces)), cuts)]

    growth = Growth.start(
        thresholds, MotifOptions.of({"motif_sizes": sizes, "keep_redundant": keep})
    )
    while not growth.finished:
        growth = growth.grow(sum(growth.count(block, roots) for block in blocks))

    for population, least in enumerate(thresholds):
        members = [trace for trace, root in zip(traces, roots, strict=True) if root == population]
        expected = brute_force(members, least, sizes, alphabet, keep_redundant=keep)
        assert supports(growth, alphabet, population) == counted(expected)


def test_merged_populations_are_found_wherever_they_occur():
    rng = np.random.default_rng(1)
    traces = [random_trace(rng, 25) for _ in range(10)]
    positions = positions_of(traces)
    growth = Growth.start([3, 3], MotifOptions.of({"motif_sizes": "3-5"}))
    while not growth.finished:
        growth = growth.grow(growth.count(positions, np.arange(10) % 2))
    tree, nodes = growth.forest.merge(growth.motifs())
    assert list(tree.spell(nodes, FULL)) == list(growth.forest.spell(growth.motifs(), FULL))

    nodes = np.unique(nodes)
    holders = brute_force(traces, 1, (3, 5), FULL, keep_redundant=True)
    expected = [holders[name] for name in tree.spell(nodes, FULL)]
    columns, pointers = tree.presence(positions, nodes)
    for row, held in enumerate(np.split(columns, pointers[1:-1])):
        assert held.tolist() == [column for column, rows in enumerate(expected) if row in rows]
    by_group = tree.tally(positions, np.zeros(10, int), np.arange(10) // 3)[nodes]
    assert by_group.tolist() == [len({row // 3 for row in rows}) for rows in expected]


def test_real_domains_equal_brute_force(g_proteins):
    traces = g_proteins[:12]
    growth = mine(
        positions_of(traces), MotifOptions.of({"min_support": 0.25, "motif_sizes": "3-5"})
    )
    assert supports(growth) == counted(brute_force(traces, 3, (3, 5), FULL))


@pytest.mark.parametrize(
    ("support", "sizes", "expected"), [(0.3, "3-7", (546, 543, 2)), (0.1, "3-", (11770, 9439, 307))]
)
def test_reference_counts_of_the_g_proteins(g_proteins, support, sizes, expected):
    def count(distance, keep):
        options = {"min_support": support, "motif_sizes": sizes, "keep_redundant": keep}
        return len(
            mine(positions_of(g_proteins, FULL, distance), MotifOptions.of(options)).motifs()
        )

    assert (count(7.0, True), count(7.0, False), count(None, True)) == expected


@pytest.mark.parametrize("name", ["full", "murphy15"])
def test_search_agrees_with_the_supports(g_proteins, name):
    alphabet = make_alphabet(name)
    mined = supports(
        mine(positions_of(g_proteins, alphabet), MotifOptions(min_support=0.5)), alphabet
    )
    matcher = Matcher([parse_motif(text) for text in mined], 7.0)
    held = [list({hit.motif for hit in matcher.occurrences(trace)}) for trace in g_proteins]
    assert np.bincount(np.concatenate(held).astype(int)).tolist() == list(mined.values())


def test_occurrence_totals_count_every_motif_at_every_place():
    # With twenty different letters, no motif can occur twice.
    trace = make_trace(LETTERS + "X", random_trace(np.random.default_rng(3), 21).ca)
    sizes = [motif.size for motif in motifs_of(trace, 5, FULL, 7.0)]
    assert positions_of([trace] * 2).occurrences(5).tolist() == (2 * np.bincount(sizes)).tolist()


def test_a_flood_stops_with_the_smaller_sizes_whole():
    traces = [random_trace(np.random.default_rng(0), 60, LETTERS)] * 3
    growth = mine(positions_of(traces), MotifOptions.of({"motif_sizes": "3-", "max_motifs": 5000}))
    assert growth.flooded
    assert len(growth.forest) <= 5001
    assert supports(growth) == counted(brute_force(traces, 1, (3, growth.forest.depth), FULL))


@pytest.mark.parametrize("excess", [0, 1])
def test_endless_motifs_stop_at_the_ceiling(excess):
    length = SIZE_CEILING + excess
    rod = make_trace("A" * length, np.arange(length)[:, None] * [3.8, 0, 0])
    growth = mine(positions_of([rod]), MotifOptions.of({"motif_sizes": "3-"}))
    assert (growth.flooded, growth.forest.depth) == (bool(excess), SIZE_CEILING)


def test_least_support_is_not_moved_by_rounding():
    assert [least_support(*case) for case in [(0.07, 100), (0.3, 61), (0.0, 9)]] == [7, 19, 1]


@pytest.mark.parametrize("spread", [0.5, 12])
def test_contacts_equal_all_against_all(spread):
    points = np.random.default_rng(0).normal(0, spread, (200, 3)).astype(np.float32)
    near = np.linalg.norm(points[:, None].astype(float) - points, axis=2) < 7
    assert sorted(contact_pairs(points, 7).tolist()) == np.argwhere(np.triu(near, 1)).tolist()


def test_a_matrix_groups_like_with_like():
    groups = make_alphabet("BLOSUM62:12")
    assert len(groups) == 12
    assert sorted("".join(groups)) == list(LETTERS)
    assert "ILMV" in groups


@pytest.mark.parametrize("name", ["murphy", "IL,LV", "BLOSUM62", "BLOSUM62:1", "IB", ""])
def test_bad_alphabets_are_refused(name):
    with pytest.raises(UsageError, match="alphabet"):
        MotifOptions(alphabet=name)
