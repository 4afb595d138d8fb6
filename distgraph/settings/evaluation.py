"""Options of cross-validation and of the classifiers that it compares."""

from itertools import product
from typing import Literal, NamedTuple

from distgraph.errors import UsageError
from distgraph.settings.base import Settings, option
from distgraph.settings.classifier import ClassifierOptions
from distgraph.settings.common import Labelled
from distgraph.settings.graphlets import GraphletOptions
from distgraph.settings.motifs import MotifOptions

FeatureKind = Literal["graphlets", "ant", "sequential", "subgraph", "shape"]
ClassifierName = Literal["tree", "svm", "bayes", "neural", "match"]

#: The ant-motif paper repeats its cross-validation this often.
MOTIF_REPEATS = 5
#: The classifier that goes with each kind of features, unless another is named.
USUAL_CLASSIFIERS = {
    "graphlets": "tree",
    "ant": "svm",
    "sequential": "svm",
    "subgraph": "svm",
    "shape": "match",
}


class Method(NamedTuple):
    features: str
    classifier: str

    @property
    def possible(self) -> bool:
        return (self.features == "shape") == (self.classifier == "match")


class SplitOptions(Settings):
    splits: str | None = option(
        None,
        "Take each structure's part from this column of a table. Each part is held out in turn, "
        "but of `train` and `test` only the second.",
        metavar="FILE:COLUMN",
    )
    folds: int = option(5, "Parts to split the structures into.", low=2, high=100)


class EvaluationOptions(SplitOptions):
    min_class: int | None = option(
        None, "Score only classes with this many members: 10, or fewer in a small set.", low=1
    )
    max_splits: int = option(25, "The most questions that a tree may ask.", low=1, high=1000)


class EvaluateSettings(
    Labelled, GraphletOptions, MotifOptions, ClassifierOptions, EvaluationOptions
):
    features: tuple[FeatureKind, ...] = option(
        (), "What describes a structure. By default graphlets, or shape for `match`."
    )
    classifier: tuple[ClassifierName, ...] = option(
        (), "What learns from it. By default tree for graphlets, match for shape and else svm."
    )
    repeats: int | None = option(
        None, "Times to split afresh: 5 for residue motifs alone, and else 1.", low=1, high=100
    )
    holdout: float | None = option(
        None, "Test on this share of the structures, in place of folds.", low=0.05, high=0.95
    )
    regularise: bool = option(
        False, "Choose each tree's graphlet size and minimum split size as the graphlet paper does."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        methods = self.methods
        if {*self.features, *self.classifier} - {name for method in methods for name in method}:
            raise UsageError("--features shape and --classifier match go only with each other")
        if self.splits and (self.holdout or (self.repeats or 1) > 1):
            raise UsageError("--splits fixes the parts, so leave out --repeats and --holdout")
        trees = {method.features for method in methods if method.classifier == "tree"}
        if self.regularise and trees != {"graphlets"}:
            raise UsageError("--regularise is for --features graphlets --classifier tree")

    @property
    def methods(self) -> list[Method]:
        """Every possible pair of the features and classifiers named, once."""
        kinds = self.features or ["shape" if c == "match" else "graphlets" for c in self.classifier]
        kinds = kinds or ["graphlets"]
        usual = [(kind, USUAL_CLASSIFIERS[kind]) for kind in kinds]
        pairs = dict.fromkeys(product(kinds, self.classifier) if self.classifier else usual)
        return [method for method in map(Method._make, pairs) if method.possible]

    @property
    def repeat_count(self) -> int:
        motifs_alone = all(kind not in ("graphlets", "shape") for kind, _ in self.methods)
        return self.repeats or (MOTIF_REPEATS if motifs_alone else 1)
