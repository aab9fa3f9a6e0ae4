"""A person checks a result, and it trains the next model."""

import csv

import numpy as np
import pytest
from typer.testing import CliRunner

from notula.cli.deeds import app
from notula.deeds import priority
from notula.deeds.classifier import Verdict, choose_sample
from notula.deeds.corpus import load
from notula.deeds.evaluation import Experiment
from notula.deeds.label_tables import Columns
from notula.deeds.labels import Labelled, read_labels
from notula.deeds.model_file import load_model
from notula.deeds.pages import pages_of
from notula.deeds.priority import CheckingOrder
from notula.deeds.sources import Excerpt
from notula.errors import InputError
from notula.tables import Table, write_table


@pytest.fixture
def deeds(tmp_path, monkeypatch):
    """Runs `notula deeds` in this process, and gives what it says."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    return run


def rows_of(path):
    return [row.all_cells for row in Table(path).rows(["checked"], may_be_empty=["checked"])]


def save(path, rows):
    columns = list(dict.fromkeys(name for row in rows for name in row))
    write_table(path, columns, [[row.get(name) for name in columns] for row in rows])


@pytest.mark.parametrize("name", ["types.csv", "out/types.xlsx"])
def test_one_check_teaches_a_new_type_and_is_kept(deeds, labels, model_file, notary, tmp_path, name):
    for number, kind in enumerate(["venta", "fletamento", "poder", "fletamento", "fletamento"]):
        notary.deed(tmp_path / "new" / f"{number}.idx", kind)
    (tmp_path / "out").mkdir()
    table = tmp_path / name
    deeds("classify", model_file, "new", "--each", "-o", table)
    rows = rows_of(table)
    assert [(row["priority"], row["review"]) for row in rows] == list(zip("12345", ["yes"] * 3 + [""] * 2, strict=True))
    assert rows[0]["opening"].startswith("SEPAN CUANTOS ESTA CARTA VIEREN")
    rows[0]["label"], rows[4]["checked"], rows[3]["My notes"] = "fletamento", "x", "torn"
    save(table, rows)
    said = deeds("train", labels, table, "-o", "next")
    assert "2 of 5 rows are changed or have a mark" in said
    assert "4 types from 47 deeds" in said
    assert "2 checked before and kept" in deeds("classify", "next", "new", "--each", "-o", table, "--in-order")
    again = rows_of(table)
    assert [row["label"] for row in again] == ["venta", "fletamento", "poder", "fletamento", "fletamento"]
    assert {row["file"]: row["checked"] for row in again if row["checked"]} == {
        rows[0]["file"]: "yes",
        rows[4]["file"]: "x",
    }
    assert [row["file"] for row in again if row["My notes"] == "torn"] == [rows[3]["file"]]
    deeds("classify", "next", "new/0.idx", "-o", table)
    assert len(read_labels(labels, table).documents) == 47


@pytest.mark.parametrize("as_one_file", [False, True])
def test_a_corrected_catalogue_trains_both_models_and_binds_the_next(
    deeds, labels, model_file, notary, tmp_path, as_one_file
):
    pages = [*notary.pages("poder", 2), *notary.pages("venta", 3), [], *notary.pages("testamento", 2)]
    bundle = "bundle.txt" if as_one_file else "bundle"
    (tmp_path / "bundle.txt").write_text("\f".join(map(" ".join, pages)))
    for number, words in enumerate(pages):
        notary.write(tmp_path / "bundle" / f"{number}.idx", words)
    table = tmp_path / "catalogue.csv"
    deeds("segment", model_file, bundle, "-o", table, "--in-order")
    rows = rows_of(table)
    assert [row["last_page"] for row in rows] == ["2", "6", "8"]
    rows[1]["last_page"] = "3"
    save(table, [*rows, {"first_page": 4, "last_page": 5, "type": "venta"}])
    excerpts = [Excerpt(tmp_path / bundle, 3, 3, 8), Excerpt(tmp_path / bundle, 4, 5, 8)]
    assert read_labels(labels, table).documents[45:] == excerpts
    assert np.diff(load(excerpts).page_bounds).tolist() == list(map(len, pages[2:5]))
    deeds("train", labels, table, "-o", "next")
    assert not np.allclose(load_model(tmp_path / "next").segmenter.joiner, load_model(model_file).segmenter.joiner)
    deeds("segment", "next", bundle, "-o", table, "--in-order")
    found = [(row["first_page"], row["last_page"], row["checked"]) for row in rows_of(table)]
    assert found == [("1", "2", ""), ("3", "3", "yes"), ("4", "5", "yes"), ("6", "8", "")]
    notary.write(tmp_path / "bundle" / "00a.idx", ["portada"])
    (tmp_path / "bundle.txt").write_text("\f".join(map(" ".join, [["portada"], *pages])))
    with pytest.raises(InputError, match="has 9 pages, but had 8"):
        deeds("train", labels, table, "-o", "next")


def test_the_deeds_to_review_head_a_catalogue(deeds, model_file, notary, tmp_path):
    pages = [page for kind in ("poder", "venta", "fletamento", "poder") for page in notary.pages(kind, 2)]
    (tmp_path / "bundle.txt").write_text("\f".join(map(" ".join, pages)))
    rows = list(csv.DictReader(deeds("segment", model_file, "bundle.txt").splitlines()))
    assert [row["first_page"] for row in rows] == ["5", "1", "3", "7"]
    assert rows[0]["opening"].startswith("sepan cuantos")


def test_a_table_that_may_hold_checks_is_not_replaced(deeds, model_file, notary, tmp_path):
    notary.deed(tmp_path / "a.idx", "venta")
    for text in (
        "file;label;checked;proposed\na.idx;obligación;x;venta\n".encode("cp1252"),
        b"first_page,last_page,type,checked,proposed,bundle\n1,2,venta,x,,b\n",
    ):
        (tmp_path / "old.csv").write_bytes(text)
        with pytest.raises(InputError, match="checked rows"):
            deeds("classify", model_file, "a.idx", "-o", "old.csv")
        assert (tmp_path / "old.csv").read_bytes() == text


@pytest.fixture
def table(tmp_path):
    for name in "abcd":
        (tmp_path / name).touch()

    def write(text, name="table.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def learnt(*tables, **options):
    found = read_labels(*tables, **options)
    return [f"{document.name}={label}" for document, label in zip(found.documents, found.labels, strict=True)]


def test_which_rows_of_a_result_are_learnt(table):
    result = table("file,label,checked,proposed\na,v,,v\nb,p,,v\nc,v,No,v\n")
    plain = table("file,label\nb,t\nc,t\n", "plain.csv")
    assert learnt(result) == ["a=v", "b=p", "c=v"]
    assert learnt(plain, result) == ["b=p", "c=t"]
    assert learnt(plain, result, all_rows=True) == ["b=p", "c=t", "a=v"]
    ticked = table("file,label,checked,proposed\na,v,✓,v\nb,v,,v\n", "ticked.csv")
    assert learnt(ticked) == ["a=v"]
    with pytest.raises(InputError, match=r"another label on line 3 of .*table\.csv"):
        learnt(result, table("file,label,checked,proposed\nb,v,x,v\n", "other.csv"))


def test_unlabelled_rows_and_other_column_names(table):
    notes = []
    path = table("Legajo 1\nSignatura;Tipología;label\na;venta;x\nlost;;x\n;;x\nb;poder;x\n")
    assert learnt(path, columns=Columns("signatura", "TIPOLOGÍA"), note=notes.append) == ["a=venta", "b=poder"]
    assert "2 of 3 rows have a label" in notes[0]
    with pytest.raises(InputError, match=r"columns signatura and tipo; --file-column"):
        read_labels(path, columns=Columns("signatura", "tipo"))
    with pytest.raises(InputError, match="no row has a label"):
        read_labels(table("file,label\na,\n"))


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("1,3,v,a\n3,4,p,a", "line 3: page 3 is also in the deed on line 2"),
        ("3,1,v,a", "comes before"),
        ("0,1,v,a", "not a whole number"),
        ("1,1.5,v,a", "not a whole number"),
        ("1,1.000,v,a", "without separators"),
        ("1,2,v,", "add a column bundle"),
        ("1,2,v,lost", "does not exist"),
        ("1,2,v,a", "has 1 pages, but its catalogue names page 2"),
    ],
)
def test_bad_catalogues_name_the_cause(table, rows, cause):
    with pytest.raises(InputError, match=cause):
        load(read_labels(table(f"first_page,last_page,type,bundle\n{rows}\n")).documents)


def test_a_catalogue_without_a_bundle_column_and_a_swallowed_row(table, tmp_path):
    old = table("first_page,last_page,type,first_file,last_file\n1,2,v,a,b\n3,4,p,c,d\n")
    assert read_labels(old).documents == [Excerpt(tmp_path.resolve(), 1, 2), Excerpt(tmp_path.resolve(), 3, 4)]
    header = "first_page,last_page,type,checked,proposed,bundle\n"
    lengthened = table(header + "1,4,v,,pages 1 to 2: v,a\n3,4,p,,pages 3 to 4: p,a\n5,5,p,,pages 5 to 5: p,a\n")
    assert [excerpt[1:3] for excerpt in read_labels(lengthened).documents] == [(1, 4), (5, 5)]


def test_real_pages_are_kept_among_deeds_without_breaks(notary, tmp_path):
    paged = tmp_path / "paged.txt"
    paged.write_text("\f".join(map(" ".join, notary.pages("venta", 3))))
    whole = notary.write(tmp_path / "whole.idx", [word for page in notary.pages("poder", 8) for word in page])
    corpus = load([paged, whole])
    bounds = pages_of(corpus, 0).bounds
    assert bounds[:4].tolist() == corpus.page_bounds[:4].tolist()
    assert len(bounds) > 8


def test_the_order_spreads_the_checks_over_unlike_deeds(monkeypatch):
    features = np.eye(5)[[0, 0, 0, 1, 1, 2, 3, 4]]
    confidences = [0.3, 0.31, 0.32, 0.5, 0.51, 0.99, 0.95, 0.0]
    reasons = ["doubtful"] * 5 + ["", "", "empty"]
    verdicts = list(map(Verdict, "vvvvvvvv", confidences, reasons))
    whole, in_parts = CheckingOrder(), CheckingOrder()
    whole.add(verdicts, features)
    assert whole.rows()[:2] == [0, 3]
    assert whole.rows()[5:] == [7, 6, 5]
    monkeypatch.setattr(priority, "COMPARED", 4)
    for part in slice(0, 4), slice(4, 8):
        in_parts.add(verdicts[part], features[part])
    assert in_parts.rows()[:2] == [0, 3]
    assert sorted(verdict.priority for verdict in in_parts.verdicts()) == list(range(1, 9))


def test_checked_deeds_are_in_the_sample_however_many_others_there_are():
    labels, checked = np.array(["a", "b"] * 2000), np.arange(4000) % 401 == 0
    assert set(np.flatnonzero(checked)) <= set(choose_sample(labels, 0, checked)[0])


def test_the_simulation_learns_only_what_was_checked(labels, notary, tmp_path):
    kinds = ["fletamento"] * 4 + ["venta"] * 4
    documents = [notary.deed(tmp_path / f"{number}.idx", kind) for number, kind in enumerate(kinds)]
    points = Experiment(read_labels(labels), Labelled(tmp_path, documents, np.array(kinds))).checking(99, 1)
    assert [point["checked"] for point in points] == list(range(9))
    assert [point["error"] for point in points[:2]] == [0.5, 0]
    assert [point["error_without_training"] for point in points[:5]] == [0.5, 0.375, 0.25, 0.125, 0]


def test_cadiz_after_thirty_checks(cadiz):
    first, second = (cadiz(bundle=bundle, in_12_classes="1") for bundle in ("JMBD4949", "JMBD4950"))
    assert Experiment(first, second).checking(30)[-1]["error"] <= 0.04
