from pathlib import Path

import pytest

import distgraph

EXAMPLES = Path(distgraph.__file__).parent / "examples"


@pytest.fixture(scope="session")
def examples():
    """The folder of the 36 bundled chains."""
    return EXAMPLES / "structures"


@pytest.fixture(scope="session")
def example_labels():
    return EXAMPLES / "labels.tsv"
