"""The non-bonded energy between each two elements of a protein, in kcal/mol."""

from dataclasses import dataclass

import numpy as np

from distgraph.energy import pairs
from distgraph.energy.forcefield import SCALED_BONDS, ff14sb
from distgraph.energy.model import Model, build_model
from distgraph.errors import UnsuitableError
from distgraph.settings.graphs import EnergyOptions
from distgraph.structure.elements import Elements, find_elements
from distgraph.structure.protein import Protein

COULOMB_CONSTANT = 332.0637  #: kcal·Å/(mol·e²)
DIELECTRIC_SLOPE = 4.0  #: The distance-dependent dielectric is this times r in ångströms.

#: About 50,000 residues. With no cut-off, time and memory grow as the square.
MOST_ELEMENTS = 4000


@dataclass(frozen=True, eq=False)
class Interactions(Elements):
    """Elements with I[A,B] = E[A,B] − E[A] − E[B], by term. The diagonals are zero."""

    van_der_waals: np.ndarray  #: float32 (m, m), symmetric
    coulomb: np.ndarray  #: float32 (m, m), symmetric

    @property
    def total(self) -> np.ndarray:
        return self.van_der_waals.astype(np.float64) + self.coulomb


def compute_interactions(protein: Protein, options: EnergyOptions) -> Interactions:
    """Sum ff14SB's non-bonded terms over the atom pairs across each two elements.

    There is no cut-off. Bonded terms that span two elements are left out.
    """
    elements = find_elements(protein)
    count = len(elements)
    if count > MOST_ELEMENTS:
        raise UnsuitableError(
            f"{count:,} helices and strands are more than the {MOST_ELEMENTS:,} that an energy "
            "graph may have; try --split-chains"
        )
    sums = np.zeros((2, count, count), np.float32)
    screened = options.dielectric == "distance"
    if count > 1:
        model = build_model(protein, elements)
        scales = np.zeros((SCALED_BONDS + 1, 2), np.float32)
        scales[SCALED_BONDS] = ff14sb().van_der_waals_14, ff14sb().coulomb_14
        cap = np.float32(options.clash_cap)
        pairs.sum_pairs(_atom_table(model), model.bounds, model.bonded, scales, cap, screened, sums)
    sums[1] *= COULOMB_CONSTANT / (DIELECTRIC_SLOPE if screened else options.permittivity)
    return Interactions(**vars(elements), van_der_waals=sums[0], coulomb=sums[1])


def _atom_table(model: Model) -> np.ndarray:
    field = ff14sb()
    atoms = np.empty((pairs.ROOT_DEPTH + 1, len(model.xyz)), np.float32)
    # Single precision keeps more digits near the origin.
    atoms[pairs.X : pairs.Z + 1] = (model.xyz - model.xyz[0]).T
    atoms[pairs.CHARGE] = model.charges
    atoms[pairs.HALF_SIGMA] = field.half_sigmas[model.templates, model.slots]
    atoms[pairs.ROOT_DEPTH] = field.root_depths[model.templates, model.slots]
    return atoms
