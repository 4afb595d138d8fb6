"""Synthetic inputs of awkward shapes. Each function gives the input, and its labels if any."""

import itertools

import gemmi
import numpy as np

from benchmarks.synthetic import perturbed, read_domain
from distgraph.io.atomic import replacing
from distgraph.seeds import generator
from tests.shared_data import CACHE, data_file, data_set

SPACING = 48.0  # Å between the centres of a complex's domains, so that neighbours about touch


def large_complex(residues=20_000):
    """Distinct domains on a lattice, as the chains of one mmCIF file."""

    def structures():
        whole = gemmi.Structure()
        model = whole.add_model(gemmi.Model(1))
        places = itertools.product(range(6), repeat=3)
        for number, (path, place) in enumerate(zip(_domains("scop40mini"), places, strict=False)):
            domain = read_domain(path)[0]
            shift = SPACING * np.array(place) - domain.calculate_center_of_mass().tolist()
            domain.transform_pos_and_adp(gemmi.Transform(gemmi.Mat33(), gemmi.Vec3(*shift)))
            domain[0].name = f"C{number}"
            model.add_chain(domain[0])
            if sum(map(len, model)) >= residues:
                break
        whole.setup_entities()
        yield "complex.cif", whole.make_mmcif_document().as_string(), None

    return _written("complex", structures())


def near_copies(count=500):
    """One domain over and over, with under 2% of its residues substituted, in two classes."""

    def structures():
        original = read_domain(data_set("scop40mini") / "d1ctqa_.ent")
        for number in range(count):
            copy = perturbed(original, generator(0, number), substituted=0.02, truncated=0.01)
            yield f"copy{number}.pdb", copy.make_pdb_string(), "ab"[number % 2]

    return _written("copies", structures())


def peptides(count=5000):
    """Stretches of 4 to 15 residues."""

    def structures():
        rng = generator(0, "peptides")
        paths = itertools.cycle(_domains("scop40mini"))
        for number, path in enumerate(itertools.islice(paths, count)):
            structure = read_domain(path)
            del structure[0][1:]
            chain = structure[0][0]
            del chain[: rng.integers(max(1, len(chain) - 15))]
            del chain[rng.integers(4, 16) :]
            yield f"peptide{number}.pdb", structure.make_pdb_string(), "abcd"[number % 4]

    return _written("peptides", structures())


def many_classes():
    """The 1,232 folds of scope-folds, each with a perturbed copy in a superfamily of its own."""

    def structures():
        rows = data_file("scope-folds-labels.tsv").read_text().splitlines()[1:]
        for name, label in map(str.split, rows):
            original = read_domain(data_set("scope-folds") / f"{name}.pdb")
            copy = perturbed(original, generator(0, name))
            yield f"{name}.pdb", original.make_pdb_string(), label
            yield f"{name}-copy.pdb", copy.make_pdb_string(), f"{label.rsplit('.', 2)[0]}.999.1"

    return _written("classes", structures())


def _domains(name):
    paths = sorted(data_set(name).iterdir())
    generator(0, name).shuffle(paths)
    return paths


def _written(name, structures):
    folder = CACHE / f"awkward-{name}"
    if not folder.exists():
        with replacing(folder) as partial:
            partial.mkdir()
            labels = ""
            for file_name, text, label in structures:
                (partial / file_name).write_text(text)
                labels += f"{file_name}\t{label}\n" if label else ""
            if labels:
                (partial / "labels.tsv").write_text(f"id\tlabel\n{labels}")
    return folder, folder / "labels.tsv" if (folder / "labels.tsv").exists() else None
