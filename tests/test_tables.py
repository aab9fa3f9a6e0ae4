import csv
import random
import zipfile

import openpyxl
import pytest

from notula import tables
from notula.errors import InputError, UsageError
from notula.tables import Row, check_output, read_table, write_table

EXPECTED = [("a.txt", "venta"), ("b c.txt", "obligación")]


def pairs(path):
    return [(row["file"], row["label"]) for row in read_table(path, ["file", "label"])]


def saved(folder, text):
    path = folder / "labels.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def workbook(path, *sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    "text",
    [
        "file,label\na.txt,venta\nb c.txt,obligación",
        "\ufefffile;label\r\na.txt;venta\r\nb c.txt;obligación\r\n",
        "file\tlabel\ra.txt\tventa\rb c.txt\tobligación\r",
        "sep=|\nfile|label\na.txt|venta\nb c.txt|obligación\n",
        'Deeds, 1723\n\n LABEL , File ,Notes\n venta , a.txt,"x, y"\n,,\n\n"obligacio\u0301n", "b c.txt"\n',
        "file,label,,\na.txt,venta,,\nfile,label,,\nb c.txt,obligación,,,,\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    assert pairs(saved(tmp_path, text)) == EXPECTED


def test_a_workbook_is_read_from_the_sheet_with_the_header(tmp_path):
    rows = [["Title"], [], [None, "File", "Label"], *([None, *pair] for pair in EXPECTED), [None, 12, 3.0]]
    assert pairs(workbook(tmp_path / "labels.xlsx", [["notes"]], rows)) == [*EXPECTED, ("12", "3")]
    with pytest.raises(InputError, match="several sheets"):
        pairs(workbook(tmp_path / "two.xlsx", rows, rows))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header row with the columns file and label"),
        ("file,type\na,b\n", "no header row"),
        ("file,label\n", "no rows"),
        ("file,label,Label\na,b,c\n", 'two columns are called "label"'),
        ("file,label\n\na,b\nc\n", "line 4: the label is empty"),
        ("file,label\na,b,c\n", "line 2: more cells"),
        ('file,label\na,"b\nc,d\n', "line 2: .*quote"),
        ('file,label\na,"' + "b" * 200_000, "line 2: a cell is too long"),
        ("file,label\na,ó\n".encode("cp1252"), "not UTF-8"),
    ],
    ids=range(9),
)
def test_bad_tables_name_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        pairs(saved(tmp_path, text))


def test_broken_and_oversized_workbooks_are_refused(tmp_path, monkeypatch):
    (tmp_path / "text.xlsx").write_text("file,label\n")
    with pytest.raises(InputError, match="not a readable xlsx"):
        pairs(tmp_path / "text.xlsx")
    good = workbook(tmp_path / "good.xlsx", [["file", "label"], ["a", "b"]])
    with zipfile.ZipFile(good) as source, zipfile.ZipFile(tmp_path / "entity.xlsx", "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"<worksheet", b'<!DOCTYPE w [<!ENTITY e "x">]><worksheet'))
    with pytest.raises(InputError, match="not a readable xlsx"):
        pairs(tmp_path / "entity.xlsx")
    monkeypatch.setattr(tables, "MAX_BYTES", good.stat().st_size)
    with pytest.raises(InputError, match="may unpack to"):
        pairs(good)


def test_paths_and_optional_columns(tmp_path):
    (tmp_path / "sub").mkdir()
    (target := tmp_path / "sub" / "a.wav").touch()
    path = saved(tmp_path, f"file;label;Age\nsub/a.wav;x;41,5\nsub\\a.wav;x;\n{target};x;7\nlost.wav;x;old\n")
    *good, bad = read_table(path, ["file", "label"], ["age", "sex"])
    assert [(row.path(), row.number("age"), row["sex"]) for row in good] == [(target, n, "") for n in (41.5, None, 7)]
    with pytest.raises(InputError, match=r'line 5: "lost\.wav" does not exist'):
        bad.path()
    with pytest.raises(InputError, match='line 5: the age "old" is not a number'):
        bad.number("age")
    with pytest.raises(InputError, match="decimals or thousands"):
        Row(path, 2, {"age": "1,234"}).number("age")


def test_columns_may_have_other_names(tmp_path):
    path = saved(tmp_path, "Ruta,Tipo de acto,label\na.txt,venta,old\nb.txt,,old\n")
    names = {"file": "ruta", "label": "tipo de acto"}
    rows = read_table(path, ["file", "label"], may_be_empty=["label"], names=names)
    assert [(row["file"], row["label"]) for row in rows] == [("a.txt", "venta"), ("b.txt", "")]
    with pytest.raises(InputError, match="line 3: the tipo de acto is empty"):
        read_table(path, ["file", "label"], names=names)


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    row = ["=1+1", "-x", "@a", "#N/A", "007", -1.5, None, float("nan")]
    write_table(tmp_path / "out.csv", list("abcdefgh"), [row])
    with (tmp_path / "out.csv").open(newline="") as file:
        assert list(csv.reader(file))[1] == ["'=1+1", "'-x", "'@a", "#N/A", "007", "-1.5", "", ""]
    write_table(tmp_path / "out.xlsx", list("abcdefgh"), [row])
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2][:6]
    assert [(cell.value, cell.data_type) for cell in cells] == list(zip(row, "sssssn", strict=False))


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_any_text_survives_writing_and_reading(tmp_path, suffix):
    chance = random.Random(1)
    texts = ["".join(chance.choices("=+-@'\",;| ñ0", k=chance.randint(0, 6))).strip() + "x" for _ in range(400)]
    rows = list(zip(texts[::2], texts[1::2], strict=True))
    write_table(tmp_path / f"out{suffix}", ["file", "label"], rows)
    assert pairs(tmp_path / f"out{suffix}") == rows


def test_a_failed_write_keeps_the_old_table(tmp_path):
    def rows():
        yield ["a"]
        raise KeyboardInterrupt

    path = saved(tmp_path, "old")
    with pytest.raises(KeyboardInterrupt):
        write_table(path, ["file"], rows())
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("labels.csv", "old")]


def test_outputs_are_checked_before_the_work(tmp_path):
    path = saved(tmp_path, "old")
    for output, cause in (path, "replace an input"), (tmp_path / "a.doc", "ends in"), (tmp_path / "no/a.csv", "exist"):
        with pytest.raises(UsageError, match=cause):
            check_output(output, [path])
