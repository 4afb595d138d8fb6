import pytest

from distgraph.errors import UsageError
from distgraph.motifs.matching import Matcher
from distgraph.motifs.notation import parse_motif
from tests.motifs.oracle import make_trace


@pytest.mark.parametrize(
    ("text", "canonical", "size"),
    [
        ("G[KT]-K-S[D]", "G[KT]-K-S[D]", 6),
        (" g[tk]-X-(ts)[K(ed)] ", "G[KT]-x-(ST)[(DE)K]", 7),
        ("(A)", "A", 1),
    ],
)
def test_motifs_are_read_into_one_form(text, canonical, size):
    motif = parse_motif(text)
    assert (str(motif), motif.size) == (canonical, size)


@pytest.mark.parametrize(
    ("text", "place"),
    [("", 0), ("GKS", 1), ("G[KB]", 3), ("G[K", 3), ("G[]", 2), ("G-", 2), ("G[KK]", 3), ("(A", 2)],
)
def test_a_mistake_is_pointed_at(text, place):
    with pytest.raises(UsageError) as error:
        parse_motif(text)
    assert str(error.value).splitlines()[-2:] == [f"  {text}", "  " + " " * place + "^"]


def test_legs_look_forward_and_bodies_stop_at_breaks():
    hairpin = [[0, 0, 0], [3.8, 0, 0], [7.6, 0, 0], [7.6, 5, 0], [3.8, 5, 0], [0, 5, 0]]
    texts = ["G[T]-K[DE]", "T[G]", "S-E", "x-(DT)"]
    matcher = Matcher([parse_motif(text) for text in texts], 7.0)
    assert list(matcher.occurrences(make_trace("GKSEDT", hairpin))) == [
        (0, range(2), [(0, 5), (1, 3), (1, 4)]),
        (3, range(3, 5), []),
        (3, range(4, 6), []),
    ]
