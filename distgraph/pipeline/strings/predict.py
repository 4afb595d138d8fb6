"""The likely graphlets of proteins of which only the secondary structure is known."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from distgraph.errors import DistgraphError
from distgraph.graphlets.notation import EDGE_LETTERS, NODE_LETTERS, Graphlet
from distgraph.pipeline.core.output import PathLike, open_output
from distgraph.pipeline.core.results import Results
from distgraph.pipeline.strings.model import StringPredictors
from distgraph.pipeline.strings.reading import Strings, read_strings
from distgraph.settings.strings import PredictGraphletsSettings
from distgraph.structure.string_features import find_segments, string_features
from distgraph.wording import counted

CONSTRAINTS_VERSION = 1
_BATCH = 2_000
_CONTACTS = dict(zip(EDGE_LETTERS, ("any", "parallel", "antiparallel"), strict=True))

#: The graphlets of one string, as places in the model, with their chances.
Calls = dict[int, float]


def predict_graphlets(
    model: PathLike, strings: Strings, *, out: PathLike | None = None, **options: Any
) -> Results:
    """List the graphlets that secondary-structure strings imply, by a model of `train_strings`.

    `strings` are strings of h, s and l, files of them, PSIPRED `.ss2` files, folders of those, or a
    dict of id to string. `results.predicted_graphlets` has the graphlets with their reliability,
    and `constraints.json` the same with each protein's elements, for structure prediction.
    """
    settings = PredictGraphletsSettings.of(options)
    predictors = StringPredictors.load(Path(model))
    read, failures = read_strings(strings)
    if not read:
        causes = [f"{name}: {cause}" for name, cause in failures.items()]
        raise DistgraphError("\n  ".join(["no string could be read", *causes[:3]]))
    calls = dict(zip(read, _call(predictors, list(read.values()), settings), strict=True))
    with open_output("predict-graphlets", out, settings) as output:
        output.table("predicted_graphlets", _list_calls(predictors, calls))
        output.table("strings", _list_strings(read, failures, calls))
        with output.writing("constraints.json") as path, path.open("w") as file:
            json.dump(_constraints(predictors, read, calls), file)
        output.finding(
            f"Predicted {counted(sum(map(len, calls.values())), 'graphlet')} "
            f"for {counted(len(read), 'string')}"
            + (f"; {len(failures):,} failed, for the reasons in strings.tsv." if failures else ".")
        )
    return output.results


def _call(
    predictors: StringPredictors, strings: list[str], settings: PredictGraphletsSettings
) -> Iterator[Calls]:
    detectors = predictors.detectors
    reliable = (predictors.mcc >= settings.min_mcc) & (predictors.precision >= 0)
    needs = np.array([_elements_of(name) for name in predictors.graphlets])
    for start in range(0, len(strings), _BATCH):
        batch = strings[start : start + _BATCH]
        for string, chances in zip(batch, detectors.chances(string_features(batch)), strict=True):
            kinds = [segment.kind for segment in find_segments(string)]
            possible = (needs <= [kinds.count(kind) for kind in NODE_LETTERS]).all(axis=1)
            called = np.flatnonzero(reliable & possible & (chances >= detectors.cutoffs))
            called = called[np.argsort(-chances[called], kind="stable")[: settings.top]]
            yield dict(zip(called.tolist(), chances[called].tolist(), strict=True))


def _elements_of(name: str) -> np.ndarray:
    return np.bincount(Graphlet.parse(name).labels, minlength=len(NODE_LETTERS))


def _list_calls(predictors: StringPredictors, calls: dict[str, Calls]) -> dict[str, Any]:
    called = np.array([place for each in calls.values() for place in each], int)
    return {
        "id": [name for name, each in calls.items() for _ in each],
        "graphlet": predictors.graphlets.astype(object)[called],
        "probability": [chance for each in calls.values() for chance in each.values()],
        "mcc": predictors.mcc[called],
        "precision": predictors.precision[called],
        "recall": predictors.recall[called],
    }


def _list_strings(
    strings: dict[str, str], failures: dict[str, str], calls: dict[str, Calls]
) -> dict[str, Any]:
    names = [*strings, *failures]
    return {
        "id": names,
        "status": ["ok"] * len(strings) + ["failed"] * len(failures),
        "residues": [len(strings.get(name, "")) for name in names],
        "graphlets": [len(calls.get(name, ())) for name in names],
        "note": [failures.get(name, "") for name in names],
    }


def _constraints(
    predictors: StringPredictors, strings: dict[str, str], calls: dict[str, Calls]
) -> dict[str, Any]:
    names = predictors.graphlets.tolist()
    used = sorted({place for each in calls.values() for place in each})
    return {
        "format_version": CONSTRAINTS_VERSION,
        "nodes": predictors.nodes,
        "graphlets": {names[place]: _constraint(predictors, place) for place in used},
        "proteins": {
            name: {
                "elements": [
                    {"kind": kind, "first": start + 1, "last": stop}
                    for kind, start, stop in find_segments(string)
                ],
                "graphlets": {names[place]: round(p, 4) for place, p in calls[name].items()},
            }
            for name, string in strings.items()
        },
    }


def _constraint(predictors: StringPredictors, place: int) -> dict[str, Any]:
    graphlet = Graphlet.parse(predictors.graphlets[place])
    return {
        "kinds": [NODE_LETTERS[label] for label in graphlet.labels],
        "in_chain_order": graphlet.topological,
        "edges": [[i, j, _CONTACTS[EDGE_LETTERS[label]]] for i, j, label in graphlet.edges],
        "non_edges": np.argwhere(np.triu(graphlet.links == 0, 1)).tolist(),
        "mcc": round(predictors.mcc[place], 4),
        "precision": round(predictors.precision[place], 4),
    }
