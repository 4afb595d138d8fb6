"""Interaction energies by OpenMM. It gets our atoms' names and positions, and nothing else."""

import copy
import functools
import math

import numpy as np
import openmm
from openmm import app, unit

from distgraph.energy.forcefield import TEMPLATES, ff14sb

RESIDUE_NAMES = {"HID": "HIS", "HIP": "HIS", "CYX": "CYS"}


@functools.cache
def force_field():
    return app.ForceField("amber14/protein.ff14SB.xml")


def build_topology(model, atoms):
    topology, previous = app.Topology(), None
    for atom in atoms:
        index, template = model.residues[atom], model.templates[atom]
        if index != previous:
            if previous is None or index != previous + 1:
                chain = topology.addChain()
            name = TEMPLATES[template]
            residue = topology.addResidue(RESIDUE_NAMES.get(name, name), chain)
            previous = index
        name = str(ff14sb().names[template, model.slots[atom]])
        topology.addAtom(name, app.Element.getBySymbol(name[0]), residue)
    topology.createStandardBonds()
    topology.createDisulfideBonds(model.xyz[atoms] * unit.angstrom)
    return topology


def build_system(topology):
    # A cysteine whose partner is left out would also match the anion's template.
    bridged = {
        residue: "CYX"
        for residue in topology.residues()
        if residue.name == "CYS" and all(atom.name != "HG" for atom in residue.atoms())
    }
    return force_field().createSystem(topology, ignoreExternalBonds=True, residueTemplates=bridged)


def nonbonded_energy(model, atoms, cap=math.inf, coulomb=None):
    """In kcal/mol: OpenMM's own term, or given an expression in q and r, a capped variant."""
    whole = build_system(build_topology(model, atoms))
    (nonbonded,) = (copy.copy(f) for f in whole.getForces() if isinstance(f, openmm.NonbondedForce))
    system = openmm.System()
    for _ in atoms:
        system.addParticle(1)
    for force in capped_forces(nonbonded, cap, coulomb) if coulomb else [nonbonded]:
        system.addForce(force)
    platform = openmm.Platform.getPlatformByName("Reference")
    context = openmm.Context(system, openmm.VerletIntegrator(1), platform)
    context.setPositions(model.xyz[atoms] / 10)
    energy = context.getState(getEnergy=True).getPotentialEnergy()
    return energy.value_in_unit(unit.kilocalorie_per_mole)


def capped_forces(nonbonded, cap, coulomb):
    terms = f"min(4*eps*((sig/r)^12-(sig/r)^6), {cap * 4.184}) + 138.935458*{coulomb}"
    pairs = openmm.CustomNonbondedForce(f"{terms}; q=c1*c2; sig=(s1+s2)/2; eps=sqrt(e1*e2)")
    exceptions = openmm.CustomBondForce(terms)
    for of_atom, of_pair in (("c", "q"), ("s", "sig"), ("e", "eps")):
        pairs.addPerParticleParameter(of_atom)
        exceptions.addPerBondParameter(of_pair)
    for atom in range(nonbonded.getNumParticles()):
        pairs.addParticle(nonbonded.getParticleParameters(atom))
    for exception in range(nonbonded.getNumExceptions()):
        one, other, *parameters = nonbonded.getExceptionParameters(exception)
        pairs.addExclusion(one, other)
        exceptions.addBond(one, other, parameters)
    return pairs, exceptions


def interaction(model, one, other, **variant):
    """E[A,B] − E[A] − E[B] for two elements."""
    a, b = (np.arange(*model.bounds[element : element + 2]) for element in (one, other))
    energy = functools.partial(nonbonded_energy, model, **variant)
    return energy(np.concatenate((a, b))) - energy(a) - energy(b)
