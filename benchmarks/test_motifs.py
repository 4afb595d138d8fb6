"""Ant-motif mining beside gBolt, and its cost on large sets. Times are CPU times."""

import functools
import hashlib
import json
import os
import time

import pytest

from benchmarks.measure import run_distgraph, yardstick
from benchmarks.synthetic import synthetic_set
from distgraph.io.structures import read_protein
from distgraph.motifs.alphabet import make_alphabet
from distgraph.motifs.mining import mine
from distgraph.motifs.populations import least_support
from distgraph.motifs.positions import Positions
from distgraph.motifs.subgraphs import contact_graph
from distgraph.settings.motifs import MotifOptions
from tests.shared_data import CACHE, data_file, data_set

ALPHABET, OPTIONS = make_alphabet("full"), MotifOptions()
LOW_SUPPORT = ("--min-support", 0.01, "--sizes", "3-7", "--workers", 1)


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


@pytest.fixture(scope="module")
def cost_from_store(tmp_path_factory):
    @functools.cache
    def cost(inputs):
        store, out = tmp_path_factory.mktemp("store"), tmp_path_factory.mktemp("out")
        run_distgraph("motifs", inputs, "--out", store, "--groups", "none", "--workers", 1)
        return run_distgraph("motifs", store, "--out", out, *LOW_SUPPORT)

    return cost


def test_scop40mini_at_low_support(cost_from_store):
    cost = cost_from_store(data_set("scop40mini"))
    print(f"\nscop40mini: {cost}; {cost.cpu / yardstick():.1f} Y")
    assert cost.cpu <= 10 * yardstick() and cost.client_mb < 1000


def test_ten_times_the_residues(cost_from_store):
    small, large = (cost_from_store(synthetic_set(size)[0]) for size in (1350, 13500))
    print(f"\nSynthetic 1,350: {small}\nSynthetic 13,500: {large}; {large.cpu / small.cpu:.1f}×")
    assert large.cpu <= 11 * small.cpu and large.client_mb < 1000
