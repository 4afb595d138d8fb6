"""The stored layer that all energy graphs are made from."""

from distgraph.energy.interactions import Interactions, compute_interactions
from distgraph.io.store import Layer
from distgraph.settings.graphs import EnergyOptions


def energy_layer(options: EnergyOptions) -> Layer[Interactions]:
    """Elements and their energies. Sheets are sums of strands, so one layer serves both."""
    return Layer("energies", Interactions, compute_interactions, options.only(EnergyOptions))
