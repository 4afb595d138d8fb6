"""What an evaluation holds out, and which classes it scores."""

from dataclasses import dataclass

import numpy as np

from distgraph.errors import DistgraphError, UsageError
from distgraph.io.labels import read_column
from distgraph.learn.scorecard import Target
from distgraph.learn.splits import UNUSED, Split, deal_splits, hold_out_each
from distgraph.pipeline.core.job import Job
from distgraph.seeds import generator
from distgraph.wording import at_level, counted

#: More distinct parts than this means that the column holds something else, such as ids.
MOST_PARTS = 100


@dataclass(frozen=True, eq=False)
class Plan:
    #: By repeat, counted from 1, and the name of the part that is held out.
    splits: dict[tuple[int, str], Split]
    targets: list[Target]
    #: The scorable targets for the final models, which also take the classes that lie in one part.
    shown: list[Target]

    @property
    def scorable(self) -> list[Target]:
        return [target for target in self.targets if target.scorable]

    @property
    def whole(self) -> Split:
        """Every row in use, for the final models that are shown but never scored."""
        return Split.whole(next(iter(self.splits.values())).rows)

    def required(self) -> Plan:
        """This plan, for a command that has no other result to give."""
        if not self.scorable:
            raise DistgraphError("\n  ".join(["nothing can be scored", *self.remarks()]))
        return self

    def remarks(self) -> list[str]:
        """What is left out, in plain words."""
        remarks = []
        for target in self.targets:
            reasons = {
                "with too few members (see --min-class)": target.too_small,
                "whose members are all relatives or all in one part (see --groups, --splits)": (
                    target.undivided
                ),
            }
            left_out = [f"{counted(n, 'class')} {why}" for why, n in reasons.items() if n]
            if left_out:
                remarks.append(f"Scores{at_level(target.name)} leave out {' and '.join(left_out)}.")
            if not target.scorable:
                remarks.append(
                    f"Nothing is scored{at_level(target.name)}, as that takes two classes."
                )
        return remarks


def plan_evaluation(job: Job, repeats: int = 1, holdout: float | None = None) -> Plan:
    labels = job.require_labels().targets
    rows = np.flatnonzero(np.any([values != "" for values in labels.values()], axis=0))
    splits = split_rows(job, rows, repeats, holdout)
    each, min_class = list(splits.values()), job.settings.min_class
    targets = [Target.of(name, labels[name], each, min_class) for name in labels]
    unsplit = [Split(each[0].rows, each[0].rows)]
    shown = [Target.of(t.name, labels[t.name], unsplit, min_class) for t in targets if t.scorable]
    return Plan(splits, targets, shown)


def split_rows(
    job: Job, rows: np.ndarray, repeats: int = 1, holdout: float | None = None
) -> dict[tuple[int, str], Split]:
    """The splits that the user gave, or else grouped by relatives and stratified by any labels."""
    if job.settings.splits and not holdout:
        return _given_splits(job, rows)
    labels = job.labels
    strata = list((labels.extra | labels.levels).values()) if labels else []
    shares = np.array([holdout, 1 - holdout]) if holdout else np.ones(job.settings.folds)
    splits = {}
    for repeat in range(1, repeats + 1):
        rng = generator(job.settings.seed, "splits", repeat)
        dealt = deal_splits(rows, strata, job.groups, shares, rng)
        for number, split in enumerate(dealt[:1] if holdout else dealt, 1):
            splits[repeat, str(number)] = split
    return splits


def _given_splits(job: Job, rows: np.ndarray) -> dict[tuple[int, str], Split]:
    column = read_column(job.settings.splits, job.ids, job.collection.parents)
    placed = rows[column[rows] != ""]
    names, codes = np.unique(column[placed], return_inverse=True)
    if not 2 <= len(names) <= MOST_PARTS:
        raise UsageError(
            f"--splits {job.settings.splits} must put the structures in 2 to "
            f"{MOST_PARTS} parts, not {len(names):,}"
        )
    if len(placed) < len(rows):
        unplaced = counted(len(rows) - len(placed), "structure")
        job.finding(f"The evaluation leaves out {unplaced} with no part in --splits.")
    parts = np.full(len(job.ids), UNUSED)
    parts[placed] = codes
    splits = list(zip(names.tolist(), hold_out_each(parts), strict=True))
    if [name.lower() for name, _ in splits] == ["test", "train"]:
        del splits[1]
    return {(1, name): split for name, split in splits}
