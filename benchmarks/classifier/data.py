"""The reference sets as tables, and the models that several sections share."""

from functools import cache

import pandas as pd

import distgraph
from tests.shared_data import data_file, data_set

LEVELS = "class", "fold", "superfamily", "family"


def at_level(labels, level):
    """SCOP labels cut to a level, and empty where they stop short of it."""
    depth = LEVELS.index(level) + 1
    parts = labels.fillna("").str.split(".")
    return parts.map(lambda each: ".".join(each[:depth]) if len(each) >= depth else "")


@cache
def domains(name):
    """By id: the path, the label at each level and, for scop40mini, the splits."""
    table = pd.read_csv(data_file(f"{name}-labels.tsv"), sep="\t", index_col="id")
    table = table.assign(**{level: at_level(table.sccs, level) for level in LEVELS})
    table["path"] = pd.Series({path.stem: str(path) for path in data_set(name).iterdir()})
    if name == "scop40mini":
        splits = pd.read_csv(data_file("scop40mini-splits.tsv"), sep="\t", index_col="id")
        table = table.join(splits)
    return table.sort_index()


def train(references):
    return distgraph.train(list(references.path), labels=references.sccs, workers=1)


def classify(model, queries, **options):
    """The predictions, beside the truth."""
    results = distgraph.classify(model, list(queries.path), workers=1, **options)
    return queries.join(results.predictions.set_index("id"))


@cache
def whole_model():
    return train(domains("scop40mini"))


@cache
def held_out(split):
    """For each part of a split of scop40mini: a model of the others, and its predictions."""
    mini = domains("scop40mini")
    models = {part: train(mini[mini[split] != part]) for part in sorted(set(mini[split]))}
    return [(model, classify(model, mini[mini[split] == part])) for part, model in models.items()]
