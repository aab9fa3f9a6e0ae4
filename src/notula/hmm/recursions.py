"""Forward, backward and Viterbi over given log emission probabilities, for many sequences at once.

All three take the same arguments, as natural logarithms in which -inf means "impossible":

    log_start        (states,)
    log_transitions  (states, states), from row to column
    log_emissions    (frames, states), the sequences one after another
    lengths          the frames in each sequence; one sequence if left out
    log_end          (states,), the weight of ending in each state; any state may end if left out

A sequence that no path explains has the log-likelihood -inf, posteriors of zero and a path of -1.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from notula.errors import UsageError

# Sums are taken over probabilities scaled to the frame's best state, which spares most exponentials. A sum below
# this may have lost terms to underflow and is taken again in logarithms, so that the result is always exact.
_TINY = 1e-250


class Posteriors(NamedTuple):
    log_likelihoods: np.ndarray  # (sequences,)
    states: np.ndarray  # (frames, states): the probability of each state, given the whole sequence
    transitions: np.ndarray  # (sequences, states, states): how often each transition is expected to be taken


class Paths(NamedTuple):
    log_likelihoods: np.ndarray  # (sequences,): of the best path alone
    states: np.ndarray  # (frames,)


def forward(
    log_start: ArrayLike,
    log_transitions: ArrayLike,
    log_emissions: ArrayLike,
    lengths: ArrayLike | None = None,
    *,
    log_end: ArrayLike | None = None,
) -> np.ndarray:
    """The log-likelihood of each sequence, summed over all paths."""
    return _forward(*_checked(log_start, log_transitions, log_emissions, lengths, log_end))[0]


def forward_backward(
    log_start: ArrayLike,
    log_transitions: ArrayLike,
    log_emissions: ArrayLike,
    lengths: ArrayLike | None = None,
    *,
    log_end: ArrayLike | None = None,
) -> Posteriors:
    """The log-likelihoods, with the posterior probabilities of states and transitions."""
    start, transitions, emissions, bounds, end = _checked(log_start, log_transitions, log_emissions, lengths, log_end)
    log_likelihoods, log_alpha, alpha = _forward(start, transitions, emissions, bounds, end)
    return Posteriors(log_likelihoods, *_backward(transitions, log_alpha, alpha, bounds, end, log_likelihoods))


def viterbi(
    log_start: ArrayLike,
    log_transitions: ArrayLike,
    log_emissions: ArrayLike,
    lengths: ArrayLike | None = None,
    *,
    log_end: ArrayLike | None = None,
) -> Paths:
    """The likeliest path through each sequence. Ties go to the lower state."""
    return Paths(*_viterbi(*_checked(log_start, log_transitions, log_emissions, lengths, log_end)))


def _checked(
    log_start: ArrayLike,
    log_transitions: ArrayLike,
    log_emissions: ArrayLike,
    lengths: ArrayLike | None,
    log_end: ArrayLike | None,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The compiled loops check no index, and compile anew for each layout of array."""
    given = log_start, log_transitions, log_emissions, np.zeros(np.shape(log_start)) if log_end is None else log_end
    start, transitions, emissions, end = arrays = [np.require(array, np.float64, ["C", "W", "E"]) for array in given]
    states = start.size
    if not states or (start.shape, end.shape, emissions.shape[1:]) != ((states,),) * 3:
        raise UsageError("the start, end and emission probabilities must have one value for each state")
    if transitions.shape != (states, states):
        raise UsageError(f"the transitions must have the shape {(states, states)}, not {transitions.shape}")
    if not all(array.max(initial=0) < np.inf for array in arrays):
        raise UsageError("log probabilities cannot be NaN or +inf")
    counts = np.array([len(emissions)] if lengths is None else lengths, np.int64, ndmin=1)
    if counts.ndim != 1 or counts.sum() != len(emissions) or (counts < 1).any():
        raise UsageError("every sequence needs a frame, and the lengths must add up to the number of frames")
    return start, transitions, emissions, np.concatenate(([0], np.cumsum(counts))), end


@njit(cache=True, nogil=True)
def _log_dot(log_alpha: np.ndarray, frame: int, log_weights: np.ndarray, column: int) -> float:
    """The product of a row and a column, in logarithms throughout."""
    top = -np.inf
    for i in range(len(log_weights)):
        top = max(top, log_alpha[frame, i] + log_weights[i, column])
    if top == -np.inf:
        return top
    total = 0.0
    for i in range(len(log_weights)):
        if log_weights[i, column] > -np.inf:
            total += np.exp(log_alpha[frame, i] + log_weights[i, column] - top)
    return top + np.log(total)


@njit(cache=True, nogil=True)
def _forward(
    log_start: np.ndarray, log_moves: np.ndarray, log_emissions: np.ndarray, bounds: np.ndarray, log_end: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The log-likelihoods, and the forward variables relative to each frame's best: as logarithms and as they are."""
    states = len(log_start)
    moves = np.exp(log_moves)
    log_alpha, alpha = np.empty(log_emissions.shape), np.empty(log_emissions.shape)
    log_likelihoods = np.zeros(len(bounds) - 1)
    for sequence in range(len(bounds) - 1):
        first, stop = bounds[sequence], bounds[sequence + 1]
        for t in range(first, stop):
            top = -np.inf
            for j in range(states):
                arrival = log_start[j]
                if t > first:
                    total = 0.0
                    for i in range(states):
                        total += alpha[t - 1, i] * moves[i, j]
                    arrival = np.log(total) if _TINY < total < np.inf else _log_dot(log_alpha, t - 1, log_moves, j)
                log_alpha[t, j] = arrival + log_emissions[t, j]
                top = max(top, log_alpha[t, j])
            log_likelihoods[sequence] += top
            for j in range(states):
                if top > -np.inf:
                    log_alpha[t, j] -= top
                alpha[t, j] = np.exp(log_alpha[t, j])
        log_likelihoods[sequence] += _log_dot(log_alpha, stop - 1, log_end.reshape(states, 1), 0)
    return log_likelihoods, log_alpha, alpha


@njit(cache=True, nogil=True)
def _backward(
    log_moves: np.ndarray,
    log_alpha: np.ndarray,
    alpha: np.ndarray,
    bounds: np.ndarray,
    log_end: np.ndarray,
    log_likelihoods: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Each state hands its posterior back to the states before it, in the shares in which they led to it."""
    states = len(log_end)
    moves = np.exp(log_moves)
    posteriors = np.zeros(alpha.shape)
    counts = np.zeros((len(log_likelihoods), states, states))
    for sequence in range(len(log_likelihoods)):
        if log_likelihoods[sequence] == -np.inf:
            continue
        first, last = bounds[sequence], bounds[sequence + 1] - 1
        log_total = _log_dot(log_alpha, last, log_end.reshape(states, 1), 0)
        for j in range(states):
            posteriors[last, j] = np.exp(log_alpha[last, j] + log_end[j] - log_total)
        for t in range(last - 1, first - 1, -1):
            for j in range(states):
                if posteriors[t + 1, j] == 0:
                    continue
                total = 0.0
                for i in range(states):
                    total += alpha[t, i] * moves[i, j]
                scaled = _TINY < total < np.inf
                if not scaled:
                    log_total = _log_dot(log_alpha, t, log_moves, j)
                for i in range(states):
                    if scaled:
                        share = alpha[t, i] * moves[i, j] / total
                    else:
                        share = np.exp(log_alpha[t, i] + log_moves[i, j] - log_total)
                    posteriors[t, i] += share * posteriors[t + 1, j]
                    counts[sequence, i, j] += share * posteriors[t + 1, j]
    return posteriors, counts


@njit(cache=True, nogil=True)
def _viterbi(
    log_start: np.ndarray, log_moves: np.ndarray, log_emissions: np.ndarray, bounds: np.ndarray, log_end: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    states = len(log_start)
    origins = np.empty(log_emissions.shape, np.int32)
    before, now = np.empty(states), np.empty(states)
    scores = np.full(len(bounds) - 1, -np.inf)
    path = np.empty(len(log_emissions), np.int64)
    for sequence in range(len(bounds) - 1):
        first, stop = bounds[sequence], bounds[sequence + 1]
        for j in range(states):
            now[j] = log_start[j] + log_emissions[first, j]
        for t in range(first + 1, stop):
            before, now = now, before
            for j in range(states):
                best, origin = -np.inf, 0
                for i in range(states):
                    if before[i] + log_moves[i, j] > best:
                        best, origin = before[i] + log_moves[i, j], i
                now[j], origins[t, j] = best + log_emissions[t, j], origin
        state = -1
        for j in range(states):
            if now[j] + log_end[j] > scores[sequence]:
                scores[sequence], state = now[j] + log_end[j], j
        for t in range(stop - 1, first - 1, -1):
            path[t] = state
            if t > first and state >= 0:
                state = origins[t, state]
    return scores, path
