"""Chains made by joining two or three held-out domains of task A so that they touch."""

import re
import tempfile
from pathlib import Path

import pandas as pd

import distgraph
from benchmarks.classifier.data import at_level, held_out
from distgraph.io.structures import read_protein
from distgraph.seeds import generator
from tests.classifier.builders import join, write_trace

_CHAINS_PER_PART = 60
_COVERED = 0.8


def report():
    yield "Joined chains", "distgraph", "`aside` only", "Target"
    pieces, regions = (
        pd.concat(each) for each in zip(*map(_judge, held_out("by_family")), strict=True)
    )
    alone = pieces[pieces.alone]
    name = f"of {len(alone)} domains labelled rightly alone, still so, with {_COVERED:.0%} in range"
    yield name, float(alone.found.mean()), float(alone.found[alone.aside == 1].mean()), 0.9
    yield (
        f"of {len(regions)} labelled regions, spurious",
        float(regions.spurious.mean()),
        "",
        "≤ 0.050",
    )


def _judge(part):
    model, table = part
    rng = generator(0, "joined", table.index[0])
    table = table.assign(alone=at_level(table.label, "superfamily") == table.superfamily)
    pieces = []
    with tempfile.TemporaryDirectory() as folder:
        for number in range(_CHAINS_PER_PART):
            chosen = table.sample(2 + number % 2, random_state=rng)
            traces = [read_protein(Path(path)) for path in chosen.path]
            write_trace(join(traces, rng), Path(folder, f"chain{number}.pdb"))
            ends = pd.Series(map(len, traces)).cumsum().tolist()
            spans = [set(range(a + 1, b + 1)) for a, b in zip([0, *ends], ends, strict=False)]
            pieces.append(chosen.assign(chain=f"chain{number}", span=spans))
        regions = distgraph.classify(model, folder, workers=1).domains
    pieces, regions = pd.concat(pieces), regions[regions.label != "unknown"]
    regions = regions.assign(span=regions.residues.map(_numbers))
    pieces["found"] = [
        _found(piece, regions[regions.id == piece.chain]) for piece in pieces.itertuples()
    ]
    spurious = [
        _spurious(region, pieces[pieces.chain == region.id]) for region in regions.itertuples()
    ]
    return pieces, regions.assign(spurious=spurious)


def _numbers(residues):
    runs = re.findall(r":(\d+)(?:-(\d+))?", residues)
    return {n for first, last in runs for n in range(int(first), int(last or first) + 1)}


def _found(piece, regions):
    right = regions[at_level(regions.label, "superfamily") == piece.superfamily]
    return any(len(span & piece.span) >= _COVERED * len(piece.span) for span in right.span)


def _spurious(region, pieces):
    """A region is sound if most of it is one domain, and its label is true of that domain."""
    return not any(
        len(piece.span & region.span) > len(region.span) / 2
        and f"{piece.sccs}.".startswith(f"{region.label}.")
        for piece in pieces.itertuples()
    )
