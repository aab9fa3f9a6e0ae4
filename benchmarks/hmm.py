"""Processor time of Baum-Welch and of scoring, beside hmmlearn's on the same model and data.

OMP_NUM_THREADS=1 python benchmarks/hmm.py
"""

import time
from functools import partial

import numpy as np
from hmmlearn.hmm import GMMHMM

from notula.hmm import fit_hmm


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


def compare(count, states, mixtures):
    rng = np.random.default_rng(0)
    sequences = [rng.normal(size=(rng.integers(40, 84), 39)) + rng.normal(size=39) for _ in range(count)]
    frames, lengths = np.concatenate(sequences), list(map(len, sequences))
    model = fit_hmm(sequences, states, mixtures, max_iter=2)
    peer = peer_of(model, 0)

    def each_iteration(fit, extra):
        """The difference between a long and a short run, which leaves the start out."""
        return (seconds(partial(fit, 1 + extra), 2) - seconds(partial(fit, 1), 2)) / extra

    rows = {
        "EM iteration": (
            each_iteration(lambda n: fit_hmm(sequences, states, mixtures, max_iter=n, tol=-np.inf), 20),
            each_iteration(lambda n: peer_of(model, n).fit(frames, lengths), 2),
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
