"""A query and its match as one structure file, with scripts that colour their shared motifs."""

from pathlib import Path

import gemmi
import numpy as np

from distgraph.classifier.evidence import Match
from distgraph.structure.protein import RESIDUE_NAMES, Trace

_CHAINS = "Q", "M"  # Query and match.
_COLOURS = "red", "orange", "magenta"  # Names that both viewers know.


def write_superposition(stem: Path, match: Match) -> None:
    """Write `stem.cif`, `stem.pml` and `stem.cxc`. The stem's name must be plain ASCII.

    Residues are numbered from 1 along each side, since authors' numbers repeat across chains.
    """
    structure, model = gemmi.Structure(), gemmi.Model(1)
    for name, trace in zip(_CHAINS, (match.query, match.reference), strict=True):
        model.add_chain(_chain(name, trace))
    structure.add_model(model)
    structure.name = stem.name
    structure.setup_entities()
    file = f"{stem.name}.cif"
    (stem.parent / file).write_text(structure.make_mmcif_document().as_string())
    pymol = [f"load {file}, pair", "set cartoon_trace_atoms, 1", "as cartoon", "cartoon tube"]
    pymol += ["color gray80, chain Q", "color lightblue, chain M"]
    chimerax = [f"open {file}", "show atoms", "style stick", "color /Q lightgray"]
    chimerax += ["color /M lightblue"]
    for motif, colour in zip(match.motifs, _COLOURS, strict=False):
        for side, chain in enumerate(_CHAINS):
            body, legs = _numbers(motif.body[:, side]), _numbers(motif.legs[:, side])
            pymol.append(f"color {colour}, chain {chain} and resi {'+'.join(body)}")
            chimerax.append(f"color /{chain}:{','.join(body)} {colour}")
            if legs:
                pymol.append(f"show spheres, chain {chain} and resi {'+'.join(legs)}")
                chimerax.append(f"style /{chain}:{','.join(legs)} ball")
    pymol += ["set sphere_scale, 0.4", "orient chain M"]
    chimerax.append("view /M")
    for suffix, lines in (("pml", pymol), ("cxc", chimerax)):
        (stem.parent / f"{stem.name}.{suffix}").write_text("\n".join(lines) + "\n")


def _numbers(positions: np.ndarray) -> list[str]:
    return [str(position + 1) for position in positions.tolist()]


def _chain(name: str, trace: Trace) -> gemmi.Chain:
    chain, atom = gemmi.Chain(name), gemmi.Atom()
    atom.name, atom.element = "CA", gemmi.Element("C")
    for number, (kind, point) in enumerate(zip(trace.types, trace.ca.tolist(), strict=True), 1):
        residue = gemmi.Residue()
        residue.name, residue.seqid = RESIDUE_NAMES[kind], gemmi.SeqId(number, " ")
        residue.label_seq, residue.het_flag = number, "A"
        atom.pos = gemmi.Position(*point)
        residue.add_atom(atom)
        chain.add_residue(residue)
    return chain
