"""Class labels, flat or hierarchical, aligned with the structures of a collection."""

from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True, eq=False)
class Labels:
    """Each array holds one string for each structure, empty where it has no label."""

    #: The hierarchy, coarse to fine. A value is a whole prefix: `c.37` at the level `fold`.
    levels: dict[str, np.ndarray]
    #: Further label columns, each a flat target of its own.
    extra: dict[str, np.ndarray] = field(default_factory=dict)
    #: What a label is called, as in `{"a.1": "Globin-like"}`, where known.
    names: dict[str, str] = field(default_factory=dict)

    @property
    def targets(self) -> dict[str, np.ndarray]:
        return self.levels | self.extra

    @property
    def labelled(self) -> np.ndarray:
        return next(iter(self.levels.values())) != ""

    @property
    def deepest(self) -> np.ndarray:
        """The finest label that each structure has."""
        deepest, *finer = self.levels.values()
        for level in finer:
            deepest = np.where(level != "", level, deepest)
        return deepest

    def take(self, rows: np.ndarray) -> Labels:
        return Labels(
            {level: values[rows] for level, values in self.levels.items()},
            {target: values[rows] for target, values in self.extra.items()},
            self.names,
        )
