"""Options of the energy graphs."""

from typing import Literal

from distgraph.settings.base import Settings, option
from distgraph.settings.common import Common

Nodes = Literal["sheets", "strands"]
Dielectric = Literal["distance", "constant"]


class EnergyOptions(Settings):
    """All that the stored energies depend on."""

    dielectric: Dielectric = option(
        "distance",
        "How charges are screened: by a dielectric of 4r, or by a constant one (see permittivity).",
    )
    permittivity: float = option(
        1.0, "The constant dielectric's relative permittivity; 1 is a vacuum.", low=1, high=1000
    )
    clash_cap: float = option(
        2.0,
        "The most that one atom pair's Lennard-Jones term counts, in kcal/mol; inf for no cap.",
        low=0,
    )


class GraphOptions(EnergyOptions):
    nodes: Nodes = option("strands", "Merge bonded strands into one node a sheet, or keep each.")


class PrepareSettings(Common, GraphOptions):
    pass
