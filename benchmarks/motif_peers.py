"""The ant-motif paper's rivals, on the sets that its job has drawn.

    python -m benchmarks.motif_peers ant-motif-paper/sets.tsv

Best hits come from `blastp` and `TMalign`. The most discriminative frequent subgraphs, under a
linear SVM, stand in for GAIA, LPGBCMP and D&D. A best hit learns from all the rest of its set, so
ant-motifs are scored that way too. The peers' answers are kept in the cache.
"""

import functools
import hashlib
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from distgraph.io.structures import read_protein
from distgraph.learn.models import fit_svm
from distgraph.motifs.alphabet import make_alphabet
from distgraph.motifs.catalogue import Catalogue
from distgraph.motifs.mining import mine
from distgraph.motifs.populations import least_support
from distgraph.motifs.positions import Positions
from distgraph.motifs.subgraphs import mine_subgraphs
from distgraph.seeds import generator
from distgraph.settings.base import Sizes
from distgraph.settings.motifs import MotifOptions
from tests.shared_data import CACHE, data_set

#: TM-align takes 40 ms a pair, so it answers only this many queries from each side of a set.
TM_QUERIES = 5
SUBGRAPH_OPTIONS = MotifOptions(motif_sizes=Sizes(3, 4), subgraph_timeout=600)
BEST_SUBGRAPHS = 100
NO_HIT = -1


def path_of(name):
    return data_set("scop40mini") / f"{name}.ent"


@functools.cache
def trace_of(name):
    return read_protein(path_of(name))


def cached(peer):
    @functools.wraps(peer)
    def answer(names, truth):
        key = hashlib.sha256(repr((names, truth.tolist())).encode()).hexdigest()[:16]
        path = CACHE / "motif-peers" / f"{peer.__name__}-{key}.json"
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            path.write_text(json.dumps([int(guess) for guess in peer(names, truth)]))
        return np.array(json.loads(path.read_text()))

    return answer


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def sampled(truth):
    rng = generator(0, "queries")
    return np.concatenate(
        [rng.permutation(np.flatnonzero(truth == s))[:TM_QUERIES] for s in (0, 1)]
    )


@cached
def blast(names, truth):
    with tempfile.TemporaryDirectory() as folder:
        fasta = Path(folder, "set.fasta")
        fasta.write_text("".join(f">s{i}\n{trace_of(n).sequence}\n" for i, n in enumerate(names)))
        output_of("makeblastdb", "-in", fasta, "-dbtype", "prot")
        hits = output_of(
            "blastp", "-query", fasta, "-db", fasta, "-outfmt", "6 qseqid sseqid score"
        )
    scores = np.zeros((len(names), len(names)))
    for query, subject, score in map(str.split, hits.splitlines()):
        np.maximum.at(scores, (int(query[1:]), int(subject[1:])), float(score))
    np.fill_diagonal(scores, 0)
    return np.where(scores.any(axis=1), truth[scores.argmax(axis=1)], NO_HIT)


@cached
def tm_align(names, truth):
    """By the mean of the two TM-scores, so that neither small nor large domains are favoured."""

    @functools.cache
    def score(one, other):
        text = output_of("TMalign", path_of(names[one]), path_of(names[other]))
        return np.mean([float(value) for value in re.findall(r"TM-score= *([\d.]+)", text)])

    def best_hit(query):
        others = (other for other in range(len(names)) if other != query)
        return max(others, key=lambda other: score(*sorted((query, other))))

    return [truth[best_hit(query)] for query in sampled(truth)]


def left_out(truth, features_of):
    """The SVM's answer for each structure, from the features of all the others."""
    for query in range(len(truth)):
        training = np.delete(np.arange(len(truth)), query)
        matrix = features_of(training)
        model = fit_svm(matrix[training], truth[training], generator(0, "svm"))
        yield model.score(matrix[[query]]).argmax()


@cached
def best_subgraphs(names, truth):
    least = least_support(SUBGRAPH_OPTIONS.min_support, len(names) - 1)
    found = mine_subgraphs(list(map(trace_of, names)), least, SUBGRAPH_OPTIONS)
    presence = found.presence.T.toarray()

    def features_of(training):
        frequent = presence[:, presence[training].sum(axis=0) >= least]
        inside, outside = (frequent[training[truth[training] == s]].mean(axis=0) for s in (1, 0))
        best = np.argsort(-abs(inside - outside), kind="stable")[:BEST_SUBGRAPHS]
        return csr_array(frequent[:, best])

    return left_out(truth, features_of)


def ant_motifs(names, truth):
    options, traces = MotifOptions(), list(map(trace_of, names))
    alphabet = make_alphabet(options.alphabet)
    positions = Positions.of(traces, range(len(names)), alphabet, options.contact_distance)

    def features_of(training):
        catalogue = Catalogue.of(mine(positions.take(training), options))
        columns, pointers = catalogue.tree.presence(positions, catalogue.nodes)
        stored = np.ones(len(columns), np.uint8), columns, pointers.astype(np.int32)
        return csr_array(stored, (len(names), len(catalogue.nodes)))

    return np.array(list(left_out(truth, features_of)))


def compare(members):
    names, truth = members.id.tolist(), (members.label == "family").to_numpy(int)
    right = {
        peer.__name__: peer(names, truth) == truth for peer in (ant_motifs, best_subgraphs, blast)
    }
    sample = sampled(truth)
    right["sample: ant_motifs"] = right["ant_motifs"][sample]
    right["sample: tm_align"] = tm_align(names, truth) == truth[sample]
    return {name: answers.mean() for name, answers in right.items()}


if __name__ == "__main__":
    sets = pd.read_csv(sys.argv[1], sep="\t").groupby("set", sort=False)
    table = pd.DataFrame({name: compare(members) for name, members in sets})
    print(table.assign(mean=table.mean(axis=1)).round(3).to_string())
