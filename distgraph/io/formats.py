"""The structure formats. Content decides which one a file is in, whatever its name."""

import contextlib
import io
import re
import struct
import warnings
from collections.abc import Callable
from typing import Any

import gemmi
import numpy as np

from distgraph.errors import InputError
from distgraph.io import limits
from distgraph.io.atoms import Atoms, Origin, check_count, from_biotite, from_columns, from_gemmi
from distgraph.io.chemistry import SPELLINGS

#: How much of a file is looked at to tell its format.
HEAD_BYTES = 4096
FOLDCOMP_MAGIC = b"FCMP"
#: The numbers of residues, anchors and side-chain torsions, and the length of the title.
_FOLDCOMP_HEADER = struct.Struct("<4xH6xB3xI4xI48x")

_BINARY_CIF = re.compile(rb"[\x82-\x84][\xa7\xaa](?:encoder|version|dataBlocks)")
_CIF = re.compile(rb"\s*+(?:#[^\n]*+\s*+)*+(?:data_|(loop_|_atom_site\.))", re.IGNORECASE)
_GRO = re.compile(rb"[^\n]*+\n *(\d+) *\r?\n[ \d-]{4}\d.{15}[ \d-]+\.\d")
_MARKUP = re.compile(rb"\s*<(?:!doctype|html|head|body|\?xml|h1|error)", re.IGNORECASE)
_PDB = re.compile(
    rb"^(?:(?:HEADER|TITLE |COMPND|CRYST1)  |REMARK [ \d]{3}|(?:MODEL |ATOM  |HETATM) *\d)",
    re.M,
)

_PREDICTOR = re.compile(
    r"ALPHAFOLD|ESMFOLD|COLABFOLD|OPENFOLD|OMEGAFOLD|PLDDT|BOLTZ-|CHAI-1", re.IGNORECASE
)
_ATOM_RECORDS = (b"ATOM", b"HETATM", b"ANISOU")
#: Three-letter spellings of the residue names that take a fourth column, gemmi's for the chain.
_SHORT_NAMES = {
    name.encode(): next(short for short in SPELLINGS if SPELLINGS[short] == state).encode() + b" "
    for name, state in SPELLINGS.items()
    if len(name) == 4
}
_LONG_NAME = re.compile(rb"^(ATOM.{13})(%b)" % b"|".join(_SHORT_NAMES), re.M)
#: Columns that gemmi needs in `atom_site`, and that hold nothing we cannot do without.
_DISPENSABLE = ("id", "type_symbol", "label_alt_id", "label_asym_id")
_CIF_VALUES_PER_ATOM = 25


def is_structure(head: bytes) -> bool:
    """Whether a file that begins so, once decompressed, is in one of the formats."""
    return _reader(head) is not _read_pdb or bool(_PDB.search(head))


def is_markup(head: bytes) -> bool:
    return bool(_MARKUP.match(head))


def read_atoms(data: bytes) -> Atoms:
    """The first model of a decompressed file."""
    data = data.removeprefix(b"\xef\xbb\xbf")
    head = data[:HEAD_BYTES]
    reader = _reader(head)
    if reader is _read_pdb:
        if not data or data.isspace():
            raise InputError("the file is empty")
        if is_markup(head):
            raise InputError("an HTML or XML page, not a structure: perhaps a failed download")
        if b"\0" in head:
            raise InputError("binary data, not a structure in a known format")
    try:
        return reader(data)
    except (RuntimeError, ValueError) as error:
        raise InputError(f"damaged or truncated: {' '.join(str(error).split())[:200]}") from None


def _reader(head: bytes) -> Callable[[bytes], Atoms]:
    if head.startswith(FOLDCOMP_MAGIC):
        return _read_foldcomp
    if _BINARY_CIF.match(head):
        return _read_binary_cif
    if _CIF.match(head):
        return _read_cif
    return _read_gro if _GRO.match(head) else _read_pdb


def origin_of(structure: gemmi.Structure) -> Origin:
    if structure.resolution > 0:
        return "experiment"
    info = {}
    for key in ("_exptl.method", "_struct.title"):
        with contextlib.suppress(KeyError, UnicodeDecodeError):
            info[key] = structure.info[key]
    return _origin(info.get("_exptl.method", ""), info.get("_struct.title", ""))


def _origin(method: str, description: str) -> Origin:
    if method and not re.search("THEORETICAL|PREDICT|COMPUTATION", method.upper()):
        return "experiment"
    return "prediction" if _PREDICTOR.search(description) else "unstated"


def _read_pdb(data: bytes) -> Atoms:
    if b"\n" not in data[:HEAD_BYTES]:
        data = data.replace(b"\r", b"\n")
    notes = _check_pdb_end(data)
    # Later models would cost as much again each. Most files have none, and are not searched.
    if b"\nENDMDL" in data[-HEAD_BYTES:] or len(data) > 2**20:
        data = data[: data.find(b"\nENDMDL") + 1] or data
    if len(data) > 54 * limits.MAX_ATOMS:
        check_count(_count_atom_lines(data))
    structure = _parse_pdb(data)
    if any(len(chain) == 1 for chain in structure[0]) and _has_long_names(structure):
        structure = _parse_pdb(_LONG_NAME.sub(lambda hit: hit[1] + _SHORT_NAMES[hit[2]], data))
    return from_gemmi(structure, origin_of(structure), notes)


def _count_atom_lines(data: bytes) -> int:
    return data.count(b"\nATOM") + data.count(b"\nHETATM") + data.startswith((b"ATOM", b"HETATM"))


def _parse_pdb(data: bytes) -> gemmi.Structure:
    # Columns 73-80 hold the segment, element and charge, or in old files any text. None is needed.
    return gemmi.read_pdb_string(data, max_line_length=72, split_chain_on_ter=True)


def _has_long_names(structure: gemmi.Structure) -> bool:
    starts = (chain[0].name + chain.name[:1] for chain in structure[0] if len(chain))
    return any(name.encode() in _SHORT_NAMES for name in starts)


def _check_pdb_end(data: bytes) -> tuple[str, ...]:
    *_, previous, last = b"", *data[-256:].split(b"\n")
    if last.startswith(_ATOM_RECORDS) and len(last) < min(len(previous.rstrip()), 78):
        raise InputError("truncated: the file ends in the middle of an atom")
    # Many programs write no END, but those that write a HEADER do.
    cut = data.startswith(b"HEADER") and (last + previous).startswith(_ATOM_RECORDS)
    return ("may be truncated: it ends with an atom, and no END",) if cut else ()


def _read_cif(data: bytes) -> Atoms:
    start = _CIF.match(data)
    if start and start[1]:
        data = b"data_unnamed\n" + data
    if len(data) > 20 * limits.MAX_ATOMS:
        _check_cif_size(data)
    blocks = gemmi.cif.read_string(data, check_level=0)
    block = next((each for each in blocks if each.find_values("_atom_site.Cartn_x")), None)
    if block is None:
        raise InputError("no atoms: the mmCIF file has no atom_site table, or is cut off before it")
    sites = block.find_mmcif_category("_atom_site.")
    sites.ensure_loop()
    if absent := [
        f"_atom_site.{n}" for n in _DISPENSABLE if not block.find_values(f"_atom_site.{n}")
    ]:
        sites.loop.add_columns(absent, ".")
    structure = gemmi.make_structure_from_block(block)
    origin = origin_of(structure)
    if origin == "unstated":
        origin = _origin("", " ".join(block.find_values("_ma_qa_metric.type")))
    return from_gemmi(structure, origin)


def _check_cif_size(data: bytes) -> None:
    """Count before parsing, since gemmi keeps 32 bytes for each value of every model."""
    check_count(_count_atom_lines(data))
    blank = np.frombuffer(data, np.uint8) <= ord(" ")
    if np.count_nonzero(blank[:-1] > blank[1:]) > _CIF_VALUES_PER_ATOM * limits.MAX_ATOMS:
        raise InputError(f"more values than the limit of {limits.MAX_ATOMS:,} atoms allows")


def _read_binary_cif(data: bytes) -> Atoms:
    from biotite import DeserializationError
    from biotite.structure.io.pdbx import BinaryCIFFile

    try:
        block = BinaryCIFFile.read(io.BytesIO(data)).block
        return _binary_cif_atoms(block)
    except KeyError as error:
        raise InputError(f"no atoms: the BinaryCIF file lacks {error}") from None
    except (DeserializationError, TypeError, IndexError) as error:
        raise ValueError(error) from None


def _binary_cif_atoms(block: Any) -> Atoms:
    sites = block["atom_site"]
    check_count(sites.row_count)
    rows: Any = slice(None)
    if "pdbx_PDB_model_num" in sites:
        models = sites["pdbx_PDB_model_num"].as_array(int)
        rows = models == models[0]
    columns = {}
    for annotation, (dtype, *tags) in _BINARY_CIF_COLUMNS.items():
        if tag := next((each for each in tags if each in sites), None):
            columns[annotation] = sites[tag].as_array(dtype, masked_value=dtype())[rows]
    if "hetero" in columns:
        columns["hetero"] = columns["hetero"] == "HETATM"
    positions = np.stack(
        [sites[f"Cartn_{axis}"].as_array(float, np.nan)[rows] for axis in "xyz"], 1
    )

    def text(category: str, tag: str) -> str:
        return (
            " ".join(block[category][tag].as_array(str)) if tag in block.get(category, ()) else ""
        )

    origin = _origin(
        text("exptl", "method"), text("ma_qa_metric", "type") + text("struct", "title")
    )
    return from_columns(columns, positions, origin)


_BINARY_CIF_COLUMNS: dict[str, Any] = {
    "atom_name": (str, "auth_atom_id", "label_atom_id"),
    "res_name": (str, "auth_comp_id", "label_comp_id"),
    "chain_id": (str, "auth_asym_id", "label_asym_id"),
    "res_id": (int, "auth_seq_id", "label_seq_id"),
    "ins_code": (str, "pdbx_PDB_ins_code"),
    "altloc_id": (str, "label_alt_id"),
    "hetero": (str, "group_PDB"),
    "b_factor": (float, "B_iso_or_equiv"),
}


def _read_gro(data: bytes) -> Atoms:
    from biotite.structure.io.gro import GROFile

    count = int(data[:HEAD_BYTES].split(b"\n")[1])
    check_count(count)
    frame = data.split(b"\n", count + 3)[: count + 3]  # Title, count, atoms and box.
    if len(frame) < count + 3 or not frame[-1].strip():
        raise InputError(f"truncated: the GRO file ends before its {count:,} atoms and box do")
    text = b"\n".join([b"untitled", *frame[1:]]).decode("latin-1")
    with warnings.catch_warnings(action="ignore"):  # biotite warns as it guesses elements.
        return from_biotite(GROFile.read(io.StringIO(text)).get_structure(model=1))


def _check_foldcomp_size(data: bytes) -> None:
    """The library trusts the header: it would make up what is missing, or abort the process."""
    residues, anchors, torsions, title = _FOLDCOMP_HEADER.unpack_from(data.ljust(HEAD_BYTES, b"\0"))
    # An anchor is an index and three atoms; a residue, its angles and a B-factor. The last part
    # is the terminal oxygen and the scale of the B-factors.
    size = _FOLDCOMP_HEADER.size + title + 40 * anchors + 9 * residues + torsions + 21
    if len(data) < size or anchors < 2 or not residues:
        raise ValueError("the Foldcomp data does not fit its header")


def _read_foldcomp(data: bytes) -> Atoms:
    _check_foldcomp_size(data)
    try:
        import foldcomp
    except ImportError:
        raise InputError("a Foldcomp file: pip install 'distgraph[foldcomp]' to read it") from None
    try:
        _, text = foldcomp.decompress(data)
    except foldcomp.error as error:
        raise ValueError(error) from None
    return _read_pdb(text.encode())
