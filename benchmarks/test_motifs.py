"""Ant-motif mining beside gBolt, and its cost on large sets. Times are CPU times."""

import hashlib
import json
import os
import time
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.measure import run_distgraph, yardstick
from distgraph.io.structures import read_protein
from distgraph.motifs.alphabet import make_alphabet
from distgraph.motifs.mining import mine
from distgraph.motifs.populations import least_support
from distgraph.motifs.positions import Positions
from distgraph.motifs.subgraphs import contact_graph
from distgraph.seeds import generator
from distgraph.settings.motifs import MotifOptions
from tests.shared_data import CACHE, data_file, data_set

ALPHABET, OPTIONS = make_alphabet("full"), MotifOptions()


def gbolt_seconds(traces):
    """The gBolt process alone, without its wrapper. It takes a minute, so the answer is kept."""
    import fast_gspan

    key = hashlib.sha256(f"{os.uname()}{fast_gspan.__version__}".encode()).hexdigest()[:12]
    path = CACHE / f"gbolt-{key}.json"
    if not path.exists():
        graphs = [contact_graph(trace, ALPHABET, OPTIONS.contact_distance) for trace in traces]
        miner = fast_gspan.GBoltWrapper(None, least_support(0.3, len(graphs)), 7, num_threads=1)
        before = os.times()
        patterns = miner.mine_frequent_subgraphs(graphs)
        after = os.times()
        seconds = sum(after[2:4]) - sum(before[2:4])
        path.write_text(json.dumps([seconds, sum(len(p["vertices"]) > 2 for p in patterns)]))
    return json.loads(path.read_text())


@pytest.mark.benchmark(timer=time.process_time, max_time=1)
def test_g_proteins(benchmark):
    names = data_file("g-proteins-labels.tsv").read_text().split()[2::2]
    traces = [read_protein(data_set("scop40mini") / f"{name}.ent") for name in names]

    def from_coordinates():
        growth = mine(Positions.of(traces, range(60), ALPHABET, OPTIONS.contact_distance), OPTIONS)
        return growth.forest.spell(growth.motifs(), ALPHABET)

    assert len(from_coordinates()) == 543
    benchmark(from_coordinates)
    ours, (theirs, subgraphs) = benchmark.stats["median"], gbolt_seconds(traces)
    benchmark.extra_info.update(gbolt=theirs, ratio=theirs / ours)
    print(
        f"\n{ours * 1e3:.1f} ms; gBolt {theirs:.1f} s, {subgraphs:,} found; {theirs / ours:,.0f}×"
    )
    assert theirs >= 1000 * ours


def test_scop40mini_at_low_support(tmp_path):
    store, out = tmp_path / "store", tmp_path / "out"
    run_distgraph("motifs", data_set("scop40mini"), "--out", store, "--workers", 1)
    cost = run_distgraph("motifs", store, "--out", out, "--min-support", 0.01, "--workers", 1)
    print(f"\nscop40mini: {cost}; {cost.cpu / yardstick():.1f} Y")
    assert cost.cpu <= 10 * yardstick() and cost.client_mb < 1000


def test_ten_times_the_residues():
    """Synthetic: scop40mini once and ten times, each domain with a fifth of its residues changed.

    Only contacts and mining are timed, since a command's fixed costs would flatter the ratio.
    """
    real = [read_protein(path) for path in sorted(data_set("scop40mini").iterdir())]
    rng, kinds = generator(0, "substitutions"), np.concatenate([each.types for each in real])

    def mutant(protein):
        changed = rng.random(len(protein)) < 0.2
        return replace(
            protein, types=np.where(changed, rng.choice(kinds, len(protein)), protein.types)
        )

    def seconds(copies):
        traces = [mutant(protein) for protein in real * copies]
        started = time.process_time()
        positions = Positions.of(traces, range(len(traces)), ALPHABET, OPTIONS.contact_distance)
        count = len(mine(positions, replace(OPTIONS, min_support=0.01)).motifs())
        elapsed = time.process_time() - started
        print(f"\n{len(traces):,} domains: {count:,} motifs, {elapsed:.2f} s")
        return elapsed

    seconds(1)  # Loads the kernels.
    before, large, after = seconds(1), seconds(10), seconds(1)
    assert large <= 11 * (before + after) / 2
