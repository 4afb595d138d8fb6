"""Files to energy graphs against PDBFixer and OpenMM, and DSSP against mdtraj, in CPU time."""

import itertools
import time

import mdtraj
import numpy as np
import openmm
import pdbfixer
import pytest
from openmm import app

from distgraph.energy.interactions import compute_interactions
from distgraph.graphlets.graph import energy_graph
from distgraph.io.structures import read_protein
from distgraph.settings.graphs import GraphOptions
from distgraph.structure import dssp
from distgraph.structure.elements import find_elements
from tests.energy.proteins import hard, lattice
from tests.shared_data import data_set

pytestmark = pytest.mark.benchmark(timer=time.process_time, max_time=2)

OPTIONS = GraphOptions()
FORCE_GROUPS = 32
PAIR_ENERGY = "4*sqrt(e1*e2)*(x^2-x) + 138.935458*q1*q2/(40*r^2); x=((s1+s2)/2/r)^6"


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    monkeypatch.setenv("OPENMM_CPU_THREADS", "1")


def sample(step):
    paths = sorted(data_set("scop40mini").iterdir())[::step]
    return [path for path in paths if dssp.has_backbone(read_protein(path)).all()]


def file_to_graph(path):
    return energy_graph(compute_interactions(read_protein(path), OPTIONS), OPTIONS.nodes)


def prepare_with_pdbfixer(path, force_field):
    fixer = pdbfixer.PDBFixer(str(path))
    fixer.missingResidues = {}
    fixer.findNonstandardResidues()
    fixer.replaceNonstandardResidues()
    fixer.removeHeterogens(keepWater=False)
    fixer.findMissingAtoms()
    fixer.addMissingAtoms(seed=0)
    fixer.addMissingHydrogens(7.0)
    system = force_field.createSystem(fixer.topology)
    (nonbonded,) = (f for f in system.getForces() if isinstance(f, openmm.NonbondedForce))
    parameters = list(map(nonbonded.getParticleParameters, range(system.getNumParticles())))
    return fixer, parameters


def interaction_groups(fixer, parameters, elements):
    """One force for each pair of elements. The peer is given the elements, and skips exclusions."""
    residues = list(fixer.topology.residues())
    atoms = [
        [atom.index for residue in residues[first : last + 1] for atom in residue.atoms()]
        for first, last in zip(elements.first, elements.last, strict=True)
    ]
    template = openmm.CustomNonbondedForce(PAIR_ENERGY)
    for name in "qse":
        template.addPerParticleParameter(name)
    for particle in parameters:
        template.addParticle(particle)
    pairs, energies = list(itertools.combinations(atoms, 2)), []
    for start in range(0, len(pairs), FORCE_GROUPS):
        system = openmm.System()
        for _ in parameters:
            system.addParticle(1)
        for group, pair in enumerate(pairs[start : start + FORCE_GROUPS]):
            force = openmm.CustomNonbondedForce(template)
            force.addInteractionGroup(*pair)
            force.setForceGroup(group)
            system.addForce(force)
        context = openmm.Context(system, openmm.VerletIntegrator(1))
        context.setPositions(fixer.positions)
        for group in range(system.getNumForces()):
            energies.append(context.getState(getEnergy=True, groups={group}).getPotentialEnergy())
    return energies


def cpu_seconds(function, *arguments):
    started = time.process_time()
    result = function(*arguments)
    return time.process_time() - started, result


def test_file_to_energy_graph(benchmark):
    force_field = app.ForceField("amber14/protein.ff14SB.xml")
    paths, preparing, summing = [], 0, 0
    for path in sample(130):
        try:
            seconds, prepared = cpu_seconds(prepare_with_pdbfixer, path, force_field)
        except (openmm.OpenMMException, ValueError) as error:
            print(f"\n{path.name} is left out, as the peer fails on it: {str(error)[:60]}")
            continue
        paths.append(path)
        preparing += seconds
        summing += cpu_seconds(interaction_groups, *prepared, find_elements(read_protein(path)))[0]

    file_to_graph(paths[0])
    benchmark(lambda: [file_to_graph(path) for path in paths])
    ours, peer, each = benchmark.stats["median"], preparing + summing, 1000 / len(paths)
    print(
        f"\n{len(paths)} domains: {ours * each:.2f} ms each; PDBFixer {preparing * each:.0f} ms "
        f"and OpenMM {summing * each:.0f} ms: {peer / ours:.0f}×"
    )
    assert peer / ours > 400


def test_dssp(benchmark):
    paths = sample(10)
    proteins = [read_protein(path) for path in paths]
    frames = [mdtraj.load_pdb(path, frame=0) for path in paths]
    peer = np.median(
        [cpu_seconds(lambda: list(map(mdtraj.compute_dssp, frames)))[0] for _ in range(5)]
    )
    dssp.assign(proteins[0])
    benchmark(lambda: list(map(dssp.assign, proteins)))
    ours, each = benchmark.stats["median"], 1000 / len(paths)
    print(f"\n{ours * each:.3f} ms a domain; mdtraj {peer * each:.3f} ms: {peer / ours:.1f}×")
    assert peer / ours > 2


def test_large_complex(benchmark):
    """Synthetic: copies of one chain on a lattice."""
    protein = lattice(hard("1o1z.pdb"), 90)
    compute_interactions(hard("1o1z.pdb"), OPTIONS)
    graph = benchmark.pedantic(
        lambda: energy_graph(compute_interactions(protein, OPTIONS), OPTIONS.nodes)
    )
    print(f"\n{len(protein):,} residues, {len(graph):,} nodes: {benchmark.stats['median']:.1f} s")
