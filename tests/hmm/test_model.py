import json

import numpy as np
import pytest
from hmmlearn.hmm import GMMHMM

from notula import UsageError
from notula.hmm import HMM, fit_hmm
from notula.hmm.batch import Batch
from notula.hmm.baum_welch import reestimate
from notula.hmm.criteria import OBJECTIVES
from notula.hmm.descent import gradient, moved
from notula.hmm.model import Alignment, log_likelihoods


def random_model(rng, states=3, mixtures=2, features=2):
    shape = states, mixtures, features
    start, moves, weights = (rng.dirichlet(np.ones(n), m) for n, m in [(states, None), (states,) * 2, shape[1::-1]])
    return HMM(start, moves, weights, rng.normal(size=shape), rng.uniform(0.5, 2, shape))


def random_sequences(rng, count=9):
    return [rng.normal(size=(rng.integers(1, 30), 2)) for _ in range(count)]


def peer_of(model):
    peer = GMMHMM(*model.weights.shape, covariance_type="diag", n_iter=1, init_params="")
    peer.startprob_, peer.transmat_, peer.weights_, peer.means_, peer.covars_ = map(np.array, model.as_lists().values())
    return peer


@pytest.mark.parametrize("seed", range(5))
def test_likelihoods_paths_and_posteriors_are_those_of_hmmlearn(seed):
    rng = np.random.default_rng(seed)
    model, sequences = random_model(rng, *rng.integers(1, 5, 2)), random_sequences(rng)
    peer = peer_of(model)
    assert model.score(sequences) == pytest.approx([peer.score(sequence) for sequence in sequences], rel=1e-10)
    for sequence, path, posteriors in zip(sequences, model.decode(sequences), model.posteriors(sequences), strict=True):
        assert (path == peer.predict(sequence)).all()
        assert np.allclose(posteriors, peer.predict_proba(sequence))


def test_an_iteration_is_that_of_hmmlearn():
    rng = np.random.default_rng(0)
    model, sequences = random_model(rng), random_sequences(rng, 100)
    ours = reestimate(model, Batch.of(sequences), np.ones(100), np.full(2, 1e-9))[0]
    peer = peer_of(model).fit(np.concatenate(sequences), list(map(len, sequences)))
    theirs = peer.startprob_, peer.transmat_, peer.weights_, peer.means_
    assert all(np.allclose(a, b, atol=1e-3) for a, b in zip([*ours.distributions, ours.means], theirs, strict=True))
    # hmmlearn takes the variances around the old means.
    assert np.allclose(ours.variances + (ours.means - model.means) ** 2, peer.covars_, atol=1e-3)


@pytest.mark.parametrize("topology", ["ergodic", "left-to-right"])
def test_iterations_raise_the_likelihood(topology):
    sequences = random_sequences(np.random.default_rng(1), 30)
    models = [fit_hmm(sequences, 3, 2, topology=topology, max_iter=n, tol=0) for n in range(6)]
    assert (np.diff([model.score(sequences).sum() for model in models]) > 0).all()


def test_finds_the_stages_of_a_left_to_right_source():
    rng = np.random.default_rng(0)
    stages = [np.repeat([0, 1, 2], rng.integers(3, 15, 3)) for _ in range(30)]
    sequences = [np.array([4.0, -4, 0])[path] + rng.normal(0, 0.3, len(path)) for path in stages]
    model = fit_hmm(sequences, 3, 1, topology="left-to-right")
    assert model.means.ravel() == pytest.approx([4, -4, 0], abs=0.1)
    assert (model.transitions > 0).tolist() == [[1, 1, 0], [0, 1, 1], [0, 0, 1]]
    assert (np.concatenate(model.decode(sequences)) == np.concatenate(stages)).all()


def test_a_weight_counts_like_repetition():
    rng = np.random.default_rng(2)
    model, sequences, times = random_model(rng), random_sequences(rng, 60), rng.integers(1, 4, 60)
    repeated = [sequence for sequence, count in zip(sequences, times, strict=True) for _ in range(count)]
    weighted = reestimate(model, Batch.of(sequences), times, np.full(2, 1e-9))[0]
    plain = reestimate(model, Batch.of(repeated), np.ones(len(repeated)), np.full(2, 1e-9))[0]
    assert np.allclose(weighted.means, plain.means, atol=1e-4)
    assert np.allclose(weighted.transitions, plain.transitions, atol=1e-4)


@pytest.mark.parametrize("best_path", [False, True])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("criterion", OBJECTIVES)
def test_gradients_are_the_numerical_ones(criterion, classes, best_path):
    rng = np.random.default_rng(3)
    models, batch = [random_model(rng) for _ in range(classes)], Batch.of(random_sequences(rng))
    truth, weights = np.arange(9) % classes, rng.uniform(0.5, 2, 9)

    def objective(first):
        scores = log_likelihoods([first, *models[1:]], batch, best_path=best_path)
        return OBJECTIVES[criterion](scores / batch.lengths[:, None], truth, weights)

    slopes = objective(models[0])[1][:, 0] / batch.lengths
    parts = gradient(models[0], Alignment(models[0], batch, best_path=best_path).counts(slopes))
    for part in parts:
        direction = [rng.normal(size=other.shape) * (other is part) for other in parts]
        up, down = (objective(moved(models[0], direction, rate, np.zeros(2)))[0] for rate in (1e-6, -1e-6))
        expected = sum((a * b).sum() for a, b in zip(parts, direction, strict=True))
        assert (up - down) / 2e-6 == pytest.approx(expected, rel=1e-4, abs=1e-8)


def test_the_distance_is_equation_7_with_a_sign():
    scores, truth = np.array([[1.0, 0], [3, 0], [-1, 0], [-3, 0]]), np.array([0, 0, 1, 1])
    assert OBJECTIVES["mdm"](scores, truth, np.ones(4))[0] == pytest.approx(4)
    assert OBJECTIVES["mahalanobis"](scores, 1 - truth, np.ones(4))[0] == pytest.approx(-4 / np.sqrt(2))


def test_the_smooth_auc_of_large_classes_is_near_the_true_one():
    truth = np.arange(6000) % 2
    scores = np.column_stack([np.zeros(6000), 100 * (np.random.default_rng(0).normal(size=6000) + truth)])
    assert OBJECTIVES["auc"](scores, truth, np.ones(6000))[0] == pytest.approx(0.760, abs=0.02)


def test_a_model_survives_json_and_a_broken_one_is_refused():
    rng = np.random.default_rng(0)
    model, sequences = random_model(rng), random_sequences(rng)
    lists = json.loads(json.dumps(model.as_lists()))
    assert (HMM(**lists).score(sequences) == model.score(sequences)).all()
    for change in {"start": [1, 0]}, {"start": [1, 1, 1]}, {"variances": -model.variances}:
        with pytest.raises(UsageError):
            HMM(**lists | change)
