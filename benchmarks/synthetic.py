"""Large synthetic sets: real domains with seeded rotation, noise, substitutions and truncation.

They serve to measure cost, never accuracy.   python -m benchmarks.synthetic 12000
"""

import sys

import gemmi
import numpy as np
from scipy.spatial.transform import Rotation

from distgraph.io.atomic import replacing
from distgraph.seeds import generator
from distgraph.structure.protein import RESIDUE_NAMES, UNKNOWN
from tests.shared_data import CACHE, data_file, data_set

NOISE = 0.1  # Å on each coordinate


def synthetic_set(size):
    """A list file of `size` domains, and their label file. Smaller sets are part of larger ones."""
    folder = CACHE / "synthetic"
    folder.mkdir(parents=True, exist_ok=True)
    rows = data_file("scop40mini-labels.tsv").read_text().splitlines()[1:]
    generator(0, "order").shuffle(rows)
    paths, labels = [], ["id\tsccs"]
    for offset, row in enumerate(rows[:size]):
        name, label = row.split("\t")
        original = None
        for number in range(offset, size, len(rows)):
            path = folder / f"{number // 1000:03}" / f"s{number:06}.pdb"
            if not path.exists():
                original = original or read_domain(data_set("scop40mini") / f"{name}.ent")
                path.parent.mkdir(exist_ok=True)
                with replacing(path) as partial:
                    partial.write_text(perturbed(original, generator(0, number)).make_pdb_string())
            paths.append(str(path))
            labels.append(f"{path.stem}\t{label}")
    (folder / f"{size}.txt").write_text("\n".join(sorted(paths)) + "\n")
    (folder / f"{size}.tsv").write_text("\n".join(labels) + "\n")
    return f"@{folder / f'{size}.txt'}", folder / f"{size}.tsv"


def perturbed(original, rng, substituted=0.5, truncated=0.1):
    """A copy with up to these shares of its residues substituted, and cut from each end."""
    structure = original.clone()
    rate = rng.uniform(0, substituted)
    for chain in structure[0]:
        start, end = (rng.uniform(0, truncated, 2) * len(chain)).astype(int)
        del chain[len(chain) - end :]
        del chain[:start]
        for index in np.flatnonzero(rng.random(len(chain)) < rate).tolist():
            chain[index].trim_to_alanine()
            chain[index].name = RESIDUE_NAMES[rng.integers(UNKNOWN)]
    flat = gemmi.FlatStructure(structure)
    rotation = Rotation.from_quat(rng.normal(size=4))
    flat.pos[:] = rotation.apply(flat.pos) + rng.normal(0, NOISE, flat.pos.shape)
    return flat.generate_structure()


def read_domain(path):
    structure = gemmi.read_pdb(str(path), max_line_length=66)
    del structure[1:]
    structure.raw_remarks = []
    return structure


if __name__ == "__main__":
    print(*synthetic_set(int(sys.argv[1])))
