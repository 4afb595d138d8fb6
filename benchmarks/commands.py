"""Every command against small, large and awkward inputs.

    python -m benchmarks.commands [INPUT ...] [--commands run,train] [--api]

A cell gives CPU and wall seconds, the peak megabytes of the largest process, and the CPU as a
multiple of the floor: parsing the same files with gemmi and, for a command, starting Python with
the libraries that every command needs. `--api` times a second call within one process instead.
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

import gemmi

from benchmarks import awkward
from benchmarks.measure import Cost, memory_peaks, run_command, run_distgraph
from benchmarks.synthetic import synthetic_set
from distgraph.commands import COMMANDS
from distgraph.errors import DistgraphError
from distgraph.io.sources import list_sources
from distgraph.pipeline.run import EXAMPLES
from tests.shared_data import CACHE, data_file, data_set

#: Each gives the input, and its labels if it has some.
INPUTS = {
    "one": lambda: (data_set("cath-small") / "1f0cA01.pdb", None),
    "examples": lambda: (EXAMPLES / "structures", EXAMPLES / "labels.tsv"),
    "scop40mini": lambda: (data_set("scop40mini"), data_file("scop40mini-labels.tsv")),
    "12000": lambda: synthetic_set(12_000),
    "complex": awkward.large_complex,
    "copies": awkward.near_copies,
    "peptides": awkward.peptides,
    "classes": awkward.many_classes,
}
TIMED = ("prepare", "graphlets", "motifs", "find", "export", "train", "classify", "evaluate", "run")
NEED_LABELS = ("train", "evaluate")
#: A flood of motifs, and classes that are all relatives.
_FAIR_REFUSALS = ("motifs are frequent", "nothing can be scored")


def measure(name, inputs, labels, model, api):
    arguments = [*{"find": ["G[T]-K"], "classify": [model]}.get(name, []), inputs]
    options = {"labels": labels} if labels and name in (*NEED_LABELS, "run") else {}
    with tempfile.TemporaryDirectory(dir=CACHE) as out:
        if not api:
            flags = [f"--{key}={value}" for key, value in options.items()]
            return run_distgraph(name, *arguments, *flags, "--out", out)
        function = COMMANDS[name].load_function()
        function(*arguments, **options)
        with memory_peaks(os.getpid()) as peaks:
            wall, cpu = time.perf_counter(), _cpu()
            function(*arguments, out=out, **options)
            wall, cpu = time.perf_counter() - wall, _cpu() - cpu
        return Cost(wall, cpu, max(peaks.values(), default=0), 0)


def _cpu():
    return time.process_time() + sum(os.times()[2:4])


def parsing_floor(inputs):
    paths = [source.location for source in list_sources(inputs).sources]
    started = time.process_time()
    for path in paths:
        gemmi.read_structure(path) if ".cif" in path else gemmi.read_pdb(path, max_line_length=72)
    return time.process_time() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="*", default=list(INPUTS))
    parser.add_argument("--commands", default=",".join(TIMED))
    parser.add_argument("--api", action="store_true")
    options = parser.parse_args()
    names = options.commands.split(",")
    model = CACHE / "scop40mini-model"
    if "classify" in names:
        inputs, labels = INPUTS["scop40mini"]()
        run_distgraph("train", inputs, "--labels", labels, "--out", model)
    libraries = "import numba, dask.bag, gemmi, pyarrow.parquet, click"
    start = 0 if options.api else run_command(sys.executable, "-c", libraries).cpu
    print("| Input | Floor |", " | ".join(f"`{name}`" for name in names), "|")
    print("|---" * (len(names) + 2) + "|")
    for key in options.inputs:
        inputs, labels = INPUTS[key]()
        floor = start + parsing_floor(inputs)
        print(f"| {key} | {floor:.2g} |", end="")
        for name in names:
            if name in NEED_LABELS and not labels:
                print(" – |", end="")
                continue
            started = time.perf_counter()
            try:
                cost = measure(name, inputs, labels, Path(model), options.api)
            except (RuntimeError, DistgraphError) as error:
                if not any(cause in str(error) for cause in _FAIR_REFUSALS):
                    raise
                print(f" refused in {time.perf_counter() - started:.2g} s |", end="")
                continue
            memory = max(cost.client_mb, cost.worker_mb)
            cell = f"{cost.cpu:.3g} / {cost.wall:.3g} s, {memory:.0f} MB, {cost.cpu / floor:.1f}×"
            print(f" {cell} |", end="", flush=True)
        print()


if __name__ == "__main__":
    main()
