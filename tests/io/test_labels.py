import datetime
import gzip

import openpyxl
import pandas as pd
import pytest

from distgraph.errors import InputError, UsageError
from distgraph.io.labels import read_column, read_labels
from distgraph.io.tables import write_table
from tests.shared_data import data_file

IDS = ["1e10", "d1abca_", "d1g7a.1", "d2xyzb1"]
VALUES = ["1.10", "Protéine kinase", "NA", "α/β, 5' end"]
ROWS = list(zip(IDS, VALUES, strict=True))
CLEAN = "id\tlabel\n" + "".join(f"{name}\t{value}\n" for name, value in ROWS)
QUOTED = "id,label\n" + "".join(f'{name},"{value}"\n' for name, value in ROWS)
SCOP_NAMES, CATH_NAMES = "dir.des.scop.sample.txt", "cath-names-v4_2_0.txt"
BODY = CLEAN.partition("\n")[2]


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "labels").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "labels"

    return save


def levels(labels, ids=IDS, **options):
    read, _ = read_labels(labels, ids, **options)
    return {name: values.tolist() for name, values in read.targets.items()}


FORMS = {
    "clean": CLEAN,
    "commas": QUOTED,
    "semicolons": CLEAN.replace("\t", ";"),
    "bars": CLEAN.replace("\t", " | "),
    "spaces": QUOTED.replace(',"', '    "').replace("id,", "id "),
    "excel's separator line": "sep=;\n" + CLEAN.replace("\t", ";"),
    "byte-order mark": "\ufeff" + BODY,
    "utf-16": CLEAN.encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no header": BODY,
    "title": "My labels, version 2\n\n" + QUOTED,
    "empty rows and columns": ",,\n" + QUOTED.replace("\n", ",\n,,\n"),
    "comments and footer": "# made by me\n" + CLEAN + "4 rows\n",
    "repeats": CLEAN + CLEAN,
    "padding": CLEAN.replace("\t", " \t ").replace("\n", "\xa0\n"),
    "label first": "label\tid\n" + "".join(f"{value}\t{name}\n" for name, value in ROWS),
    "row numbers": "\tpdb\tkind\n" + "".join(f"{n}\t{a}\t{b}\n" for n, (a, b) in enumerate(ROWS)),
    "ragged notes": CLEAN.replace("label", "label\tnote").replace("NA", "NA\tsee; a, b"),
    "other ids first": "9zzz\tx\n" + BODY,
    "case and suffix": "".join(f"in/{name.upper()}.pdb.gz\t{value}\n" for name, value in ROWS),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_result(saved, form):
    assert levels(saved(FORMS[form])) == {"label": VALUES}


@pytest.mark.parametrize(
    ("label", "encoding"), [("Größe", "cp1252"), ("Protéine", "cp1252"), ("β-barrel ℃", "utf-8")]
)
def test_encodings(saved, label, encoding):
    assert levels(saved(f"x1\t{label}\n".encode(encoding)), ["x1"]) == {"label": [label]}


def test_python_objects():
    series = pd.Series(dict(ROWS))
    frame = pd.DataFrame(ROWS, columns=["id", "label"])
    for labels in (dict(ROWS), series, frame, frame.set_index("id")):
        assert levels(labels) == {"label": VALUES}
    assert levels({"a": 1, "b": None, "c": float("nan")}, ["a", "b", "c"]) == {
        "label": ["1", "", ""]
    }


def workbook(path, rows):
    book = openpyxl.Workbook()
    book.active.append(["About this book"])
    sheet = book.create_sheet()
    for row in [["Labels"], [], ["id", "label"], *rows]:
        sheet.append(row)
    book.save(path)
    return path


def test_workbooks(tmp_path):
    assert levels(workbook(tmp_path / "a.xlsx", ROWS)) == {"label": VALUES}
    assert levels(workbook(tmp_path / "a.xlsx", [[17, 2]]), ["17"]) == {"label": ["2"]}
    for lost in (1.10, datetime.date(2020, 10, 1)):
        with pytest.raises(InputError, match=r"line 4: .* format the column as text"):
            levels(workbook(tmp_path / "a.xlsx", [["1e10", lost]]))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (bytes(range(256)), "not text"),
        ("id\tlabel\n9zzz\tx\n", "none of its ids .* 9zzz.* 1e10"),
        ("1e10\nd1abca_\n", "no table"),
        ("id\tlabel\n1e10\t\n", "no labels"),
        (CLEAN + "d1abca_\tother\n", "conflicting labels for d1abca_: .* line 3 .* line 6"),
        ("d1abca_.ent\tone\nd1abca_.pdb\tother\n", "conflicting labels for d1abca_"),
        (QUOTED.replace('"', ""), "line 5: more cells"),
        ('1e10,"open\nd1abca_,x\n', "quote"),
    ],
)
def test_a_bad_table_is_refused_with_the_cause(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        levels(saved(content))


def test_hierarchies():
    assert levels({"a": "c.37.1.8", "b": "c.3", "c": "n/a"}, ["a", "b", "c"]) == {
        "class": ["c", "c", ""],
        "fold": ["c.37", "c.3", ""],
        "superfamily": ["c.37.1", "", ""],
        "family": ["c.37.1.8", "", ""],
    }
    assert levels({"a": "1.10", "b": "1.1"}, ["a", "b"])["architecture"] == ["1.10", "1.1"]
    assert levels({"a": "kinase.tyr"}, ["a"]) == {"level1": ["kinase"], "level2": ["kinase.tyr"]}
    assert list(levels(pd.DataFrame({"id": ["a"], "EC": ["2.7"]}), ["a"])) == ["level1", "level2"]
    assert levels({"a": "b.47.1.0", "b": "b.1.1.10"}, ["a", "b"])["family"] == ["", "b.1.1.10"]
    assert levels({"a": "E. coli"}, ["a"]) == {"label": ["E. coli"]}


def test_differences_are_reported():
    labels, messages = read_labels({"a": "x", "z": "y"}, ["a", "b"])
    assert labels.labelled.tolist() == [True, False]
    assert "no label: b" in messages[0]
    assert "no usable structure: z" in messages[1]


def test_chains_that_differ_in_case_keep_their_own_labels():
    ids = ["1abcA", "1abca", "2xyzB", "2xyzb"]
    assert levels({"1abcA": "x", "1abca": "y", "2xyzB": "z"}, ids) == {"label": ["x", "y", "z", ""]}


def test_inputs_that_shared_an_id():
    ids = ["one/x.pdb", "two/x.pdb", "y.cif", "y.pdb"]
    assert levels({"one/x": "a", "two/x": "b", "y": "c"}, ids) == {"label": ["a", "b", "c", "c"]}


def test_a_chain_without_a_label_takes_its_files():
    ids, parents = ["x_A", "x_B", "y_A", "z_A"], ["x", "x", "y", "z"]
    labels = {"x": "a", "x_B": "b", "Y.pdb": "c"}
    assert levels(labels, ids, parents=parents) == {"label": ["a", "b", "c", ""]}


def test_several_columns(saved):
    path = saved("id,host,shape\na1,yeast,barrel\nb1,human,\n")
    with pytest.raises(UsageError, match="--targets from: host, shape"):
        levels(path, ["a1"])
    with pytest.raises(UsageError, match="did you mean 'shape'"):
        levels(path, ["a1"], targets=("shap",))
    assert levels(path, ["a1"], targets=("Shape",)) == {"label": ["barrel"]}
    assert levels(path, ["a1"], targets=("shape", "host")) == {
        "shape": ["barrel"],
        "host": ["yeast"],
    }
    assert read_column(f"{path}:shape", ["b1", "a1", "c1"]).tolist() == ["", "barrel", ""]


def test_our_own_tables_read_back(tmp_path):
    table = {"id": ["=a", "b\tc", "d"], "label": ["=SUM(1)", "x\ty", "-z"]}
    write_table(table, tmp_path / "own.tsv")
    assert levels(tmp_path / "own.tsv", table["id"]) == {"label": table["label"]}


def test_names_from_a_plain_table(saved):
    labels, _ = read_labels({"a": "c.37"}, ["a"], saved("label,name\nc.37,P-loop fold\nc.1,TIM\n"))
    assert labels.names == {"c.37": "P-loop fold"}


@pytest.mark.parametrize(
    ("file", "name", "level", "label", "names", "called"),
    [
        ("dir.cla.scop.sample.txt", "d3sdha_", "family", "a.1.1.2", SCOP_NAMES, "Globins"),
        ("dir.cla.scope.sample.txt", "d1ux8a_", "fold", "a.1", SCOP_NAMES, "Globin-like"),
        ("scop_lookup.fix.tsv", "d1dlwa_", "class", "a", SCOP_NAMES, "All alpha proteins"),
        ("cath-b.sample.txt", "3fghA00", "architecture", "1.10", CATH_NAMES, "Orthogonal Bundle"),
        (
            "cath-domain-list-S35-v4_1_0.txt",
            "1oaiA00",
            "superfamily",
            "1.10.8.10",
            CATH_NAMES,
            "DNA helicase RuvA subunit, C-terminal domain",
        ),
    ],
)
def test_published_lists(file, name, level, label, names, called):
    folder = data_file("label-formats")
    labels, _ = read_labels(folder / file, [name], folder / names)
    assert len(labels.levels) == 4
    assert (labels.levels[level][0], labels.names[label]) == (label, called)
