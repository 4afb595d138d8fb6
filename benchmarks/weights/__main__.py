"""Learn the network from the coordinates of scope-folds. No label is read.

The first round sees only made-up relatives. Each later one adds the pairs that the network so far
finds to superpose. Domains that are also in scop40mini, whose domains are the benchmarks' queries,
are left out. Takes about forty minutes on one core.
"""

import argparse

import numpy as np

from benchmarks.weights.batches import batches
from benchmarks.weights.descent import descend, encode, initial_weights
from benchmarks.weights.survey import Survey, words_of
from distgraph.classifier.geometry import describe
from distgraph.classifier.network import WEIGHTS_FILE, WORDS, Network
from distgraph.io.structures import read_protein
from tests.shared_data import data_set

_STEPS = 1000, 3000, 6000, 22000
_SHORTEST = 40


def training_traces():
    queries = {path.stem for path in data_set("scop40mini").iterdir()}
    paths = (path for path in sorted(data_set("scope-folds").iterdir()) if path.stem not in queries)
    return [trace for trace in map(read_protein, paths) if len(trace) >= _SHORTEST]


def as_shipped(weights, background):
    """At half precision, which halves the file, and with each bias as a row."""
    rows = {name: np.atleast_2d(array).astype(np.float16) for name, array in weights.items()}
    return rows | {"background": background.astype(np.float32)}


def check_twins(weights, network, trace):
    geometry = describe(trace.ca)
    codes = encode(weights, *geometry[:4])[0]
    np.testing.assert_allclose(network.encode(geometry)[0], codes, atol=0.01 * np.abs(codes).max())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", default=WEIGHTS_FILE)
    out = parser.parse_args().out
    rng, traces = np.random.default_rng(0), training_traces()
    weights, background, found = initial_weights(rng), np.zeros(WORDS + 3), []
    for steps in _STEPS:
        remembered = words_of(traces, Network(as_shipped(weights, background)))
        weights = descend(weights, remembered, batches([t.ca for t in traces], found, rng), steps)
        # The background is first found for the new words, and then sharpened by a search with it.
        background = Survey(traces, as_shipped(weights, 0 * background)).background()
        survey = Survey(traces, as_shipped(weights, background))
        check_twins(weights, survey.network, traces[0])
        background, found = survey.background(), survey.pairs()
        print(f"{len(found):,} pairs superpose", flush=True)
        np.savez(out, **as_shipped(weights, background))


if __name__ == "__main__":
    main()
