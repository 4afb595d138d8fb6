"""The store as users meet it: reruns, changed files, damage, and stores as input."""

import json
import os
import shutil

import pytest

import distgraph
from distgraph.errors import DistgraphError, UsageError
from distgraph.pipeline.core import reading
from tests.commands import tables


@pytest.fixture
def folder(examples, tmp_path):
    (tmp_path / "in").mkdir()
    for name in ("1cih", "1crj", "1a0j_A", "1hyl_A"):
        shutil.copy(examples / f"{name}.pdb.gz", tmp_path / "in")
    return tmp_path / "in"


@pytest.fixture
def parsed(monkeypatch):
    """The names of the files that have been parsed."""
    names, read_entry = [], reading._read_entry

    def recording(entry, *arguments):
        names.append(entry.location.rpartition("/")[2])
        return read_entry(entry, *arguments)

    monkeypatch.setattr(reading, "_read_entry", recording)
    return names


def graphlets(inputs, out=None, **options):
    results = distgraph.mine_graphlets(inputs, out=out, sizes="4", workers=1, **options)
    return tables(results.out)


def damage(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def test_only_new_and_changed_files_are_read(folder, examples, tmp_path, parsed):
    graphlets(folder, tmp_path / "out")
    changed = folder / "1cih.pdb.gz"
    stamp = changed.stat()
    shutil.copy(examples / "1a5z_A.pdb.gz", changed)
    os.utime(changed, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    (folder / "1crj.pdb.gz").unlink()
    (folder / "1hyl_A.pdb.gz").touch()
    shutil.copy(examples / "1b8p_A.pdb.gz", folder)
    parsed.clear()
    again = graphlets(folder, tmp_path / "out")
    assert sorted(parsed) == ["1b8p_A.pdb.gz", "1cih.pdb.gz"]
    assert again == graphlets(folder)


def test_other_settings_are_not_served_stale_results(folder, tmp_path):
    first = graphlets(folder, tmp_path / "out", dielectric="distance")
    second = graphlets(folder, tmp_path / "out", dielectric="constant")
    assert first != second == graphlets(folder, dielectric="constant")


def test_a_store_stands_in_for_its_files(folder, tmp_path):
    expected = graphlets(folder)
    distgraph.prepare(folder, out=tmp_path / "prepared", workers=1)
    assert graphlets([tmp_path / "prepared", folder]) == expected
    shutil.rmtree(folder)
    assert graphlets(tmp_path / "prepared", tmp_path / "prepared").items() > expected.items()
    assert graphlets(tmp_path / "prepared", tmp_path / "out") == expected
    shutil.rmtree(tmp_path / "prepared")
    assert graphlets(tmp_path / "out" / "store") == expected
    with pytest.raises(UsageError, match="prepared without --split-chains"):
        graphlets(tmp_path / "out", split_chains=True)


@pytest.mark.parametrize("files", ["shards/*/proteins*", "shards/*/[!p]*", "manifest.json"])
def test_damage_is_repaired_from_the_inputs(files, folder, tmp_path):
    expected = graphlets(folder, tmp_path / "out")
    paths = list((tmp_path / "out" / "store").glob(files))
    for path in paths:
        damage(path)
    assert paths
    assert graphlets(folder, tmp_path / "out") == expected


def test_damage_that_cannot_be_repaired_is_named(folder, tmp_path):
    distgraph.prepare(folder, out=tmp_path / "prepared", workers=1)
    (path,) = tmp_path.glob("prepared/store/shards/*/proteins.parquet")
    damage(path)
    with pytest.raises(DistgraphError, match=f"{path} is damaged"):
        graphlets(tmp_path / "prepared")


def test_a_newer_store_is_refused_and_left_alone(folder, tmp_path):
    expected = graphlets(folder, tmp_path / "out")
    manifest = tmp_path / "out" / "store" / "manifest.json"
    manifest.write_text(newer := json.dumps(json.loads(manifest.read_text()) | {"version": 99}))
    for inputs, out in ((folder, tmp_path / "out"), (tmp_path / "out", None)):
        with pytest.raises(DistgraphError, match="from a newer distgraph"):
            graphlets(inputs, out)
    assert manifest.read_text() == newer
    assert tables(tmp_path / "out") == expected


def test_a_run_with_no_usable_input_keeps_earlier_results(folder, tmp_path):
    expected = graphlets(folder, tmp_path / "out")
    (tmp_path / "empty.pdb").touch()
    with pytest.raises(DistgraphError, match=r"no structure could be read(.|\n)*empty\.pdb"):
        graphlets(tmp_path / "empty.pdb", tmp_path / "out")
    assert tables(tmp_path / "out").items() > expected.items()
    assert graphlets(tmp_path / "out") == expected


def test_a_users_own_folder_named_store_is_left_alone(folder, tmp_path):
    (tmp_path / "store" / "scratch").mkdir(parents=True)
    with pytest.raises(DistgraphError, match="is not a store"):
        graphlets(folder, tmp_path)
    assert (tmp_path / "store" / "scratch").is_dir()
