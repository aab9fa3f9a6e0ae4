from math import log

import numpy as np
import pytest

from notula.arrays import sort_keys
from notula.deeds import corpus as corpora
from notula.deeds.corpus import load
from notula.deeds.features import Features
from notula.deeds.settings import Method, Settings
from notula.deeds.views import tally
from notula.deeds.weights import expected_counts, information_gain, rank_words

LABELS = ["p", "p", "v", "v"]


@pytest.fixture
def worked_case(tmp_path):
    texts = ["PODER 0.8\nPODER 0.4\nDE 0.8\n", "PODER 1\nCASA 0.1\n", "CASA 0.5\nPODER 0.2\n", "CASA 1\n"]
    for number, text in enumerate(texts):
        (tmp_path / f"{number}.idx").write_text(text)
    return sorted(tmp_path.iterdir())


def entropy(*counts):
    return -sum(count / sum(counts) * log(count / sum(counts)) for count in counts if count)


def test_expected_counts_after_pruning(worked_case):
    corpus = load(worked_case)
    counts, presence = expected_counts(corpus)
    assert corpus.words.to_list() == ["CASA", "DE", "PODER"]
    assert counts.toarray() == pytest.approx(np.array([[0, 0.8, 1.2], [0, 0, 1], [0.5, 0, 0.2], [1, 0, 0]]))
    assert presence.toarray()[0] == pytest.approx([0, 0.8, 0.8])


@pytest.mark.parametrize("batch", [1, 1000])
def test_gain_and_idf_of_the_worked_case(worked_case, monkeypatch, batch):
    monkeypatch.setattr(corpora, "BATCH_DOCUMENTS", batch)
    ranked = rank_words(worked_case, LABELS)
    assert ranked["word"].to_list() == ["CASA", "PODER"]
    assert ranked["gain"].to_list() == pytest.approx([log(2) - 2.5 / 4 * entropy(2, 0.5), log(2) - entropy(1.8, 0.2)])
    assert ranked["idf"].to_list() == pytest.approx([log(4 / 1.5), log(4 / 2)])


def test_the_perceptrons_get_equation_2_14(worked_case):
    tallies = tally(load(worked_case), ["words"])
    features = Features.choose(tallies, np.eye(2)[[0, 0, 1, 1]], Settings(Method.MLP1)).of(tallies)
    assert sorted(features[0]) == pytest.approx([0, 1.2 / 2 * log(2)])
    assert sorted(features[2]) == pytest.approx([0.2 / 0.7 * log(2), 0.5 / 0.7 * log(4 / 1.5)])


def test_gain_lies_between_nothing_and_the_entropy_of_the_classes():
    chance = np.random.default_rng(0)
    sizes = chance.integers(1, 50, 6)
    gain = information_gain(chance.random((6, 500)) * sizes[:, None], sizes)
    assert 0 <= gain.min() <= gain.max() <= entropy(*sizes)
    assert information_gain(0.3 * sizes[:, None], sizes) == pytest.approx(0)


@pytest.mark.parametrize("top", [5, 2**62])
def test_keys_are_sorted_stably(top):
    keys = np.random.default_rng(0).integers(0, top, 300)
    order, ordered = sort_keys(keys)
    assert order.tolist() == np.argsort(keys, kind="stable").tolist()
    assert ordered.tolist() == sorted(keys)


def test_gain_matches_the_authors_script_up_to_its_constant(shared, cadiz):
    deeds = cadiz(in_12_classes="1")
    ours = dict(rank_words(deeds.documents, deeds.labels).select("word", "gain").rows())
    theirs = [line.split() for line in (shared / "data/deeds/ig-reference.txt").read_text().splitlines()]
    assert np.ptp([float(gain) - ours[word] for word, gain in theirs]) < 1e-5
    assert list(ours)[:100] == [word for word, _ in theirs[:100]]
