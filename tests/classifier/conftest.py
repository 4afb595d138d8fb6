import numpy as np
import pytest

from distgraph.classifier.predict import fit
from distgraph.io.labels import read_labels
from distgraph.io.structures import read_protein
from distgraph.settings.classifier import ClassifierOptions

#: A trypsin, a cytochrome and a dehydrogenase, which no model here is trained on.
HELD_OUT = "1a0j_A", "1m60_A", "1a5z_A"


@pytest.fixture(scope="session")
def traces(examples):
    return {path.name.split(".")[0]: read_protein(path) for path in sorted(examples.iterdir())}


@pytest.fixture(scope="session")
def truth(example_labels):
    return dict(line.split("\t") for line in example_labels.read_text().splitlines()[1:])


@pytest.fixture(scope="session")
def held_out():
    return HELD_OUT


@pytest.fixture(scope="session")
def model(traces, truth):
    ids = [name for name in traces if name not in HELD_OUT]
    labels, _ = read_labels({name: truth[name] for name in ids}, ids, None, ())
    return fit([traces[name] for name in ids], labels, ClassifierOptions())


@pytest.fixture
def rng():
    return np.random.default_rng(0)
