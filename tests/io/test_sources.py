import gzip
import io
import os
import pickle
import subprocess
import sys
import tarfile
import zipfile

import fsspec
import gemmi
import pytest

import distgraph
from distgraph.errors import UsageError
from distgraph.io import limits
from distgraph.io.ids import assign_ids
from distgraph.io.sources import list_sources
from tests.io.samples import PDB, assert_same, below, read_all, tar

FILES = {
    "a.pdb": PDB,
    "deep/er/B.PDB.GZ": gzip.compress(PDB),
    "deep/d1g7a.1": PDB,
    "deep/1oaiA00": PDB,
    "deep/1oaiA01": b"",
    "bad.cif": b"<html>Not found</html>",
    "README": b"HEADER    is the first record\n",
    "notes.txt": b"ATOM records follow\n",
    "labels.tsv": b"a\tx\n",
    ".DS_Store": b"\0\0",
    "deep/._a.pdb": b"\0\5",
    "__MACOSX/a.pdb": b"\0\5",
    ".git/a.pdb": PDB,
}
EXPECTED = {
    **dict.fromkeys(list(FILES)[:4], 40),
    "deep/1oaiA01": "the file is empty",
    "bad.cif": "an HTML or XML page, not a structure: perhaps a failed download",
}


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members:
            archive.writestr(name, data)
    return buffer.getvalue()


PACKERS = {
    "x.tar": tar,
    "x.tgz": lambda members: tar(members, "w:gz"),
    "x.TAR.BZ2": lambda members: tar(members, "w:bz2"),
    "x.tar.xz": lambda members: tar(members, "w:xz"),
    "x.zip": zipped,
    "unnamed": lambda members: tar(members, "w:gz"),
}


@pytest.fixture
def folder(tmp_path):
    for name, data in FILES.items():
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_bytes(data)
    return tmp_path / "in"


def test_a_folder_gives_its_structures_and_no_stray_file(folder):
    (folder / "deep" / "loop").symlink_to(folder)
    (folder / "gone.pdb").symlink_to(folder / "nowhere")
    os.mkfifo(folder / "pipe.pdb")
    assert below(folder, read_all([folder, folder / "a.pdb"])) == EXPECTED | {
        "gone.pdb": "no such file"
    }


@pytest.mark.parametrize("name", PACKERS)
def test_an_archive_reads_as_its_folder_does(tmp_path, name):
    (tmp_path / name).write_bytes(PACKERS[name](FILES.items()))
    assert below(tmp_path / name, read_all(tmp_path / name)) == EXPECTED
    sources = list_sources(tmp_path / name).sources
    assert [each.streamed for each in sources] == (
        [False] * len(EXPECTED) if name in ("x.tar", "x.zip") else [True]
    )
    assert pickle.loads(pickle.dumps(sources)) == sources


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize("name", ["x.tar", "x.tgz", "x.zip"])
def test_odd_members_are_all_accounted_for_and_none_is_written(tmp_path, name):
    members = [("a.pdb", PDB), ("a.pdb", PDB), ("../b.pdb", PDB), ("inner.zip", zipped([]))]
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / name).write_bytes(PACKERS[name](members))
    found = read_all(tmp_path / "in")
    assert sorted(map(str, found.values()))[:3] == ["40"] * 3
    assert "inside an archive" in found[f"{tmp_path}/in/{name}/inner.zip"]
    assert len({name for name, _ in assign_ids(list(found))}) == 4
    assert sorted(each.name for each in tmp_path.rglob("*")) == ["in", name]


@pytest.mark.parametrize("name", ["x.tar", "x.tgz"])
@pytest.mark.parametrize("beyond", [0, 100, 2000])
def test_members_before_a_break_stand(tmp_path, name, beyond):
    whole = tar([("a.pdb", PDB), ("b.pdb", PDB)])
    cut = whole[: whole.index(b"b.pdb") + beyond]
    (tmp_path / name).write_bytes(cut if name == "x.tar" else gzip.compress(cut))
    found = below(tmp_path, read_all(tmp_path))
    assert found[f"{name}/a.pdb"] == 40
    assert "truncated" in found[name]


@pytest.mark.parametrize("name", ["x.tar", "x.tgz", "x.zip"])
def test_limits_and_junk_are_named(tmp_path, monkeypatch, name):
    path = tmp_path / name
    path.write_bytes(b"<html>Not found</html>")
    assert "damaged" in read_all(path)[str(path)]
    path.write_bytes(PACKERS[name]([("README", b"")]))
    assert "no structure files" in read_all(path)[str(path)]
    path.write_bytes(PACKERS[name]([("big.pdb", PDB * 50), ("a.pdb", PDB), ("b.pdb", PDB)]))
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 2**20)
    found = below(path, read_all(path))
    assert found == {
        "big.pdb": "larger than the limit of 1 MiB for one file",
        "a.pdb": 40,
        "b.pdb": 40,
    }
    monkeypatch.setattr(limits, "MAX_MEMBERS", 2)
    assert "limit of 2 members" in read_all(path)[str(path)]


_CAPPED = """
import resource, sys
from tests.io.samples import read_all
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
print(*read_all(sys.argv[1]).values(), sep="\\n")
"""


def test_the_real_limits_hold_under_a_cap_on_memory_and_time(tmp_path):
    # gzip streams may be joined, so that gigabytes are packed in no time.
    zeros = gzip.compress(bytes(2**24))
    header = tarfile.TarInfo("huge.pdb")
    header.size = 2**32
    atoms = gzip.compress(PDB[:81] * 10_000) * 101
    values = gzip.compress(b"data_x\nloop_\n_atom_site.id\n") + gzip.compress(b"1\n" * 2**20) * 50
    (tmp_path / "a.pdb.gz").write_bytes(zeros * 256)
    (tmp_path / "b.pdb.gz").write_bytes(atoms)
    (tmp_path / "c.cif.gz").write_bytes(values)
    (tmp_path / "d.tar.gz").write_bytes(gzip.compress(header.tobuf()) + zeros * 256)
    done = subprocess.run(
        [sys.executable, "-c", _CAPPED, tmp_path],
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    causes = ["128 MiB", "1,010,000 atoms", "more values", "128 MiB", "200 times its size"]
    for cause, line in zip(causes, done.stdout.splitlines(), strict=True):
        assert cause in line


def test_globs_and_lists(folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    assert below(folder, read_all("in/**/*.[pP][dD][bB]*")) == {"a.pdb": 40, "deep/er/B.PDB.GZ": 40}
    (folder / "list.txt").write_text("\ufeff# mine\r\na.pdb\r\n\r\nin/deep/d1*\r\nin/gone.pdb\r\n")
    found = below(folder, read_all("@in/list.txt"))
    assert found.pop("gone.pdb").startswith("no such file")
    assert found == {"a.pdb": 40, "deep/d1g7a.1": 40}
    assert below(folder, read_all((folder / "a.pdb").as_uri())) == {"a.pdb": 40}


@pytest.mark.parametrize(
    "wrong", ["gone.pdb", "gone/*.pdb", "@gone.txt", "", "nonsense://x", 3, None]
)
def test_an_input_that_is_nothing_is_a_wrong_call(wrong):
    with pytest.raises(UsageError):
        list_sources(wrong)


def test_results_are_inputs_only_when_named(folder):
    distgraph.prepare(folder, out=folder / "old", workers=1)
    (folder / "new").mkdir()
    (folder / "new" / "exported.pdb").write_bytes(PDB)
    assert below(folder, read_all(folder, skip=folder / "new")) == EXPECTED
    assert list_sources(folder / "old") == ([], [folder / "old" / "store"])


def test_urls(server):
    (server.root / "a.pdb.gz").write_bytes(gzip.compress(PDB))
    for name in ("x.tgz", "x.zip"):
        (server.root / name).write_bytes(PACKERS[name]([("b.pdb", PDB)]))
    names = ["a.pdb.gz?download=1", "x.tgz", "x.zip", "gone.pdb"]
    found = read_all([f"{server.url}/{name}" for name in names])
    assert [name for name, _ in assign_ids(list(found))] == [
        "a",
        "gone",
        "x.tgz/b.pdb",
        "x.zip/b.pdb",
    ]
    assert "404" in found.pop(f"{server.url}/gone.pdb")
    assert set(found.values()) == {40}


def test_a_folder_of_other_storage():
    storage = fsspec.filesystem("memory")
    storage.pipe({"/set/a.pdb": PDB, "/set/deep/b": PDB, "/set/README": b"", "/set/.git/c": b"x"})
    assert read_all("memory://set") == {"memory:///set/a.pdb": 40, "memory:///set/deep/b": 40}
    assert read_all("memory://set/*.pdb") == {"memory:///set/a.pdb": 40}
    assert [name for name, _ in assign_ids(list(read_all("memory://set")))] == ["a", "b"]
    storage.rm("/set", recursive=True)


def test_structure_objects():
    from biotite.structure.io.pdb import PDBFile

    own = gemmi.read_pdb_string(PDB)
    stack = PDBFile.read(io.StringIO(PDB.decode())).get_structure()
    sources = list_sources({"g.pdb": own, "stack": stack, "array": stack[0]}).sources
    assert [name for name, _ in assign_ids([each.location for each in sources])] == [
        "array",
        "g.pdb",
        "stack",
    ]
    for source in sources:
        assert_same(next(pickle.loads(pickle.dumps(source)).open().entries).parse().protein)
    assert own[0][0].name == "A"
    assert list(read_all([own, own, stack[0]]).values()) == [40] * 3
    assert list(read_all(stack).values()) == [40]


def test_the_digest_follows_the_content(tmp_path):
    digests = []
    for name, data in [("a.pdb", PDB), ("b.pdb", PDB), ("a.pdb", PDB + b"\n")]:
        (tmp_path / name).write_bytes(data)
        digests.append(list_sources(tmp_path / name).sources[0].open().digest)
    assert digests[0] == digests[1] != digests[2]


def test_ids():
    expected = {
        "/d/d1g7a.1.ent.gz": "d1g7a.1",
        "/d/1E10.CIF": "1E10",
        "/d/1abc.pdb1": "1abc",
        "/d/one/x.pdb": "one/x.pdb",
        "/d/other/x.pdb": "other/x.pdb",
        "/d/y.pdb": "/d/y.pdb",
        "/d/y.cif": "y.cif",
        "/d/y.pdb.pdb": "y.pdb",
    }
    assigned = assign_ids(list(expected))
    assert [name for name, _ in assigned] == list(expected.values())
    assert [bool(note) for _, note in assigned] == [False] * 3 + [True] * 4 + [False]
