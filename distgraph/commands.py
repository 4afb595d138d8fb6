"""The table of commands, from which the command line and the Python API are both made."""

import pkgutil
from typing import Any, NamedTuple


class Command(NamedTuple):
    function: str  #: As `module:name` under distgraph.pipeline; imported only when called.
    settings: str  #: As `module:name` under distgraph.settings.
    summary: str
    example: str
    #: The function's positional parameters. Those in the plural take any number of values.
    arguments: tuple[str, ...] = ("inputs",)
    #: The command line's output folder; None leaves the choice to the function.
    out: str | None = "results"

    def load_function(self) -> Any:
        return pkgutil.resolve_name(f"distgraph.pipeline.{self.function}")

    def load_settings(self) -> Any:
        return pkgutil.resolve_name(f"distgraph.settings.{self.settings}")


COMMANDS = {
    "demo": Command(
        "run:demo",
        "run:RunSettings",
        "Do `run` on 36 bundled chains from three families.",
        "--out results",
        arguments=(),
    ),
    "run": Command(
        "run:run",
        "run:RunSettings",
        "The main job: graphlets, motifs, a report and, with labels, a model.",
        "structures/ --labels labels.tsv --out results",
    ),
    "train": Command(
        "classifier.train:train",
        "classifier:TrainSettings",
        "Build a classifier from labelled structures.",
        "structures/ --labels labels.tsv --out model",
    ),
    "classify": Command(
        "classifier.classify:classify",
        "classifier:ClassifySettings",
        "Label new structures with a model, and show the evidence.",
        "model new/ --out predictions",
        arguments=("model", "inputs"),
        out="predictions",
    ),
    "motifs": Command(
        "motifs.mine:mine_motifs",
        "motifs:MotifsSettings",
        "Mine the residue motifs that structures share.",
        "family/ --min-support 0.5 --sizes 3-7 --out motifs",
    ),
    "graphlets": Command(
        "graphlets.mine:mine_graphlets",
        "graphlets:GraphletsSettings",
        "Count graphlets of helices and strands, and test them against a null.",
        "structures/ --sizes 4-7 --out graphlets",
    ),
    "find": Command(
        "find:find",
        "motifs:FindSettings",
        "List every occurrence of a motif or graphlet, or of a file of them.",
        "'G[KT]-K-S' structures/ --out found",
        arguments=("motif", "inputs"),
    ),
    "evaluate": Command(
        "evaluation.evaluate:evaluate",
        "evaluation:EvaluateSettings",
        "Cross-validate features and classifiers.",
        "structures/ --labels labels.tsv --features shape --classifier match",
    ),
    "train-strings": Command(
        "strings.train:train_strings",
        "strings:TrainStringsSettings",
        "Learn which graphlets a secondary-structure string implies.",
        "structures/ --out predictors",
        out="predictors",
    ),
    "predict-graphlets": Command(
        "strings.predict:predict_graphlets",
        "strings:PredictGraphletsSettings",
        "List the likely graphlets of h/s/l strings or PSIPRED .ss2 files.",
        "predictors query.ss2 --out predicted",
        arguments=("model", "strings"),
    ),
    "graphlet-paper": Command(
        "papers.graphlets:graphlet_paper",
        "graphlet_paper:GraphletPaperSettings",
        "Rerun the graphlet paper's experiments, with its tables and figures.",
        "scop40mini/ --labels labels.tsv --job jobs/graphlet-paper.toml",
    ),
    "ant-motif-paper": Command(
        "papers.ant_motifs:ant_motif_paper",
        "motifs:AntMotifPaperSettings",
        "Rerun the ant-motif paper's experiments, with its tables.",
        "scop40mini/ --labels labels.tsv --job jobs/ant-motif-paper.toml",
    ),
    "prepare": Command(
        "prepare:prepare",
        "graphs:PrepareSettings",
        "Read structures and compute their energies into a store for other commands.",
        "archive.tar.gz --out prepared",
    ),
    "export": Command(
        "export:export",
        "export:ExportSettings",
        "Write energies, graphs and feature matrices for other programs.",
        "structures/ --out exported",
    ),
    "download": Command(
        "download:download",
        "download:DownloadSettings",
        "Fetch a public SCOPe or CATH set with its labels and names.",
        "scope40",
        arguments=("name",),
        out=None,
    ),
}
