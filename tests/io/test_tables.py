import numpy as np
import pytest

from distgraph.io.atomic import replacing
from distgraph.io.tables import write_table
from tests.commands import rows


def test_values_are_written_as_documented(tmp_path):
    columns = {"a": [True, np.False_], "b": np.array([np.nan, np.inf]), "c": [None, -1 / 3]}
    write_table(columns, tmp_path / "t.tsv")
    assert (tmp_path / "t.tsv").read_text() == "a\tb\tc\ntrue\t\t\nfalse\tinf\t-0.333333\n"


def test_text_stays_text(tmp_path):
    write_table({"=id": ["=1+1", "a\tb", 'c\n"d', "e\rf", "@x", "1.10"]}, tmp_path / "t.tsv")
    read = [row["'=id"] for row in rows(tmp_path / "t.tsv")]
    assert read == ["'=1+1", "a\tb", 'c\n"d', "e\\rf", "'@x", "1.10"]


def test_a_folder_is_replaced_only_by_a_whole_one(tmp_path):
    def write(name, fail=False):
        with replacing(tmp_path / "model") as partial:
            partial.mkdir()
            (partial / name).touch()
            if fail:
                raise OSError

    write("first")
    write("second")
    with pytest.raises(OSError):
        write("third", fail=True)
    assert [path.name for path in tmp_path.rglob("*")] == ["model", "second"]
