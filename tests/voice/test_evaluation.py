from dataclasses import replace

import numpy as np
import pytest
from scipy.special import log_softmax
from sklearn.metrics import roc_auc_score

from notula import InputError
from notula.voice import metrics
from notula.voice.evaluation import DEFAULT, DEMOGRAPHICS, evaluate
from notula.voice.report import write_report
from notula.voice.splits import random_splits, read_splits
from notula.voice.training import Settings


@pytest.mark.parametrize("seed", range(6))
def test_auc_is_that_of_scikit_learn(seed):
    rng, classes = np.random.default_rng(seed), 2 + seed % 2
    truth, counts = np.arange(60) % classes, rng.random(60)
    scores = log_softmax(rng.integers(0, 3, (60, 2)) if classes == 2 else rng.normal(size=(60, 3)), axis=1)
    areas = [roc_auc_score(truth == n, scores[:, n], sample_weight=counts) for n in range(classes)]
    assert metrics.auc(scores, truth, counts[None])[0] == pytest.approx(np.mean(areas))


@pytest.mark.parametrize("seed", range(10))
def test_no_threshold_is_cheaper(seed):
    rng = np.random.default_rng(seed)
    positive, miss_cost = rng.random(40) < 0.5, rng.choice([0.2, 1, 5])
    odds = rng.integers(0, 6, 40) + 2.0 * positive

    def cost(threshold):
        return miss_cost * (positive & (odds <= threshold)).sum() + (~positive & (odds > threshold)).sum()

    assert cost(metrics.cheapest_threshold(odds, positive, miss_cost)) == pytest.approx(min(map(cost, range(-1, 9))))


def test_rates_by_hand():
    assert metrics.rates(np.array([1, 1, 0, 0, 1]), np.array([1, 1, 1, 0, 0]), [1]) == pytest.approx((0.6, 2 / 3, 0.5))


def test_random_splits_keep_speakers_whole(corpus):
    splits = random_splits(corpus)
    assert len({test.tobytes() for test in splits}) == 11
    for test in splits:
        assert not set(corpus.speakers[test]) & set(corpus.speakers[~test])
        assert np.bincount(corpus.truth[test]).tolist() == [4, 4]


def test_given_splits(corpus, tmp_path):
    lines = ["speaker,split0", *(f"P{n},{'Test' if n < 4 else 'train'}" for n in range(16))]
    (table := tmp_path / "splits.csv").write_text("\n".join(lines))
    assert [test.tolist() for test in read_splits(table, corpus)] == [[n < 8 for n in range(32)]]
    for broken, cause in (
        (lines[:-1], "p15.* not listed"),
        ([*lines, "p0,train"], "both sides"),
        ([*lines, "q,1"], "say"),
    ):
        table.write_text("\n".join(broken))
        with pytest.raises(InputError, match=cause):
            read_splits(table, corpus)


def test_test_labels_do_not_reach_the_scores(copied):
    corpus = copied
    [test] = splits = random_splits(corpus, 1)
    other = {"healthy": "dysphonic", "dysphonic": "healthy"}
    swapped = [replace(r, label=other[r.label]) if t else r for r, t in zip(corpus.recordings, test, strict=True)]
    true, false = (
        evaluate(data, splits, Settings("mle"), architectures=[], criteria=["mdm"])
        for data in (corpus, replace(corpus, recordings=swapped))
    )
    assert corpus.classes[true.positive] == "dysphonic"
    assert true.systems[DEFAULT].auc == 1 and false.systems[DEFAULT].auc == 0
    for name in DEFAULT, "mdm", DEMOGRAPHICS:
        assert np.allclose(true.systems[name].scores, false.systems[name].scores)


def test_a_report_on_three_classes_shows_labels_as_text(copied, tmp_path):
    corpus = copied
    renamed = [replace(r, label="<b>$_$") if n >= 24 else r for n, r in enumerate(corpus.recordings)]
    corpus = replace(corpus, recordings=renamed)
    outcome = evaluate(corpus, random_splits(corpus, 1), Settings("mle"), architectures=[], criteria=["mle"])
    write_report(outcome, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;$_$: 8" in page and "<b>" not in page and "each class against the rest" in page
