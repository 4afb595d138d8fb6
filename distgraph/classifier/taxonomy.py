"""The labels of the references, as numbers."""

from dataclasses import dataclass

import numpy as np

from distgraph.learn.labels import Labels

UNLABELLED = -1
#: These levels say what a structure is made of, which can be true of a fold never seen.
_ABOVE_FOLD = ("class", "architecture")


@dataclass(frozen=True, eq=False)
class Taxonomy:
    classes: dict[str, np.ndarray]  #: For each level, coarse to fine, its labels in order.
    codes: np.ndarray  #: int32 (references, levels), positions in `classes` or UNLABELLED

    @classmethod
    def of(cls, labels: Labels) -> Taxonomy:
        classes = {level: np.unique(each[each != ""]) for level, each in labels.levels.items()}
        codes = [
            np.where(each != "", np.searchsorted(classes[level], each), UNLABELLED)
            for level, each in labels.levels.items()
        ]
        return cls(classes, np.stack(codes, axis=1).astype(np.int32))

    @property
    def levels(self) -> list[str]:
        return list(self.classes)

    @property
    def fold_level(self) -> int:
        """The coarsest level whose members look alike. Short of it, a structure is unknown."""
        above = sum(level in _ABOVE_FOLD for level in self.classes)
        return min(above, len(self.classes) - 1)

    def take(self, references: np.ndarray) -> Taxonomy:
        return Taxonomy(self.classes, self.codes[references])

    def path(self, reference: int) -> list[str]:
        """A reference's labels, as deep as they go."""
        pairs = zip(self.classes.values(), self.codes[reference].tolist(), strict=True)
        return [str(classes[code]) for classes, code in pairs if code != UNLABELLED]
