"""Deeds models and an index from the first release, made from made-up pages, with the answers that it gave."""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest

from notula.deeds.index import refresh_index, update_index
from notula.deeds.model_file import load_model, save_model
from notula.deeds.search import Index
from notula.deeds.store import MANIFEST
from notula.words import fold

STORED = Path(__file__).parent / "v1" / "deeds"
ANSWERS = json.loads((STORED / "answers.json").read_text(encoding="utf-8"))


def assert_same(verdict, stored):
    label, confidence, reason, words = stored
    assert (verdict.label, verdict.reason, set(verdict.words)) == (label, reason, set(words))
    assert verdict.confidence == pytest.approx(confidence, abs=1e-4)


@pytest.mark.parametrize("saved_again", [False, True])
@pytest.mark.parametrize("name", ANSWERS["models"])
def test_models_classify_and_divide_as_they_did(name, saved_again, tmp_path):
    model, answers = load_model(STORED / name), ANSWERS["models"][name]
    if saved_again:
        save_model(model, tmp_path / name)
        model = load_model(tmp_path / name)
    verdicts = model.classify([STORED / "documents" / document for document in answers["verdicts"]])
    for verdict, stored in zip(verdicts, answers["verdicts"].values(), strict=True):
        assert_same(verdict, stored)
    for deed, (first, last, *stored) in zip(model.segment(STORED / "bundle.txt"), answers["catalogue"], strict=True):
        assert (deed.first_page, deed.last_page) == (first, last)
        assert_same(deed.verdict, stored)


@pytest.fixture
def index(tmp_path):
    return Path(shutil.copytree(STORED / "index", tmp_path / "index"))


@pytest.mark.parametrize("extended", [False, True])
def test_the_index_finds_what_it_found(index, tmp_path, extended):
    if extended:  # by enough for the old segments to be merged into a new one
        (tmp_path / "new.txt").write_text("nueva " * 100)
        update_index(index, [tmp_path / "new.txt"])
        assert json.loads((index / MANIFEST).read_text())["version"] == 2
    opened = Index(index)
    for query, stored in ANSWERS["searches"].items():
        expected = [(*row[:3], fold(row[3]), row[4] and tuple(row[4]), row[5]) for row in stored]
        assert [hit[:6] for hit in opened.search(query).hits] == expected, query
    assert [opened.search(query).total for query in ("田地", "الى", "شهد", "בראשית")] == [1] * 4
    assert opened.search("jerez").hits[0].context == "UNA CARTA DE PAGO EN JEREZ"
    assert opened.outdated_pages == 10


def test_searching_changes_nothing(index):
    assert Index(index).search("venta").total == 3
    assert {path.name: path.read_bytes() for path in index.iterdir()} == {
        path.name: path.read_bytes() for path in (STORED / "index").iterdir()
    }


def test_files_that_are_still_there_are_read_anew(index, tmp_path):
    pages = tmp_path.resolve() / "pages"
    (table,) = index.glob("*.pages.parquet")
    moved = pl.read_parquet(table).with_columns(pl.col("file").str.replace("^.*/pages", str(pages)))
    moved.write_parquet(table)
    for name, text in {
        "text.txt": "una obliga=\ncion",
        "export/page/0001.xml": "<PcGts><Page><TextRegion><TextEquiv><Unicode>testamento</Unicode></TextEquiv>"
        "</TextRegion></Page></PcGts>",
        "export/alto/0001.xml": "<alto/>",
    }.items():
        (pages / name).parent.mkdir(parents=True, exist_ok=True)
        (pages / name).write_text(text)
    assert refresh_index(index) == (2, 0, 8)
    opened = Index(index)
    assert [opened.search(query).total for query in ("obligacion", "testamento", "censo")] == [2, 1, 1]
    assert opened.outdated_pages == 6
