"""CPU time of whole commands beside Foldseek's, and of one query as the reference set grows."""

import shutil
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.classifier.data import domains
from benchmarks.measure import run_command, run_distgraph, yardstick
from distgraph.classifier.predict import fit, guess
from distgraph.io.labels import read_labels
from distgraph.io.structures import read_protein
from distgraph.seeds import generator
from distgraph.settings.classifier import ClassifierOptions
from tests.shared_data import data_file, data_set

_SIZES = 1_000, 3_000, 10_000, 30_000
_QUERIES = 200


def report():
    mini, single = data_set("scop40mini"), domains("scop40mini").path.iloc[0]
    source = "Foldseek, live" if shutil.which("foldseek") else "Foldseek, recorded and scaled by Y"
    yield f"Work (Y = {yardstick():.2f} s)", "CPU", "In Y", "Memory", source, "Ratio", "Target"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _train("cath-small", folder)  # These two leave every kernel compiled.
        _classify("cath-small", data_set("cath-small"), folder)
        costs = _train("scope-folds", folder), _classify("scope-folds", mini, folder)
        yield _row("Task C, files to predictions", costs, _foldseek(mini, "scope-folds", 100), 5)
        costs = _train("scop40mini", folder), _classify("scop40mini", mini, folder)
        yield _row("scop40mini against itself", costs, _foldseek(mini, "scop40mini", 159), 5)
        costs = [
            min((_classify("scop40mini", single, folder) for _ in range(3)), key=lambda c: c.cpu)
        ]
        yield _row("One structure, whole process", costs, _foldseek(single, "scop40mini", 4.4), 2)


def _train(name, folder):
    labels = data_file(f"{name}-labels.tsv")
    return run_distgraph("train", data_set(name), "--labels", labels, "--out", folder / name)


def _classify(name, queries, folder):
    return run_distgraph("classify", folder / name, queries, "--out", tempfile.mkdtemp(dir=folder))


def _foldseek(queries, references, recorded):
    if not shutil.which("foldseek"):
        return recorded * yardstick()
    with tempfile.TemporaryDirectory() as folder:
        paths = queries, data_set(references), Path(folder, "hits"), Path(folder, "scratch")
        return run_command("foldseek", "easy-search", *paths, "--threads", 1).cpu


def _row(work, costs, peer, target):
    cpu, memory = sum(cost.cpu for cost in costs), max(cost.client_mb for cost in costs)
    seconds = " + ".join(f"{cost.cpu:.2f}" for cost in costs)
    in_y, ratio = f"{cpu / yardstick():.1f}", f"{peer / cpu:.1f}×"
    return work, f"{seconds} s", in_y, f"{memory:.0f} MB", f"{peer:.1f} s", ratio, f"{target}×"


def report_growth():
    """The references are synthetic: scop40mini over and over, with noise."""
    yield (
        "References (synthetic)",
        "Query of a known fold",
        "Of an unknown fold",
        "Index, a reference",
    )
    mini, rng = domains("scop40mini"), generator(0, "growth")
    known = [read_protein(Path(path)) for path in mini.path]
    unknown = [read_protein(Path(path)) for path in domains("scope-folds").path[:_QUERIES]]
    sources = rng.integers(_QUERIES, len(known), _SIZES[-1])
    copies = [
        replace(known[k], ca=known[k].ca + rng.normal(0, 0.1, known[k].ca.shape).astype(np.float32))
        for k in sources
    ]
    ids = [str(number) for number in range(len(copies))]
    labels, _ = read_labels(dict(zip(ids, mini.sccs.iloc[sources], strict=True)), ids, None, ())
    largest = fit(copies, labels, ClassifierOptions(calibration_trials=0))
    library = largest.library
    kilobytes = (library.parts[0].nbytes + library.entries.nbytes) / len(library) / 1000
    for size in _SIZES:
        rows = np.arange(size)
        model = replace(largest, library=library.among(rows), taxonomy=largest.taxonomy.take(rows))
        times = [_milliseconds_each(model, queries) for queries in (known[:_QUERIES], unknown)]
        yield f"{size:,}", *times, f"{kilobytes:.0f} kB"


def _milliseconds_each(model, queries):
    guess(model, queries[:10])
    started = time.process_time()
    guess(model, queries)
    return f"{(time.process_time() - started) / len(queries) * 1000:.1f} ms"
