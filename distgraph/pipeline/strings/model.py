"""Saved predictors of graphlets from secondary-structure strings."""

import zipfile
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from distgraph.errors import InputError
from distgraph.learn.detectors import Detectors
from distgraph.structure.string_features import feature_names

FILE_NAME = "string_predictors.npz"
FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class StringPredictors:
    """Each array has one entry for each graphlet. The scores are held-out ones."""

    graphlets: np.ndarray
    nodes: str  #: whether an E is a strand or a whole sheet
    detectors: Detectors
    mcc: np.ndarray
    precision: np.ndarray
    recall: np.ndarray

    def save(self, path: Path) -> None:
        own = {name: value for name, value in vars(self).items() if name != "detectors"}
        trees = {f"tree_{name}": value for name, value in vars(self.detectors).items()}
        with path.open("wb") as file:
            np.savez(file, format_version=FORMAT_VERSION, features=feature_names(), **own, **trees)

    @classmethod
    def load(cls, path: Path) -> StringPredictors:
        """Read the file, or the folder that holds it."""
        path = path / FILE_NAME if path.is_dir() else path
        try:
            with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as saved:
                version, features = saved["format_version"], saved["features"].tolist()
                if version != FORMAT_VERSION or features != feature_names():
                    raise InputError(f"{path} is from another version; run train-strings again")
                detectors = Detectors(*(saved[f"tree_{each.name}"] for each in fields(Detectors)))
                scores = saved["mcc"], saved["precision"], saved["recall"]
                return cls(saved["graphlets"], str(saved["nodes"]), detectors, *scores)
        except (OSError, KeyError, ValueError, zipfile.BadZipFile) as error:
            raise InputError(f"{path} is not a model from train-strings: {error}") from None
