"""Cross-validation: its accuracy and cost on scop40mini, and its growth on synthetic matrices.

python -m benchmarks.learning [trees] [defaults] [strings] [paper] [scale]
"""

import resource
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

import distgraph
from benchmarks.measure import run_distgraph, yardstick
from distgraph.learn.features import Features
from distgraph.learn.scorecard import Target
from distgraph.learn.splits import deal_parts, hold_out_each
from distgraph.pipeline.evaluation.tasks import Learner
from tests.shared_data import ROOT, data_file, data_set

LABELS, SPLITS = data_file("scop40mini-labels.tsv"), data_file("scop40mini-splits.tsv")


def command(name, table, out, *options):
    cost = run_distgraph(name, data_set("scop40mini"), "--labels", LABELS, "--out", out, *options)
    print(pd.read_csv(out / f"{table}.tsv", sep="\t").round(3).to_string(index=False))
    print(f"{name}: {cost}; {cost.wall / yardstick():.0f} Y wall")


def trees(out):
    command("evaluate", "evaluation", out, "--splits", f"{SPLITS}:random")


def strings(out):
    command("train-strings", "string_summary", out, "--splits", f"{SPLITS}:random")


def paper(out):
    job = ROOT / "jobs" / "graphlet-paper.toml"
    command("graphlet-paper", "table2", out, "--job", job, "--workers", 2)


def defaults(out):
    """The choice of dielectric and nodes, made without the structures that are set aside."""
    pd.read_csv(SPLITS, sep="\t").query("aside == 0").to_csv(
        out / "tuning.tsv", sep="\t", index=False
    )
    graphs = [("plain", "strands"), ("plain", "sheets"), ("topological", "strands")]
    for (kind, nodes), dielectric in product(graphs, ("distance", "constant")):
        options = {"graphlet_kind": kind, "nodes": nodes, "dielectric": dielectric}
        splits = f"{out / 'tuning.tsv'}:random"
        results = distgraph.evaluate(
            data_set("scop40mini"), labels=LABELS, splits=splits, out=out, workers=1, **options
        )
        print(*options.values(), *results.evaluation.mauc.round(3), sep="\t")


def scale(out, entries=300, columns=20_000, class_size=33):
    """One split of made-up features, in which each class has a tenth of its entries in common."""
    for rows in (10_000, 100_000):
        rng = np.random.default_rng(0)
        codes = np.arange(rows) // class_size
        # Each entry keeps to a band of columns, so a row holds no column twice.
        band = columns // entries
        indices = rng.integers(0, band, (rows, entries), np.int32)
        indices[:, : entries // 10] = indices[codes * class_size, : entries // 10]
        indices += band * np.arange(entries, dtype=np.int32)
        starts = entries * np.arange(rows + 1, dtype=np.int32)
        stored = np.ones(indices.size, np.uint8), indices.ravel(), starts
        features = Features(sparse.csr_array(stored, (rows, columns)), ["pattern"] * columns)
        labels = codes.astype(str)
        splits = hold_out_each(deal_parts([labels], np.arange(rows), np.ones(5), rng))
        target = Target.of("label", labels, splits, None)
        for classifier in ("tree", "bayes", "svm"):
            started = time.process_time()
            Learner(classifier, seed=0, max_splits=25).score(features, splits[0], target)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
            print(
                f"{rows:,} rows, {len(target.classes):,} classes, {classifier}: "
                f"{time.process_time() - started:.1f} s CPU, peak so far {peak:.0f} MB"
            )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (trees, defaults, strings, paper, scale)}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))
