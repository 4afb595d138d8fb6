"""Options of ant-motif mining and search."""

import re
from typing import ClassVar, Literal

from distgraph.errors import UsageError
from distgraph.settings.base import Settings, Sizes, option
from distgraph.settings.common import Common, Labelled
from distgraph.settings.graphs import GraphOptions

#: Amino acids that count as one. The Murphy sets are from Murphy, Wallqvist and Levy (2000).
ALPHABETS = {
    "full": "",
    "murphy15": "ILMV,FY,KR",
    "murphy10": "ILMV,ST,FWY,DENQ,KR",
    "dayhoff": "AGPST,DENQ,FWY,HKR,ILMV",
}
MATRIX_ALPHABET = re.compile(r"(BLOSUM(?:45|50|62|80|90)|PAM(?:30|70|120|250)):([2-9]|1\d|20)")
_OWN_ALPHABET = re.compile(r"(?!.*(\w).*\1)[AC-IK-NP-TVWY]+(,[AC-IK-NP-TVWY]+)*")

#: The value of `motif_level` that mines all structures together.
POOLED = "none"
#: No motif is grown past this many nodes, even where the upper size is open.
SIZE_CEILING = 100


class ContactOptions(Settings):
    contact_distance: float = option(
        7.0, "Residues touch when their Cα atoms are closer than this, in Å.", low=3, high=15
    )


class MotifOptions(ContactOptions):
    motif_sizes: Sizes = option(
        Sizes(3, 7), "Motif sizes, as body residues plus legs. `3-` has no upper end."
    )
    min_support: float = option(
        0.3, "The share of structures, or of a class, that must hold a motif.", low=0, high=1
    )
    keep_redundant: bool = option(
        False, "Keep a motif even when a larger one occurs in exactly the same structures."
    )
    alphabet: str = option(
        "full",
        f"Amino acids that count as one: {', '.join(ALPHABETS)}, your own groups (ILMV,DE,KR), "
        "or a matrix and a number of groups (BLOSUM62:12).",
    )
    motif_level: str | None = option(
        None,
        "The label level within whose classes motifs are mined, or `none` to mine all structures "
        "together. By default the superfamily, or else the finest level.",
        metavar="LEVEL",
    )
    motif_classes: int = option(200, "Mine at most this many classes, the largest.", low=1)
    max_motifs: int = option(
        1_000_000, "Stop when more motifs than this are frequent.", low=1, high=50_000_000
    )
    subgraph_timeout: float = option(120, "Seconds allowed for mining subgraphs.", low=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        known = self.alphabet.lower() in ALPHABETS
        if not known and not any(
            form.fullmatch(self.alphabet.upper()) for form in (MATRIX_ALPHABET, _OWN_ALPHABET)
        ):
            raise UsageError(
                f"alphabet: {self.alphabet!r} is none of {', '.join(ALPHABETS)}, groups that name "
                "each amino acid at most once (ILMV,DE,KR), or BLOSUM45/50/62/80/90 or "
                "PAM30/70/120/250 with 2 to 20 groups (BLOSUM62:12)"
            )
        if self.motif_sizes.smallest > SIZE_CEILING:
            raise UsageError(f"motif-sizes: a motif has at most {SIZE_CEILING} nodes")


class MotifsSettings(Labelled, MotifOptions):
    aliases: ClassVar[dict[str, str]] = {"sizes": "motif_sizes", "level": "motif_level"}

    kind: Literal["ant", "sequential", "subgraph"] = option(
        "ant", "Bodies with legs, bodies alone, or any subgraph (needs the `subgraphs` extra)."
    )


class FindSettings(Common, ContactOptions, GraphOptions):
    max_occurrences: int = option(
        1_000_000, "Stop when there are more occurrences than this.", low=1
    )


class AntMotifPaperSettings(Labelled, MotifOptions):
    families: tuple[str, ...] = option(
        (), "The labels to set, one at a time, against as many random others.", metavar="LABEL"
    )
    folds: int = option(5, "Parts to split each set into.", low=2, high=100)
    repeats: int = option(5, "Times to split afresh.", low=1, high=100)
    alphabets: tuple[str, ...] = option(
        (), "Further alphabets to try ant-motifs with: presets or matrices.", metavar="NAME"
    )
    subgraph_size: int = option(
        0, "The largest subgraphs to classify with; 0 leaves subgraphs out.", low=0
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.families:
            raise UsageError("name the --families, or use --job jobs/ant-motif-paper.toml")
        if 0 < self.subgraph_size < self.motif_sizes.smallest:
            raise UsageError("--subgraph-size is below the smallest of --motif-sizes")
        for alphabet in self.alphabets:
            MotifOptions(alphabet=alphabet)
