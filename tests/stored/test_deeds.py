"""Deeds models and an index from the first release, made from made-up pages, with the answers that it gave."""

import json
import shutil
from pathlib import Path

import pytest

from notula.deeds.model_file import load_model, save_model
from notula.deeds.search import Index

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


@pytest.mark.parametrize("query", ANSWERS["searches"])
def test_the_index_finds_what_it_found(index, query):
    hits = Index(index).search(query).hits
    assert json.loads(json.dumps(hits)) == ANSWERS["searches"][query]
