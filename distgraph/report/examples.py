"""Structures as the report shows them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from distgraph.structure.protein import BREAK_DISTANCE

if TYPE_CHECKING:
    from distgraph.graphlets.annotated import AnnotatedGraph


class Place(NamedTuple):
    """Something to light up: an occurrence of a pattern, or a node."""

    text: str  #: in the author's terms
    residues: list[int]
    nodes: list[int]
    names: Sequence[str] = ()  #: of each of a motif's residues
    links: Sequence[tuple[int, int]] = ()  #: a motif's legs


@dataclass(frozen=True, eq=False)
class Example:
    id: str
    label: str
    ca: np.ndarray
    states: str  #: h, s or l for each residue; empty if unknown
    graph: AnnotatedGraph | None
    occurrences: dict[str, list[Place]]  #: by pattern

    @property
    def payload(self) -> dict[str, Any]:
        return {
            "chain": chain_payload(self.ca @ broadside(self.ca), self.states),
            "nodes": [place._asdict() for place in self._nodes()],
            "occurrences": {
                pattern: [place._asdict() for place in places]
                for pattern, places in self.occurrences.items()
            },
        }

    def _nodes(self) -> Sequence[Place]:
        graph = self.graph
        return (
            [
                Place(
                    f"{name}, {graph.kinds[n]}: {graph.residues[n]}", graph.members[n].tolist(), [n]
                )
                for n, name in enumerate(graph.names)
            ]
            if graph
            else []
        )


def broadside(ca: np.ndarray) -> np.ndarray:
    """The rotation that lays a structure's longest axis across the screen, and its next upright."""
    centred = ca - ca.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1]
    return axes * np.sign(np.linalg.det(axes))  # Never a mirror image.


def chain_payload(ca: np.ndarray, states: str = "") -> dict[str, Any]:
    """A backbone for the page's script, in whole tenths of an ångström."""
    steps = np.linalg.norm(np.diff(ca, axis=0), axis=1)
    return {
        "ca": np.rint(10 * ca).astype(int).ravel().tolist(),
        "breaks": (np.flatnonzero(steps > BREAK_DISTANCE) + 1).tolist(),
        "states": states,
    }
