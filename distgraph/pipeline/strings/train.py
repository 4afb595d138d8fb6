"""Learning to predict a structure's graphlets from its secondary-structure string alone."""

from dataclasses import replace
from typing import Any, NamedTuple

import dask
import numpy as np

from distgraph.errors import DistgraphError
from distgraph.graphlets.notation import Graphlet
from distgraph.io.store import Shard
from distgraph.io.tables import Columns, stack
from distgraph.learn.detectors import Detectors, learn_plain, learn_weighted
from distgraph.learn.features import Features
from distgraph.learn.metrics import matthews, ratio
from distgraph.learn.splits import Split
from distgraph.pipeline.core.job import Inputs, Job, PathLike, Results
from distgraph.pipeline.core.tasks import once
from distgraph.pipeline.evaluation.plan import split_rows
from distgraph.pipeline.graphlets.energies import energy_layer
from distgraph.pipeline.graphlets.features import graphlet_features
from distgraph.pipeline.strings.model import FILE_NAME, StringPredictors
from distgraph.seeds import generator
from distgraph.settings.graphlets import GraphletOptions
from distgraph.settings.strings import TrainStringsSettings
from distgraph.structure.string_features import (
    COUNT_FEATURES,
    QUORUM,
    feature_names,
    string_features,
)

#: The predictors learn from a seeded sample of at most this many structures ...
MOST_STRUCTURES = 10_000
#: ... and there is one for at most this many graphlets, the commonest.
MOST_GRAPHLETS = 4_000
#: Numbers of helices and strands say the most, so their weights are shrunk the least.
QUORUM_EMPHASIS = 4.0
BEST = 10


class _Examples(NamedTuple):
    rows: np.ndarray  #: sorted
    table: np.ndarray  #: (rows, features of the string)
    present: np.ndarray  #: (rows, graphlets)
    graphlets: list[str]


class _Trial(NamedTuple):
    """One predictor on one split."""

    #: (4, graphlets): the test rows that are called rightly, are called, have it, and all.
    counts: np.ndarray
    best: np.ndarray  #: the graphlets that looked most predictable in the training part


def train_strings(inputs: Inputs, *, out: PathLike | None = None, **options: Any) -> Results:
    """Learn which graphlets a string of h, s and l implies, for `predict_graphlets`.

    `results.string_scores` has each graphlet's held-out MCC, and `results.string_summary` those of
    the ten best and of each shape, beside a predictor that knows only the numbers of elements.
    """
    with Job.open("train-strings", inputs, out, TrainStringsSettings.of(options)) as job:
        if not add_string_predictors(job):
            raise DistgraphError(job.results.findings[-1])
    return job.results


def add_string_predictors(job: Job) -> bool:
    """The stage that scores and saves the predictors. Says whether there was anything to learn."""
    examples, rows, graphlets = _gather(job)
    splits = list(split_rows(job, rows).values()) if graphlets else []
    if len(splits) == 0 or not all(len(split.train) for split in splits):
        job.finding(
            "No graphlet can be predicted from strings: that takes graphlets that are common "
            "(see --graphlet-support) among several groups of relatives (see --groups)."
        )
        return False
    predictors = ["weighted", *["plain"] * job.settings.plain_trees, "counts"]
    tasks = {p: [dask.delayed(_try)(examples, once(s), p) for s in splits] for p in predictors}
    final = dask.delayed(_learn)(examples, slice(None), "weighted")
    trials, detectors = job.compute("Predicting graphlets from strings", tasks, final)

    shapes = np.array([Graphlet.parse(name).shape for name in graphlets])
    scores = {predictor: _scores(each) for predictor, each in trials.items()}
    about = {"graphlet": graphlets, "shape": shapes}
    job.table("string_scores", stack({"predictor": p} | about | scores[p] for p in predictors))
    summaries = {p: _summarise(trials[p], scores[p]["mcc"], shapes) for p in predictors}
    job.table("string_summary", stack({"predictor": p} | summaries[p] for p in predictors))
    held_out = {name: scores["weighted"][name] for name in ("mcc", "precision", "recall")}
    saved = StringPredictors(np.array(graphlets), job.settings.nodes, detectors, **held_out)
    with job.writing(FILE_NAME) as path:
        saved.save(path)
    ours, baseline = summaries["weighted"], summaries["counts"]
    job.finding(
        f"From the secondary-structure string, the ten most predictable of {len(graphlets):,} "
        f"graphlets have a held-out MCC of {ours['mean_mcc'][0]:.3f}, and the median graphlet "
        f"{ours['median_mcc'][1]:.3f}; from the numbers of helices and strands alone, "
        f"{baseline['mean_mcc'][0]:.3f} and {baseline['median_mcc'][1]:.3f}."
    )
    return True


def _gather(job: Job) -> tuple[Any, np.ndarray, list[str]]:
    """The examples, which stay with the workers, and their rows and graphlets."""
    options = job.settings.only(GraphletOptions)
    options = replace(options, graphlet_kind=options.graphlet_kind or "plain")
    rows = np.arange(len(job.ids))
    if len(rows) > MOST_STRUCTURES:
        rows = np.sort(generator(job.settings.seed, "strings").permutation(rows)[:MOST_STRUCTURES])
        job.finding(f"The string predictors learn from a sample of {len(rows):,} structures.")
    (features,) = graphlet_features(job, [Split.whole(rows)], options)
    strings = [dask.delayed(_describe)(shard, once(options)) for shard in job.select(rows)]
    joined = dask.delayed(_join)(strings, features, job.settings.graphlet_support)
    with job.stage("Describing strings"):
        (examples,) = job.persist("Describing strings", joined)
        return examples, *job.compute("Describing strings", examples.rows, examples.graphlets)


def _describe(shard: Shard, options: GraphletOptions) -> tuple[np.ndarray, np.ndarray]:
    loaded = shard.load(energy_layer(options))
    usable = np.array([each is not None for each in loaded])
    return shard.rows[usable], string_features([e.string for e in loaded if e is not None])


def _join(
    parts: list[tuple[np.ndarray, np.ndarray]], features: Features, support: float
) -> _Examples:
    rows, table = (np.concatenate(each) for each in zip(*parts, strict=True))
    order = np.argsort(rows)
    matrix = features.matrix[rows[order]]
    supports = matrix.count_nonzero(axis=0)
    common = np.flatnonzero((supports >= max(1, support * len(rows))) & (supports < len(rows)))
    common = common[np.argsort(-supports[common], kind="stable")[:MOST_GRAPHLETS]]
    present = matrix[:, common].astype(bool).toarray()
    return _Examples(rows[order], table[order], present, [features.names[c] for c in common])


def _view(table: np.ndarray, predictor: str) -> np.ndarray:
    if predictor == "counts":
        return table[:, [feature_names().index(name) for name in COUNT_FEATURES]]
    return table


def _learn(examples: _Examples, chosen: Any, predictor: str) -> Detectors:
    table, present = _view(examples.table[chosen], predictor), examples.present[chosen]
    if predictor != "weighted":
        return learn_plain(table, present)
    emphasis = [QUORUM_EMPHASIS if name.startswith(QUORUM) else 1 for name in feature_names()]
    return learn_weighted(table, present, np.array(emphasis))


def _try(examples: _Examples, split: Split, predictor: str) -> _Trial:
    train, test = (np.searchsorted(examples.rows, rows) for rows in split)
    detectors = _learn(examples, train, predictor)
    called = detectors.chances(_view(examples.table[test], predictor)) >= detectors.cutoffs
    actual = examples.present[test]
    counts = np.sum([called & actual, called, actual, np.ones_like(actual)], axis=1)
    return _Trial(counts, np.argsort(-detectors.training_mccs, kind="stable")[:BEST])


def _scores(trials: list[_Trial]) -> Columns:
    both, called, actual, total = np.sum([trial.counts for trial in trials], axis=0)
    return {
        "support": actual,
        "mcc": matthews(both, called, actual, total),
        "precision": ratio(both, called),
        "recall": ratio(both, actual),
    }


def _summarise(trials: list[_Trial], mccs: np.ndarray, shapes: np.ndarray) -> Columns:
    """The ten best are those of each training part, scored on the part that it held out."""
    best = np.array([matthews(*trial.counts[:, trial.best]) for trial in trials])
    sets = {"ten best": best.mean(axis=0), "all": mccs}
    sets |= {shape: mccs[shapes == shape] for shape in np.unique(shapes).tolist()}
    return {
        "set": list(sets),
        "graphlets": [len(each) for each in sets.values()],
        "mean_mcc": [each.mean() for each in sets.values()],
        "median_mcc": [np.median(each) for each in sets.values()],
        "best_mcc": [each.max() for each in sets.values()],
    }
