import itertools

import numpy as np
import pytest
from scipy.special import logsumexp

from notula import UsageError
from notula.hmm.recursions import forward, forward_backward, viterbi


def every_path(start, moves, emissions, end):
    paths = np.array(list(itertools.product(range(len(start)), repeat=len(emissions))))
    steps = moves[paths[:, :-1], paths[:, 1:]].sum(1) + emissions[np.arange(len(emissions)), paths].sum(1)
    return paths, start[paths[:, 0]] + steps + end[paths[:, -1]]


@pytest.mark.parametrize("seed", range(40))
def test_agrees_with_listing_every_path(seed):
    rng = np.random.default_rng(seed)
    states, lengths = rng.integers(1, 5), rng.integers(1, 6, 3)
    spread = rng.choice([1, 2000])  # the wide one underflows any plain scaling

    def logs(*shape):
        return np.where(rng.random(shape) < 0.2, -np.inf, -spread * rng.random(shape))

    start, moves, emissions, end = logs(states), logs(states, states), logs(lengths.sum(), states), logs(states)
    totals = forward(start, moves, emissions, lengths, log_end=end)
    soft = forward_backward(start, moves, emissions, lengths, log_end=end)
    best = viterbi(start, moves, emissions, lengths, log_end=end)
    for n, rows in enumerate(np.split(np.arange(lengths.sum()), np.cumsum(lengths)[:-1])):
        paths, scores = every_path(start, moves, emissions[rows], end)
        assert totals[n] == soft.log_likelihoods[n] == pytest.approx(logsumexp(scores))
        assert best.log_likelihoods[n] == pytest.approx(scores.max())
        if scores.max() == -np.inf:
            assert not soft.states[rows].any() and (best.states[rows] == -1).all()
            continue
        weights, visits = np.exp(scores - logsumexp(scores)), np.eye(states)[paths]
        assert (best.states[rows] == paths[scores.argmax()]).all()
        assert np.allclose(soft.states[rows], np.einsum("p,pts->ts", weights, visits))
        assert np.allclose(soft.transitions[n], np.einsum("p,pti,ptj->ij", weights, visits[:, :-1], visits[:, 1:]))


def test_a_very_long_sequence_keeps_its_precision():
    half = np.log([0.5, 0.5])
    result = forward_backward(half, [half, half], np.full((500_000, 2), -700.0))
    assert result.log_likelihoods == pytest.approx([-700 * 500_000], rel=1e-12)
    assert np.allclose(result.states, 0.5)


@pytest.mark.parametrize(
    "change",
    [
        {"lengths": [2, 2]},
        {"lengths": [3, 0]},
        {"log_transitions": np.zeros((2, 3))},
        {"log_emissions": np.zeros((3, 3))},
        {"log_emissions": np.full((3, 2), np.nan)},
        {"log_end": [0.0]},
    ],
)
def test_refuses_arrays_that_do_not_fit(change):
    good = {"log_start": np.zeros(2), "log_transitions": np.zeros((2, 2)), "log_emissions": np.zeros((3, 2))}
    with pytest.raises(UsageError):
        viterbi(**good | change)
