"""What the classifier's own search finds among the training chains, with a network so far."""

from collections import Counter

import numpy as np

from distgraph.classifier.geometry import describe
from distgraph.classifier.library import Library, pack
from distgraph.classifier.network import Network
from distgraph.classifier.profile import build_profile
from distgraph.classifier.scoring import bias_of, size_terms
from distgraph.classifier.search import search

_HITS, _PAIRED_HITS, _MOST_PAIRS = 24, 8, 30
_MATE_DISTANCE, _FEWEST_MATES = 5.0, 30
_CHANCE_RANKS = slice(1, 10)  # The very best may be a true relative.
_RIDGE = 0.3


def words_of(traces, network):
    return np.array([network.encode(describe(trace.ca))[1] for trace in traces])


class Survey:
    def __init__(self, traces, weights):
        self.traces, self.network = traces, Network(weights)
        self.profiles = [build_profile(t, np.arange(len(t)), self.network) for t in traces]
        rows = np.arange(len(traces))
        records, entries = pack(self.profiles, rows, part=0)
        library, one_class = Library([records], entries), np.zeros((len(rows), 1), np.int32)
        self.hits = [
            search(library, one_class, profile, _HITS, allowed=rows != row)
            for row, profile in enumerate(self.profiles)
        ]

    def background(self):
        """A linear map from a chain's words and size to what its best chance hits score."""
        sizes = np.array([size_terms(profile.residues) for profile in self.profiles])
        inputs = np.column_stack([words_of(self.traces, self.network), sizes, np.ones(len(sizes))])
        solve = np.linalg.solve(inputs.T @ inputs + _RIDGE * np.eye(inputs.shape[1]), inputs.T)
        backgrounds, biases = np.array([(p.background, p.bias) for p in self.profiles]).T
        others = np.array([hits.references[:_HITS] for hits in self.hits])
        raw = [hits.scores[:_HITS] for hits in self.hits] + biases[others] + backgrounds[:, None]
        # A bias holds a share of the background, so the two are solved for together.
        for _ in range(8):
            scores = -np.sort(bias_of(sizes, backgrounds)[others] - raw, axis=1)
            weights = solve @ scores[:, _CHANCE_RANKS].mean(axis=1)
            backgrounds = inputs @ weights
        return weights

    def pairs(self):
        """The best-scoring pairs, with the residues that superpose. No chain is in too many."""
        candidates = [
            (hits.scores[rank], row, rank)
            for row, hits in enumerate(self.hits)
            for rank in range(_PAIRED_HITS)
        ]
        found, uses = {}, Counter()
        for _, row, rank in sorted(candidates, reverse=True):
            chains = row, int(self.hits[row].references[rank])
            if frozenset(chains) not in found and max(map(uses.__getitem__, chains)) < _MOST_PAIRS:
                mates = self._mates(row, rank)
                if len(mates) >= _FEWEST_MATES:
                    found[frozenset(chains)] = chains, mates
                    uses.update(chains)
        return list(found.values())

    def _mates(self, row, rank):
        hits = self.hits[row]
        partners, motion = hits.partners[rank], hits.motions[rank]
        moved = self.traces[hits.references[rank]].ca[partners] @ motion[:, :3].T + motion[:, 3]
        near = np.linalg.norm(moved - self.traces[row].ca, axis=1) < _MATE_DISTANCE
        return np.column_stack([np.arange(len(partners)), partners])[near & (partners >= 0)]
