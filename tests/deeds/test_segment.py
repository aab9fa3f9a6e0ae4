import numpy as np
import pytest

from notula.deeds.corpus import load
from notula.deeds.evaluation import boundary_scores, evaluate_segmentation
from notula.deeds.labels import read_labels
from notula.deeds.model import train
from notula.deeds.pages import cut_pages, pages_of
from notula.deeds.settings import Settings
from notula.errors import InputError

DEEDS = [("venta", 3), ("venta", 1), ("poder", 2), ("testamento", 4), ("poder", 1), ("poder", 2)]
CATALOGUE = [
    (1, 3, "venta"),
    (4, 4, "venta"),
    (5, 6, "poder"),
    (7, 10, "testamento"),
    (11, 11, "poder"),
    (12, 13, "poder"),
]


@pytest.fixture
def pages(notary):
    return [page for kind, count in DEEDS for page in notary.pages(kind, count)]


def catalogue(model, bundle):
    return [(deed.first_page, deed.last_page, deed.verdict.label) for deed in model.segment(bundle)]


def test_a_folder_of_pages_is_divided(model, notary, pages, tmp_path):
    for number, words in enumerate(pages, 1):
        notary.write(tmp_path / f"page{number}.idx", words)
    assert catalogue(model, tmp_path) == CATALOGUE
    assert model.segment(tmp_path)[3].ends_at.file.name == "page10.idx"


def test_blank_pages_go_with_the_deed_before_them(model, pages, tmp_path):
    (tmp_path / "bundle.txt").write_text("\f".join(map(" ".join, [[], *pages[:3], [], [], *pages[3:6]])))
    assert catalogue(model, tmp_path / "bundle.txt") == [(1, 6, "venta"), (7, 7, "venta"), (8, 9, "poder")]


def test_deeds_without_page_breaks_can_teach_it(notary, pages, tmp_path):
    model = train(read_labels(notary.table(tmp_path, 15, paged=False)))
    (tmp_path / "bundle.txt").write_text("\f".join(map(" ".join, pages)))
    assert catalogue(model, tmp_path / "bundle.txt") == CATALOGUE


def test_bundles_with_nothing_to_divide(model, notary, tmp_path):
    notary.write(tmp_path / "blank" / "1.idx", [])
    assert [deed.verdict.reason for deed in model.segment(tmp_path / "blank")] == ["empty"]
    notary.deed(tmp_path / "blank" / "2.idx", "venta")
    assert catalogue(model, tmp_path / "blank") == [(1, 2, "venta")]
    with pytest.raises(InputError, match="no page breaks"):
        model.segment(tmp_path / "blank" / "2.idx")


def test_made_up_pages_keep_every_deeds_start_and_hide_its_end(labels):
    corpus, firsts, lasts = load(read_labels(labels).documents), [], []
    for seed in range(20):
        pages = cut_pages(corpus, np.full(len(corpus), 3), np.random.default_rng(seed))
        assert pages.bounds[:-1][pages.opens].tolist() == corpus.bounds[:-1].tolist()
        lengths = np.diff(pages.bounds)
        firsts += lengths[pages.opens].tolist()
        lasts += lengths[np.roll(pages.opens, -1)].tolist()
    assert np.mean(lasts) == pytest.approx(np.mean(firsts), rel=0.05)
    assert not pages_of(corpus, 0).simulated


def test_the_first_page_earns_nothing():
    truth, found = np.array([[1, 0, 1, 0, 1], [1, 1, 1, 1, 0]], bool)
    assert boundary_scores(truth, found) == pytest.approx({"precision": 1 / 3, "recall": 1 / 2, "f1": 0.4})


def test_cadiz_boundaries(cadiz):
    result = evaluate_segmentation(cadiz(bundle="JMBD4949"), cadiz(bundle="JMBD4950"), Settings(), repeats=2)
    assert result["simulated"]
    assert result["f1"] > 0.91
