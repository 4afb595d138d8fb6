"""The non-bonded energy between each two elements of a protein, in kcal/mol."""

from dataclasses import dataclass

import numpy as np

from distgraph.structure.elements import Elements


@dataclass(frozen=True, eq=False)
class Interactions(Elements):
    """Elements with I[A,B] = E[A,B] − E[A] − E[B], by term. The diagonals are zero."""

    van_der_waals: np.ndarray  #: float32 (m, m), symmetric
    coulomb: np.ndarray  #: float32 (m, m), symmetric

    @property
    def total(self) -> np.ndarray:
        return self.van_der_waals.astype(np.float64) + self.coulomb
