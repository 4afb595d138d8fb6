import json
import tomllib
from xml.etree import ElementTree

import numpy as np
import pytest

import distgraph
from distgraph.errors import DistgraphError, UsageError
from distgraph.io.structures import read_protein
from distgraph.learn.detectors import learn_plain, learn_weighted
from distgraph.pipeline.strings.reading import read_strings
from distgraph.structure.elements import find_elements
from distgraph.structure.string_features import feature_names, string_features
from tests.shared_data import ROOT

HAIRPIN = "llsssssllssssllllllllhhhhhhhhhhhhhlhhl"


@pytest.fixture(scope="module")
def model(examples):
    return distgraph.train_strings(examples, workers=1, groups="none", sizes=4, folds=3)


def test_features_of_a_known_string():
    found = dict(zip(feature_names(), string_features([HAIRPIN])[0], strict=True))
    expected = {"count E": 2, "count H": 1, "residues H": 13, "E-E~H": 1, "e e H+": 1, "E.H": 1}
    expected |= {"HE": 0, "at least 1 H and 2 E": 1, "at least 2 H and 0 E": 0, "starts EE": 1}
    assert {name: found[name] for name in expected} == expected


def test_any_string_has_features():
    rng = np.random.default_rng(0)
    runs = (zip(rng.choice(list("hsl"), n), rng.integers(1, 16, n), strict=True) for n in range(99))
    table = string_features(["".join(str(state) * int(n) for state, n in each) for each in runs])
    assert np.isfinite(table).all() and (table >= 0).all() and table.any(axis=0).all()


@pytest.mark.parametrize("weighted", [False, True])
def test_detectors_find_a_planted_rule_and_not_noise(weighted):
    rng = np.random.default_rng(1)
    table = rng.poisson(4, (3000, 20)).astype(np.float32)
    present = np.column_stack([table[:, 3] >= 6, rng.random(3000) < 0.3, np.zeros(3000, bool)])
    seen = table[:2000], present[:2000]
    detectors = learn_weighted(*seen, np.ones(20)) if weighted else learn_plain(*seen)
    called = detectors.chances(table[2000:]) >= detectors.cutoffs
    assert np.mean(called[:, 0] == present[2000:, 0]) > 0.95
    assert detectors.training_mccs[1] < 0.2 and not called[:, 2].any()


def test_every_form_of_a_string_reads_alike(tmp_path):
    psipred = HAIRPIN.translate(str.maketrans("hsl", "HEC"))
    rows = (f"{n:4} A {state}   0.1  0.8  0.1\n" for n, state in enumerate(psipred, 1))
    (tmp_path / "one.ss2").write_text("# PSIPRED VFORMAT (PSIPRED V4.0)\n\n" + "".join(rows))
    (tmp_path / "bad.ss2").write_text("1 A X 0 0 0\n")
    dssp = psipred.replace("CCC", "TS-")
    (tmp_path / "two.fa").write_text(f">two x\n{dssp[:9]}\n{dssp[9:]}\n>amino\nMKVLA\n")
    (tmp_path / "list.tsv").write_text(f"two\t{HAIRPIN.upper()}\n")
    strings, failures = read_strings(
        [tmp_path, tmp_path / "two.fa", tmp_path / "list.tsv", HAIRPIN]
    )
    assert strings == dict.fromkeys(["one", "two", "two#2", "string4"], HAIRPIN)
    assert list(failures) == ["bad", "amino"]
    with pytest.raises(UsageError, match="neither a file nor a string"):
        read_strings("missing.ss2")


def test_predicted_graphlets_are_in_the_structures(model, examples):
    paths = sorted(examples.iterdir())[::6]
    strings = {path.name.split(".")[0]: find_elements(read_protein(path)).string for path in paths}
    results = distgraph.predict_graphlets(model, strings | {"coil": "l" * 400}, top=5)
    called = results.predicted_graphlets
    assert called.groupby("id").size().max() == 5 and "coil" not in set(called.id)
    right = [
        name in set(distgraph.find(graphlet, paths, workers=1).occurrences.id)
        for name, graphlet in zip(called.id[::4], called.graphlet[::4], strict=True)
    ]
    assert np.mean(right) > 0.7

    constraints = json.loads((results.out / "constraints.json").read_text())
    assert set(constraints["graphlets"]) == set(called.graphlet)
    for name, string in strings.items():
        for element in constraints["proteins"][name]["elements"]:
            around = string[element["first"] - 2 : element["last"] + 1]
            assert set(around[1:-1]) == {"hs"[element["kind"] == "E"]} != {around[0]}


def test_what_is_not_a_model_is_refused(model, tmp_path):
    saved = dict(np.load(model.out / "string_predictors.npz"))
    np.savez(tmp_path / "newer.npz", **saved | {"format_version": 99})
    (tmp_path / "junk.npz").write_text("junk")
    for name, cause in (
        ("newer.npz", "another version"),
        ("junk.npz", "not a model"),
        ("", "not a"),
    ):
        with pytest.raises(DistgraphError, match=cause):
            distgraph.predict_graphlets(tmp_path / name, HAIRPIN)


def test_one_structure_is_too_few(examples):
    with pytest.raises(DistgraphError, match="No graphlet can be predicted"):
        distgraph.train_strings(next(examples.iterdir()), workers=1)


def test_the_papers_job_writes_its_tables_and_figures(examples, example_labels):
    job = tomllib.loads((ROOT / "jobs" / "graphlet-paper.toml").read_text())
    options = (
        job["graphs"] | job["graphlets"] | job["trees"] | {"graphlet-sizes": "4-5", "folds": 2}
    )
    example = min(examples.iterdir()).name.split(".")[0]
    results = distgraph.graphlet_paper(
        examples, labels=example_labels, example=example, workers=1, **options
    )
    assert results.table1.found.sum() == len(results.graphlets)
    assert results.table2.features.tolist() == ["significant-graphlets", "graphlets"]
    assert results.table2.mauc.tolist() == results.evaluation.mauc.tolist()
    assert results.table2.neural_mauc[1] > 0.8
    assert set(results.string_summary.predictor) == {"weighted", "plain", "counts"}
    for name in ("figure2", "figure3", "figure4-label", "tree-graphlets-label"):
        assert (
            ElementTree.parse(results.out / "figures" / f"{name}.svg").getroot().tag.endswith("svg")
        )
