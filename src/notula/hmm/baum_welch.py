"""Maximum-likelihood training: a start from k-means, then expectation and maximisation."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from notula.hmm.batch import Batch, checked_weights
from notula.hmm.model import HMM, Alignment, normalised
from notula.hmm.sequences import as_sequences
from notula.hmm.start import initial, least_variances
from notula.hmm.threads import one_thread

_PSEUDO_COUNT = 1e-3  # of the old parameters; an empty state keeps them, and no allowed move becomes impossible


@one_thread()
def fit_hmm(
    sequences: Iterable[ArrayLike],
    n_states: int = 2,
    n_mixtures: int = 3,
    *,
    lengths: ArrayLike | None = None,
    means_init: ArrayLike | None = None,
    topology: str = "ergodic",
    sample_weight: ArrayLike | None = None,
    max_iter: int = 20,
    tol: float = 1e-2,
    variance_floor: float | None = None,
    random_state: int | np.random.RandomState | None = 0,
) -> HMM:
    """Fit one model to a list of (frames, features) arrays, or to one such array, divided by `lengths` if given.

    `means_init` holds the means to start from, of shape (states, features) or (states, mixtures, features).
    The other settings are those of `HMMClassifier`.
    """
    batch = Batch.of(as_sequences(sequences, lengths))
    weights = checked_weights(sample_weight, len(batch.lengths))
    batch, weights = batch.select(weights > 0), weights[weights > 0]
    asked, rng = least_variances(batch, variance_floor), check_random_state(random_state)
    shape = n_states, n_mixtures
    model, floor = initial(batch, weights, asked, shape, topology, rng, spread=batch.variances(), means=means_init)
    return baum_welch(model, batch, weights, floor, max_iter, tol)


def baum_welch(model: HMM, batch: Batch, weights: np.ndarray, floor: np.ndarray, max_iter: int, tol: float) -> HMM:
    """Iterate until the log-likelihood per frame gains less than `tol`."""
    previous = -np.inf
    for _ in range(max_iter):
        model, fit = reestimate(model, batch, weights, floor)
        if fit - previous < tol:
            break
        previous = fit
    return model


def reestimate(model: HMM, batch: Batch, weights: np.ndarray, floor: np.ndarray) -> tuple[HMM, float]:
    """One iteration: the better model, and the old one's log-likelihood per frame."""
    alignment = Alignment(model, batch)
    counts = alignment.counts(weights / weights.mean())
    frames = counts.frames[..., None] + _PSEUDO_COUNT
    shifts = counts.deviations / frames
    better = HMM(
        start=normalised(counts.start + _PSEUDO_COUNT * (model.start > 0)),
        transitions=normalised(counts.transitions + _PSEUDO_COUNT * (model.transitions > 0)),
        weights=normalised(frames[..., 0]),
        means=model.means + shifts,
        variances=np.maximum((counts.squares + _PSEUDO_COUNT * model.variances) / frames - shifts**2, floor),
    )
    return better, weights @ alignment.log_likelihoods / (weights @ batch.lengths)
