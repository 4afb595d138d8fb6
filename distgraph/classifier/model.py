"""A trained classifier."""

from dataclasses import dataclass

import numpy as np

from distgraph.classifier.library import Library
from distgraph.classifier.taxonomy import Taxonomy


@dataclass(frozen=True, eq=False)
class Model:
    library: Library
    taxonomy: Taxonomy  #: Of the library's references, in their order.
    calibration: np.ndarray  #: The weights of the confidence at each level.
