"""Options of cross-validation and of the classifiers that it compares."""

from distgraph.settings.base import Settings, option


class EvaluationOptions(Settings):
    splits: str | None = option(
        None, "Take each structure's part from this column of a table.", metavar="FILE:COLUMN"
    )
    folds: int = option(5, "Parts to split the structures into.", low=2, high=100)
    min_class: int | None = option(
        None, "Score only classes with this many members: 10, or fewer in a small set.", low=1
    )
    max_splits: int = option(25, "The most questions that a tree may ask.", low=1, high=1000)
