"""The reference data sets, which lie outside the repository and are unpacked into a cache."""

import os
import tarfile
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("DISTGRAPH_DATA", ROOT.parent / "shared" / "data"))
CACHE = ROOT / ".cache"


def data_file(name):
    """A file or folder of the reference data. Skips the test where the data is absent."""
    if not (DATA / name).exists():
        pytest.skip(f"{name} is not in {DATA}; set DISTGRAPH_DATA to the reference data")
    return DATA / name


def data_set(name):
    """The folder of `scop40mini`, `scope-folds` or `cath-small`, unpacked on first use."""
    archive = data_file(f"{name}.tar.xz")
    if not (CACHE / name).exists():
        CACHE.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as partial, tarfile.open(archive) as tar:
            tar.extractall(partial, filter="data")
            (Path(partial) / name).rename(CACHE / name)
    return CACHE / name
