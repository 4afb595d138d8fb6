"""The cost of reading each format and source, beside the bare library calls on the same files.

    python -m benchmarks.reading

Our side goes from the user's argument to proteins: listing, hashing and choosing residues included.
"""

import bz2
import functools
import gzip
import http.server
import io
import lzma
import shutil
import tarfile
import tempfile
import threading
import time
import warnings
import zipfile
from pathlib import Path

import foldcomp
import fsspec
import gemmi
from biotite.structure.io import gro, pdbx

from distgraph.io.sources import list_sources
from tests.shared_data import data_file, data_set

ROUNDS = 3
#: Every so many domains of scop40mini are used, and fewer still where writing or reading is slow.
STEP, SLOW_STEP = 10, 40


def ours(inputs):
    for source in list_sources(inputs).sources:
        for entry in source.open().entries:
            entry.parse()


def parse_pdb(data):
    """Old files have text in the last columns, on which gemmi would fail."""
    return gemmi.read_pdb_string(data, max_line_length=72)


def read_pdb(path):
    return gemmi.read_pdb(str(path), max_line_length=72)


def as_cif(path):
    structure = read_pdb(path)
    structure.setup_entities()
    return structure.make_mmcif_document().as_string().encode()


def through_biotite(path, write):
    atoms = pdbx.get_structure(pdbx.CIFFile.deserialize(as_cif(path).decode()), model=1)
    return write(atoms)


def write_bcif(atoms):
    file, buffer = pdbx.BinaryCIFFile(), io.BytesIO()
    pdbx.set_structure(file, atoms)
    file.write(buffer)
    return buffer.getvalue()


def write_gro(atoms):
    file = gro.GROFile()
    file.set_structure(atoms)
    return f"{file}\n".encode()


def format_cases(paths, scratch):
    def packed(module):
        return lambda path: module.compress(path.read_bytes())

    def unpacked(module):
        return lambda path: parse_pdb(module.decompress(path.read_bytes()))

    formats = {
        "pdb.gz": (STEP, packed(gzip), read_pdb),
        "pdb.bz2": (SLOW_STEP, packed(bz2), unpacked(bz2)),
        "pdb.xz": (SLOW_STEP, packed(lzma), unpacked(lzma)),
        "cif": (STEP, as_cif, lambda path: gemmi.read_structure(str(path))),
        "bcif": (
            SLOW_STEP,
            functools.partial(through_biotite, write=write_bcif),
            lambda path: pdbx.get_structure(pdbx.BinaryCIFFile.read(path), model=1),
        ),
        "gro": (
            SLOW_STEP,
            functools.partial(through_biotite, write=write_gro),
            lambda path: gro.GROFile.read(path).get_structure(model=1),
        ),
    }
    for suffix, (step, convert, bare) in formats.items():
        (scratch / suffix).mkdir()
        files = [scratch / suffix / f"{path.stem}.{suffix}" for path in paths[::step]]
        for file, path in zip(files, paths[::step], strict=True):
            file.write_bytes(convert(path))
        yield suffix, scratch / suffix, functools.partial(each, bare, files)


def each(function, items):
    for item in items:
        function(item)


def bare_tar(path):
    with tarfile.open(path) as archive:
        each(
            parse_pdb, (archive.extractfile(member).read() for member in archive if member.isreg())
        )


def bare_zip(path):
    with zipfile.ZipFile(path) as archive:
        each(parse_pdb, map(archive.read, archive.infolist()))


def bare_url(url):
    with fsspec.open(url, "rb") as file:
        parse_pdb(file.read())


def bare_foldcomp(path):
    with foldcomp.open(str(path)) as database:
        each(parse_pdb, (text for _, text in database))


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


def source_cases(paths, scratch):
    folder = scratch / "chosen"
    folder.mkdir()
    for path in paths[::STEP]:
        shutil.copy(path, folder)
    for kind, bare in {"tar": bare_tar, "gztar": bare_tar, "zip": bare_zip}.items():
        archive = shutil.make_archive(scratch / "set", kind, folder)
        yield Path(archive).name[4:], archive, functools.partial(bare, archive)
    database = data_file("hard") / "example_db"
    yield "Foldcomp", database, functools.partial(bare_foldcomp, database)
    handler = functools.partial(QuietHandler, directory=folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        urls = [f"http://127.0.0.1:{server.server_port}/{path.name}" for path in paths[::STEP]]
        yield "HTTP", urls, functools.partial(each, bare_url, urls)
        server.shutdown()


def cases(scratch):
    for name in ("scop40mini", "scope-folds"):
        files = sorted(data_set(name).iterdir())
        yield f"pdb, {name}", data_set(name), functools.partial(each, read_pdb, files)
    paths = sorted(data_set("scop40mini").iterdir())
    yield from format_cases(paths, scratch)
    yield from source_cases(paths, scratch)


def cpu_seconds(function):
    started = time.process_time()
    function()
    return time.process_time() - started


def main():
    warnings.simplefilter("ignore")
    print(f"{'input':18}{'ours, s':>9}{'bare, s':>9}{'ratio':>7}")
    with tempfile.TemporaryDirectory() as scratch:
        for name, inputs, bare in cases(Path(scratch)):
            sides = functools.partial(ours, inputs), bare
            rounds = [list(map(cpu_seconds, sides)) for _ in range(ROUNDS)]
            mine, theirs = map(min, zip(*rounds, strict=True))
            print(f"{name:18}{mine:9.3f}{theirs:9.3f}{mine / theirs:7.2f}", flush=True)


if __name__ == "__main__":
    main()
