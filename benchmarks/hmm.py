"""Processor time of Baum-Welch and of scoring, beside hmmlearn's on the same model and data.

python benchmarks/hmm.py
"""

import time

import numpy as np
from hmmlearn.base import ConvergenceMonitor
from hmmlearn.hmm import GMMHMM

from notula.hmm import fit_hmm
from notula.hmm.batch import Batch
from notula.hmm.baum_welch import reestimate
from notula.hmm.threads import one_thread


def seconds(work, repeats=3):
    def once():
        start = time.process_time()
        work()
        return time.process_time() - start

    return min(once() for _ in range(repeats))


def peer_of(model, iterations):
    peer = GMMHMM(*model.weights.shape, covariance_type="diag", n_iter=iterations, tol=-np.inf, init_params="")
    peer.startprob_, peer.transmat_, peer.weights_, peer.means_, peer.covars_ = map(np.array, model.as_lists().values())
    return peer


class Stopwatch(ConvergenceMonitor):
    """hmmlearn reports after each iteration, so the time between two reports is one iteration and nothing else."""

    def __init__(self, iterations):
        super().__init__(-np.inf, iterations, False)
        self.times = []

    def report(self, log_prob):
        self.times.append(time.process_time())
        super().report(log_prob)


def peer_iteration(model, frames, lengths):
    peer = peer_of(model, 4)
    peer.monitor_ = Stopwatch(4)
    return np.diff(peer.fit(frames, lengths).monitor_.times).min()


@one_thread()  # for both sides: idle threads would count as their time
def compare(count, states, mixtures):
    rng = np.random.default_rng(0)
    sequences = [rng.normal(size=(rng.integers(40, 84), 39)) + rng.normal(size=39) for _ in range(count)]
    frames, lengths = np.concatenate(sequences), list(map(len, sequences))
    model = fit_hmm(sequences, states, mixtures, max_iter=2)
    peer = peer_of(model, 0)
    batch, weights, floor = Batch.of(sequences), np.ones(count), np.full(39, 0.1)

    rows = {
        "EM iteration": (
            seconds(lambda: reestimate(model, batch, weights, floor)),
            peer_iteration(model, frames, lengths),
        ),
        "scoring, one call": (seconds(lambda: model.score(sequences)), seconds(lambda: peer.score(frames, lengths))),
        "scoring, a call each": (
            seconds(lambda: [model.score([sequence]) for sequence in sequences]),
            seconds(lambda: [peer.score(sequence) for sequence in sequences]),
        ),
    }
    print(f"{states} states, {mixtures} Gaussians, {count} sequences, {len(frames)} frames")
    for name, (ours, theirs) in rows.items():
        print(f"  {name:22}{1000 * ours:8.1f} ms, hmmlearn {1000 * theirs:8.1f} ms: {theirs / ours:.1f} times")


if __name__ == "__main__":
    compare(200, 2, 3)
    compare(2000, 2, 3)
    compare(200, 8, 4)
