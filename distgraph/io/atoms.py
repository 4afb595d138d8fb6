"""The atoms of a first model as columns: the one form that every format is read into."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

import gemmi
import numpy as np

from distgraph.errors import InputError
from distgraph.io import limits

#: What a file's header says of where its coordinates come from.
Origin = Literal["experiment", "prediction", "unstated"]


@dataclass(frozen=True, eq=False)
class Atoms:
    """Names are packed by `pack`, so that a kernel compares them as integers."""

    names: np.ndarray  #: int64
    residue_names: np.ndarray  #: int64
    chains: np.ndarray  #: int32, index into chain_names
    numbers: np.ndarray  #: int32
    insertions: np.ndarray  #: uint8, a character; 0 or a space for none
    altlocs: np.ndarray  #: uint8, a character; 0 for none
    hetero: np.ndarray  #: bool
    serials: np.ndarray  #: int32, rising in file order
    positions: np.ndarray  #: float32 (n, 3)
    b_factors: np.ndarray  #: float32

    chain_names: tuple[str, ...]
    origin: Origin = "unstated"
    #: The standard residue that the header gives for each modified one.
    parents: Mapping[str, str] = field(default_factory=dict)
    #: Doubts about the file.
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.names)

    def take(self, rows: np.ndarray) -> Atoms:
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        columns: dict[str, Any] = {
            name: value[rows] for name, value in values.items() if isinstance(value, np.ndarray)
        }
        return replace(self, **columns)


def pack(names: Any) -> np.ndarray:
    """Each name's first eight characters as one integer."""
    characters = np.array(names, "U8", ndmin=1).view(np.uint32)
    return characters.astype(np.uint8).view(np.int64)


def unpack(name: int) -> str:
    return name.to_bytes(8, "little", signed=True).rstrip(b"\0").decode(errors="replace")


def check_count(atoms: int) -> None:
    if atoms > limits.MAX_ATOMS:
        raise InputError(f"{atoms:,} atoms, above the limit of {limits.MAX_ATOMS:,}")


def from_gemmi(structure: gemmi.Structure, origin: Origin, notes: tuple[str, ...] = ()) -> Atoms:
    """Flatten the first model. The structure is used up."""
    del structure[1:]
    chains = list(structure[0]) if len(structure) else []
    sizes = [chain.count_atom_sites() for chain in chains]
    check_count(sum(sizes))
    index: dict[str, int] = {}
    codes = np.array([index.setdefault(chain.name, len(index)) for chain in chains], np.int32)
    _shorten_names(chains)
    flat: Any = gemmi.FlatStructure(structure)
    return Atoms(
        names=flat.atom_names.view(np.int64).ravel(),
        residue_names=flat.residue_names.view(np.int64).ravel(),
        chains=codes.repeat(sizes),
        numbers=flat.resnums.copy(),
        insertions=flat.icodes.astype(np.uint8),
        altlocs=flat.altlocs.astype(np.uint8),
        hetero=flat.het_flags == ord("H"),
        serials=flat.serials.copy(),
        positions=flat.pos.astype(np.float32),
        b_factors=flat.b_iso.copy(),
        chain_names=tuple(index),
        origin=origin,
        parents={each.res_id.name: each.parent_comp_id for each in structure.mod_residues},
        notes=notes,
    )


def _shorten_names(chains: list[gemmi.Chain]) -> None:
    """A flat structure holds no name of over seven characters."""
    for chain in chains:
        chain.name = ""
        for part in chain.subchains():
            if max(len(part[0].subchain), len(part[0].entity_id)) > 7:
                for residue in part:
                    residue.subchain = residue.entity_id = ""


def from_columns(columns: Mapping[str, Any], positions: np.ndarray, origin: Origin) -> Atoms:
    """Take columns named as biotite's annotations are. Only names and numbers are required."""
    count = len(positions)
    check_count(count)

    def column(name: str, dtype: Any) -> np.ndarray:
        return np.array(columns[name], dtype) if name in columns else np.zeros(count, dtype)

    def characters(name: str) -> np.ndarray:
        codes = column(name, "U1").view(np.uint32).astype(np.uint8)
        return codes * ((codes != ord(" ")) & (codes != ord(".")) & (codes != ord("?")))

    chain_names, chains = np.unique(column("chain_id", str), return_inverse=True)
    return Atoms(
        names=pack(columns["atom_name"]),
        residue_names=pack(columns["res_name"]),
        chains=chains.astype(np.int32),
        numbers=column("res_id", np.int32),
        insertions=characters("ins_code"),
        altlocs=characters("altloc_id"),
        hetero=column("hetero", bool),
        serials=np.arange(count, dtype=np.int32),
        positions=np.array(positions, np.float32, order="C"),
        b_factors=column("b_factor", np.float32),
        chain_names=tuple(chain_names.tolist()),
        origin=origin,
    )


def from_biotite(array: Any) -> Atoms:
    """Take an AtomArray, or the first model of an AtomArrayStack."""
    columns = {name: array.get_annotation(name) for name in array.get_annotation_categories()}
    return from_columns(
        columns, array.coord[0] if array.coord.ndim == 3 else array.coord, "unstated"
    )
