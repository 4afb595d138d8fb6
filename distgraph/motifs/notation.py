"""Ant-motifs as text.

`G[KT]-K-S[D]` is the run Gly-Lys-Ser, whose Gly touches a later Lys and a later Thr, and whose Ser
touches a later Asp. Wherever a letter may stand, `(ST)` means either and `x` means any residue.
"""

from typing import NamedTuple, NoReturn

from distgraph.errors import UsageError
from distgraph.structure.protein import AMINO_ACIDS, UNKNOWN

LETTERS = AMINO_ACIDS[:UNKNOWN]
ANY = "x"


class Site(NamedTuple):
    """One body residue. Each choice is a sorted string of the amino acids that fit, or ANY."""

    residue: str
    legs: tuple[str, ...] = ()

    def __str__(self) -> str:
        legs = "".join(map(write_choice, self.legs))
        return write_choice(self.residue) + (f"[{legs}]" if legs else "")


class Motif(NamedTuple):
    body: tuple[Site, ...]

    @property
    def size(self) -> int:
        return sum(1 + len(site.legs) for site in self.body)

    def __str__(self) -> str:
        return "-".join(map(str, self.body))


def write_choice(choice: str) -> str:
    return choice if len(choice) == 1 else f"({choice})"


def parse_motif(text: str) -> Motif:
    """Read a motif. A mistake raises a UsageError that points at its place."""
    return _Parser(text.strip()).motif()


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.place = 0

    def motif(self) -> Motif:
        body = [self.site()]
        while self.place < len(self.text):
            if not self.accept("-"):
                self.fail("expected '-' between body residues, as in G[KT]-K-S[D]")
            body.append(self.site())
        return Motif(tuple(body))

    def site(self) -> Site:
        residue = self.choice("an amino acid's letter")
        legs: list[str] = []
        if self.accept("["):
            while not legs or not self.accept("]"):
                start = self.place
                leg = self.choice("a leg's letter or ']'" if legs else "a leg's letter")
                if leg in legs:
                    self.place = start
                    self.fail("a residue has each kind of leg only once")
                legs.append(leg)
        return Site(residue, tuple(sorted(legs)))

    def choice(self, expected: str) -> str:
        if self.accept("xX"):
            return ANY
        if not self.accept("("):
            return self.letter(expected)
        letters = {self.letter("an amino acid's letter")}
        while not self.accept(")"):
            letters.add(self.letter("an amino acid's letter or ')'"))
        return "".join(sorted(letters))

    def letter(self, expected: str) -> str:
        if not self.accept(LETTERS + LETTERS.lower()):
            found = self.text[self.place : self.place + 1]
            self.fail(f"expected {expected}, " + (f"not {found!r}" if found else "but it ends"))
        return self.text[self.place - 1].upper()

    def accept(self, characters: str) -> bool:
        found = self.place < len(self.text) and self.text[self.place] in characters
        self.place += found
        return found

    def fail(self, problem: str) -> NoReturn:
        raise UsageError(
            f"cannot read the motif at character {self.place + 1}: {problem}\n"
            f"  {self.text}\n  {' ' * self.place}^"
        )
