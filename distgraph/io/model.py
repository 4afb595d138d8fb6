"""A model on disk: plain arrays and JSON.

model/model.json           format version, ids, classes, names and calibration
model/codes.npy            each reference's class at each level
model/index/N.records.npy  the residues of some thousands of references, mapped and never loaded
model/index/N.entries.npy  where each of those lies, with its sketch
"""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from distgraph.classifier.confidence import TERMS
from distgraph.classifier.library import ENTRY, Library
from distgraph.classifier.model import Model
from distgraph.classifier.network import shipped_network
from distgraph.classifier.residues import RESIDUE, bead_count
from distgraph.classifier.taxonomy import Taxonomy
from distgraph.errors import DistgraphError, UsageError

FORMAT = "distgraph-model"
FORMAT_VERSION = 1
_MANIFEST = "model.json"


@dataclass(frozen=True, eq=False)
class SavedModel(Model):
    ids: list[str]  #: Of the references.
    names: dict[str, str]  #: What labels are called, where known.
    digest: str  #: Changes with anything that could change an answer.


def write_part(index: Path, part: int, records: np.ndarray, entries: np.ndarray) -> None:
    np.save(index / f"{part}.records.npy", records)
    np.save(index / f"{part}.entries.npy", entries)


def read_library(index: Path, parts: int) -> Library:
    records, entries = [], []
    for part in range(parts):
        records.append(np.load(index / f"{part}.records.npy", mmap_mode="r"))
        entries.append(np.load(index / f"{part}.entries.npy"))
        _check_part(part, records[-1], entries[-1])
    merged = np.concatenate(entries)
    return Library(records, merged[np.argsort(merged["row"])])


def write_model(
    folder: Path, model: Model, ids: Sequence[str], names: dict[str, str], content: str
) -> None:
    """Complete a folder that holds the index. `content` is a key of the references' structures."""
    np.save(folder / "codes.npy", model.taxonomy.codes)
    classes = {level: each.tolist() for level, each in model.taxonomy.classes.items()}
    manifest = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "network": shipped_network().digest,
        "content": content,
        "parts": len(model.library.parts),
        "calibration": model.calibration.tolist(),
        "classes": classes,
        "names": {c: names[c] for each in classes.values() for c in each if c in names},
        "ids": list(ids),
    }
    (folder / _MANIFEST).write_text(json.dumps(manifest))


def find_model(path: Path) -> Path:
    """The model that `path` is, or that it holds as the output folder of `train` or `run`."""
    for folder in (path / "model", path):
        if (folder / _MANIFEST).is_file():
            return folder.absolute()
    raise UsageError(f"{path} is not a model; make one with `distgraph train`")


def read_model(folder: Path) -> SavedModel:
    with _damage_reported(folder):
        text = (folder / _MANIFEST).read_bytes()
        manifest = json.loads(text)
        made_by = manifest["format"], manifest["version"], manifest.get("network")
        if made_by != (FORMAT, FORMAT_VERSION, shipped_network().digest):
            raise DistgraphError(
                f"{folder} is a model from another version of distgraph (format "
                f"{manifest['version']}; this one reads {FORMAT_VERSION}). Train it again."
            )
        library = read_library(folder / "index", manifest["parts"])
        classes = {level: np.array(each, str) for level, each in manifest["classes"].items()}
        codes, ids = np.load(folder / "codes.npy"), manifest["ids"]
        calibration = np.array(manifest["calibration"], float).reshape(len(classes), TERMS)
        if codes.shape != (len(library), len(classes)) or len(ids) != len(library):
            raise ValueError("its files disagree on the number of references")
        digest = hashlib.sha256(text + codes.tobytes()).hexdigest()
        taxonomy = Taxonomy(classes, codes)
        return SavedModel(library, taxonomy, calibration, ids, manifest["names"], digest)


def _check_part(part: int, records: np.ndarray, entries: np.ndarray) -> None:
    """Kernels check no bounds, so entries must be known to lie within their records."""
    if (records.dtype, entries.dtype, records.ndim) != (RESIDUE, ENTRY, 1):
        raise ValueError(f"part {part} of its index has the wrong layout")
    starts, lengths = entries["start"], entries["length"]
    sound = (entries["part"] == part) & (starts >= 0) & (lengths > 0) & (lengths <= len(records))
    if not (sound & (starts <= len(records) - lengths - bead_count(lengths))).all():
        raise ValueError(f"part {part} of its index points outside itself")


@contextmanager
def _damage_reported(folder: Path) -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, EOFError, ValueError, KeyError, TypeError) as error:
        raise DistgraphError(
            f"the model in {folder} is damaged ({error}); train it again"
        ) from None
