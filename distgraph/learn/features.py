"""Feature matrices with named columns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class Features:
    """Patterns by structure. The columns were chosen from the training rows of a split alone."""

    matrix: csr_array  #: one row for every structure of the job; nonzero where the pattern occurs
    names: list[str]  #: the text form of each column's pattern
