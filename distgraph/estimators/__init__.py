"""scikit-learn estimators whose samples are structures: paths, or gemmi or biotite objects.

They run in the calling process, as scikit-learn expects. For large sets use `distgraph.evaluate`.
"""

from distgraph.estimators.classifier import StructureClassifier
from distgraph.estimators.samples import read_structures
from distgraph.estimators.vectorizers import GraphletVectorizer, MotifVectorizer

__all__ = ["GraphletVectorizer", "MotifVectorizer", "StructureClassifier", "read_structures"]
