"""What users of hmmlearn expect: its way of giving sequences, sampling, BIC and starting means."""

import numpy as np
import pytest
from hmmlearn.hmm import GaussianHMM
from threadpoolctl import threadpool_info, threadpool_limits

from notula import UsageError
from notula.hmm import HMM, HMMClassifier, fit_hmm

MOVES = [[0.8, 0.1, 0.1], [0.2, 0.7, 0.1], [0.1, 0.3, 0.6]]


def source(means, variances=1.0):
    means = np.array(means, float)[:, None]
    return HMM([0.5, 0.3, 0.2], MOVES, np.ones((3, 1)), means, np.broadcast_to(variances, means.shape))


SOURCE = source([[0, 0], [10, 10], [20, 0]])
FRAMES = SOURCE.sample(900, 0)[0]


@pytest.mark.parametrize("given", [FRAMES, FRAMES.tolist()], ids=["array", "lists"])
def test_one_table_is_one_sequence(given):
    model = fit_hmm(given, 3, 1)
    assert model.as_lists() == fit_hmm([FRAMES], 3, 1).as_lists()
    assert model.score(given).shape == (1,) and model.decode(given)[0].shape == (900,)


def test_a_series_of_numbers_is_one_sequence():
    series = FRAMES[:, 0]
    expected = fit_hmm([series], 3, 1)
    for given in series, series[:, None], series.tolist(), series[:, None].tolist():
        assert fit_hmm(given, 3, 1).as_lists() == expected.as_lists()
        assert expected.score(given) == expected.score([series])


def test_lengths_divide_the_frames():
    lengths, parts = [100, 500, 300], np.split(FRAMES, [100, 600])
    model = fit_hmm(FRAMES, 3, 1, lengths=lengths)
    assert model.as_lists() == fit_hmm(parts, 3, 1).as_lists()
    assert (model.score(FRAMES, lengths) == model.score(parts)).all()
    assert list(map(len, model.decode(FRAMES, lengths))) == list(map(len, model.posteriors(FRAMES, lengths))) == lengths


def test_the_classifier_takes_lengths_one_sequence_and_rows_with_a_label_each():
    labels = np.arange(20) % 2
    rows = np.random.default_rng(0).normal(size=(20, 30)) + 3 * labels[:, None]
    assert (HMMClassifier(criterion="mle").fit(rows, labels).predict(rows) == labels).all()
    frames, lengths = rows.reshape(-1, 2), [15] * 20
    classifier = HMMClassifier(criterion="mle").fit(frames, labels, lengths=lengths)
    assert (classifier.predict(frames, lengths) == labels).all()
    assert classifier.predict(frames[15:30]).tolist() == [1]


@pytest.mark.parametrize(
    ("arguments", "settings", "message"),
    [
        ((FRAMES,), {"lengths": [100, 700]}, "add up to 800, but there are 900"),
        ((FRAMES,), {"lengths": [901, -1]}, "above zero"),
        (([FRAMES],), {"lengths": [900]}, "one array"),
        ((FRAMES, [100, 800]), {}, "lengths="),
        ((FRAMES, 3, 1), {"means_init": np.zeros((2, 2))}, r"\(3, 2\)"),
    ],
)
def test_what_does_not_fit_is_named(arguments, settings, message):
    with pytest.raises(UsageError, match=message):
        fit_hmm(*arguments, **settings)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("gap", [10, 1000])
@pytest.mark.parametrize("features", [1, 2, 5])
def test_distant_clusters_keep_their_own_variance(features, gap, seed):
    """Only the first feature tells the states apart."""
    means = np.outer([0, gap, 2 * gap], np.eye(features)[0])
    model = fit_hmm(source(means).sample(1500, seed)[0], 3, 1, random_state=seed)
    assert model.variances == pytest.approx(1, abs=0.3)


def test_a_tight_cluster_beside_wide_ones_keeps_its_variance():
    variances = np.array([0.01, 25, 25])
    model = fit_hmm(source([[0], [50], [100]], variances[:, None, None]).sample(3000, 0)[0], 3, 1)
    assert np.sort(model.variances.ravel()) == pytest.approx(variances, rel=0.2)


def test_the_classifier_tells_variances_apart_in_distant_clusters():
    labels = np.arange(40) % 2
    sequences = [source([[0], [30], [60]], 1 + 3 * label).sample(60, n)[0] for n, label in enumerate(labels)]
    classifier = HMMClassifier(3, 1, criterion="mle", topology="ergodic").fit(sequences, labels)
    assert [model.variances.mean() for model in classifier.models_] == pytest.approx([1, 4], rel=0.2)


def test_a_floor_that_is_asked_for_is_a_share_of_the_whole_variance():
    assert fit_hmm(FRAMES, 3, 1, variance_floor=0.5).variances[0, 0] == pytest.approx(FRAMES.var(0) / 2)


def test_samples_follow_the_model():
    model = HMM([0, 1], [[0.9, 0.1], [0.4, 0.6]], [[1, 0], [0.25, 0.75]], [[[0], [99]], [[20], [40]]], [[[4]] * 2] * 2)
    frames, states = model.sample(20_000, random_state=1)
    assert frames.shape == (20_000, 1) and states[0] == 1
    assert [states[1:][states[:-1] == state].mean() for state in (0, 1)] == pytest.approx([0.1, 0.6], abs=0.02)
    assert frames[states == 0].var() == pytest.approx(4, rel=0.05)
    assert (frames[states == 1] > 30).mean() == pytest.approx(0.75, abs=0.02)
    assert (model.sample(20_000, random_state=1)[0] == frames).all()


def test_bic_and_aic_are_those_of_hmmlearn():
    peer = GaussianHMM(3, covariance_type="diag")
    peer.n_features, peer.startprob_, peer.transmat_ = 2, SOURCE.start, SOURCE.transitions
    peer.means_, peer.covars_ = SOURCE.means[:, 0], SOURCE.variances[:, 0]
    assert SOURCE.bic(FRAMES, [400, 500]) == pytest.approx(peer.bic(FRAMES, [400, 500]))
    assert SOURCE.aic(FRAMES) == pytest.approx(peer.aic(FRAMES))


def test_bic_finds_the_number_of_states():
    assert min(range(1, 7), key=lambda states: fit_hmm(FRAMES, states, 1).bic(FRAMES)) == 3


@pytest.mark.parametrize("order", [[0, 1, 2], [2, 0, 1]])
@pytest.mark.parametrize("mixtures", [1, 2])
def test_starting_means_fix_the_order_of_the_states(order, mixtures):
    truth = SOURCE.means[order, 0]
    start = fit_hmm(FRAMES, 3, mixtures, means_init=truth + 2, max_iter=0)
    assert start.means.mean(1) == pytest.approx(truth + 2, abs=0.3)
    model = fit_hmm(FRAMES, 3, mixtures, means_init=truth + 2)
    assert (model.weights[..., None] * model.means).sum(1) == pytest.approx(truth, abs=0.2)
    assert fit_hmm(FRAMES, 3, mixtures, means_init=start.means, max_iter=0).means == pytest.approx(start.means)


def test_training_runs_on_one_thread_and_gives_the_others_back():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if "scipy" in pool["filepath"]}

    def sequences():
        during.update(threads())
        yield FRAMES

    during = set()
    with threadpool_limits(2):
        before = threads()
        fit_hmm(sequences(), 3, 1)
        assert during <= {1} and threads() == before
