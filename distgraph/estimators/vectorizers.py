"""Structures as sparse vectors of the graphlets or motifs that are frequent in a training set."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from distgraph.energy.interactions import Interactions, compute_interactions
from distgraph.errors import UnsuitableError, UsageError
from distgraph.estimators.samples import StructureEstimator, read_structures
from distgraph.graphlets.census import Census
from distgraph.graphlets.counting import count_graphlets, count_matrix
from distgraph.graphlets.notation import name_graphlets
from distgraph.learn.models import presence
from distgraph.motifs.alphabet import make_alphabet
from distgraph.motifs.catalogue import Catalogue
from distgraph.motifs.mining import mine
from distgraph.motifs.populations import Populations, least_support
from distgraph.motifs.positions import Positions
from distgraph.settings.graphlets import GraphletOptions
from distgraph.settings.motifs import MotifOptions, MotifsSettings
from distgraph.structure.protein import Protein


class GraphletVectorizer(TransformerMixin, StructureEstimator):
    """Counts of the graphlets that `min_support` of the training structures have.

    With `binary`, presence takes the place of counts. The other parameters are the options of
    `distgraph graphlets`. A structure with only Cα atoms has no graphlets.
    """

    def __init__(
        self,
        *,
        graphlet_kind: str = "both",
        graphlet_sizes: Any = str(GraphletOptions.graphlet_sizes),
        topological_sizes: Any = str(GraphletOptions.topological_sizes),
        nodes: str = GraphletOptions.nodes,
        dielectric: str = GraphletOptions.dielectric,
        min_support: float = 0.01,
        binary: bool = False,
    ) -> None:
        self.graphlet_kind = graphlet_kind
        self.graphlet_sizes = graphlet_sizes
        self.topological_sizes = topological_sizes
        self.nodes = nodes
        self.dielectric = dielectric
        self.min_support = min_support
        self.binary = binary

    def fit(self, X: Iterable[Any], y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Iterable[Any], y: Any = None) -> sparse.csr_array:
        if not 0 <= self.min_support <= 1:
            raise UsageError(f"min_support is a share from 0 to 1, not {self.min_support}")
        shared = self.get_params().keys() & GraphletOptions.options().keys()
        self.options_ = GraphletOptions.of({name: getattr(self, name) for name in shared})
        proteins = read_structures(X)
        census = self._count(proteins)
        codes, supports = np.unique(census.codes, return_counts=True)
        self.codes_ = codes[supports >= least_support(self.min_support, len(proteins))]
        return self._matrix(census, len(proteins))

    def transform(self, X: Iterable[Any]) -> sparse.csr_array:
        check_is_fitted(self, "codes_")
        proteins = read_structures(X)
        return self._matrix(self._count(proteins), len(proteins))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self, "codes_")
        return np.array(name_graphlets(self.codes_), object)

    def _count(self, proteins: list[Protein]) -> Census:
        structures = list(map(self._interactions, proteins))
        return count_graphlets(structures, self.options_, self.options_.kinds("both"))

    def _interactions(self, protein: Protein) -> Interactions | None:
        try:
            return compute_interactions(protein, self.options_)
        except UnsuitableError:
            return None

    def _matrix(self, census: Census, rows: int) -> sparse.csr_array:
        counts = count_matrix(census, rows, self.codes_)
        return presence(counts) if self.binary else counts


class MotifVectorizer(TransformerMixin, StructureEstimator):
    """Presence of the `ant` or `sequential` motifs that `min_support` of the training set has.

    Given `y`, motifs are mined within each class. The parameters are the options of
    `distgraph motifs`.
    """

    def __init__(
        self,
        *,
        kind: str = "ant",
        motif_sizes: Any = str(MotifOptions.motif_sizes),
        min_support: float = MotifOptions.min_support,
        contact_distance: float = MotifOptions.contact_distance,
        alphabet: str = MotifOptions.alphabet,
        keep_redundant: bool = MotifOptions.keep_redundant,
        max_motifs: int = MotifOptions.max_motifs,
    ) -> None:
        self.kind = kind
        self.motif_sizes = motif_sizes
        self.min_support = min_support
        self.contact_distance = contact_distance
        self.alphabet = alphabet
        self.keep_redundant = keep_redundant
        self.max_motifs = max_motifs

    def fit(self, X: Iterable[Any], y: Any = None) -> Self:
        self.options_ = options = MotifsSettings.of(self.get_params())
        if options.kind == "subgraph":
            raise UsageError("kind is ant or sequential; for subgraphs use distgraph.evaluate")
        positions = self._positions(X)
        check_consistent_length(positions.rows, y)
        classes = None if y is None else Populations.by_class(np.asarray(y).astype(str), options)
        growth = mine(positions, options, classes)
        if growth.flooded:
            raise UsageError("too many motifs are frequent; raise min_support or lower motif_sizes")
        self.catalogue_ = Catalogue.of(growth)
        return self

    def transform(self, X: Iterable[Any]) -> sparse.csr_array:
        check_is_fitted(self, "catalogue_")
        return presence(self.catalogue_.presence(self._positions(X)))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self, "catalogue_")
        return self.catalogue_.names()

    def _positions(self, X: Iterable[Any]) -> Positions:
        proteins, options = read_structures(X), self.options_
        distance = options.contact_distance if options.kind == "ant" else None
        rows = np.arange(len(proteins))
        return Positions.of(proteins, rows, make_alphabet(options.alphabet), distance)
