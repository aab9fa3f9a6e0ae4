"""A hidden Markov model whose states emit mixtures of diagonal Gaussians."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from notula.errors import UsageError
from notula.hmm import recursions
from notula.hmm.batch import Batch


class Counts(NamedTuple):
    """Expected counts and moments: all that Baum-Welch and the gradients need."""

    start: np.ndarray
    transitions: np.ndarray
    frames: np.ndarray  # (states, mixtures)
    deviations: np.ndarray  # (states, mixtures, features): the sum of x - mean
    squares: np.ndarray  # the sum of (x - mean) squared


@dataclass(frozen=True, eq=False)
class HMM:
    start: np.ndarray  # (states,)
    transitions: np.ndarray  # (states, states), from row to column
    weights: np.ndarray  # (states, mixtures)
    means: np.ndarray  # (states, mixtures, features)
    variances: np.ndarray

    def __post_init__(self) -> None:
        for field in fields(self):
            object.__setattr__(self, field.name, np.asarray(getattr(self, field.name), np.float64))
        shape = self.means.shape
        shapes = self.start.shape, self.transitions.shape, self.weights.shape, self.variances.shape
        if len(shape) != 3 or not all(shape) or shapes != (shape[:1], shape[:1] * 2, shape[:2], shape):
            raise UsageError("the shapes of the model's parameters do not fit together")
        if not all(rows.min() >= 0 and np.abs(rows.sum(-1) - 1).max() < 1e-6 for rows in self.distributions):
            raise UsageError("the start, each row of transitions and each state's weights must be probabilities")
        if not (np.isfinite(self.means + self.variances).all() and self.variances.min() > 0):
            raise UsageError("the means must be finite, and the variances finite and above zero")

    @property
    def distributions(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.start, self.transitions, self.weights

    @property
    def centre(self) -> np.ndarray:
        return self.means.mean((0, 1))

    def score(self, sequences: Iterable[ArrayLike]) -> np.ndarray:
        """The log-likelihood of each sequence."""
        return log_likelihoods([self], Batch.of(sequences, self.centre))[:, 0]

    def decode(self, sequences: Iterable[ArrayLike]) -> list[np.ndarray]:
        """The likeliest states of each sequence."""
        batch = Batch.of(sequences, self.centre)
        return np.split(recursions.viterbi(*self.trellis(batch)[0]).states, batch.starts[1:])

    def posteriors(self, sequences: Iterable[ArrayLike]) -> list[np.ndarray]:
        """For each sequence, the probability of each state in each frame."""
        batch = Batch.of(sequences, self.centre)
        return np.split(Alignment(self, batch).states, batch.starts[1:])

    def as_lists(self) -> dict[str, list]:
        """Fit for JSON; `HMM(**lists)` is the same model again."""
        return {field.name: getattr(self, field.name).tolist() for field in fields(self)}

    def trellis(self, batch: Batch) -> tuple[tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray], np.ndarray]:
        """The arguments of the recursions, and each Gaussian's share in its state: (states, mixtures, frames)."""
        with np.errstate(divide="ignore"):
            log_start, log_transitions, log_weights = map(np.log, self.distributions)
        means = self.means - batch.centre
        constants = -0.5 * (means**2 / self.variances + np.log(2 * np.pi * self.variances)).sum(2, keepdims=True)
        constants += np.maximum(log_weights, -1e200)[..., None]
        factors = np.concatenate([means / self.variances, -0.5 / self.variances, constants], axis=2)
        shares = (factors.reshape(self.weights.size, -1) @ batch.terms.T).reshape(*self.weights.shape, -1)
        tops = shares.max(1, keepdims=True)
        shares -= tops
        np.exp(np.maximum(shares, -200, out=shares), out=shares)  # processors are slow on what underflows
        totals = shares.sum(1, keepdims=True)
        shares /= totals
        return (log_start, log_transitions, (tops + np.log(totals))[:, 0].T, batch.lengths), shares


def log_likelihoods(models: Sequence[HMM], batch: Batch, *, best_path: bool = False) -> np.ndarray:
    """(sequences, models)"""
    trellises = (model.trellis(batch)[0] for model in models)
    return np.column_stack([recursions.viterbi(*t)[0] if best_path else recursions.forward(*t) for t in trellises])


class Alignment:
    """Which states and Gaussians of a model account for the frames of a batch: over all paths, or the best one."""

    def __init__(self, model: HMM, batch: Batch, *, best_path: bool = False) -> None:
        self.model, self.batch = model, batch
        trellis, self.shares = model.trellis(batch)
        if best_path:
            self.log_likelihoods, path = recursions.viterbi(*trellis)
            self.states = np.eye(len(model.start))[path]
            self.transitions = np.zeros((len(batch.lengths), *model.transitions.shape))
            owners = batch.per_frame(np.arange(len(batch.lengths)))
            np.add.at(self.transitions, (owners[1:], path[:-1], path[1:]), 1.0 * (owners[1:] == owners[:-1]))
        else:
            self.log_likelihoods, self.states, self.transitions = recursions.forward_backward(*trellis)

    def counts(self, weights: np.ndarray) -> Counts:
        """Summed over the sequences with the given weights, which may be negative."""
        batch, means = self.batch, self.model.means - self.batch.centre
        occupancy = np.where(self.states > 1e-30, self.states, 0).T * batch.per_frame(weights)
        moments = (self.shares * occupancy[:, None]).reshape(-1, len(batch.terms)) @ batch.terms
        sums, squares, frames = np.split(moments.reshape(*means.shape[:2], -1), [means.shape[2], -1], axis=2)
        return Counts(
            start=weights @ self.states[batch.starts],
            transitions=np.tensordot(weights, self.transitions, 1),
            frames=frames[..., 0],
            deviations=sums - frames * means,
            squares=squares - 2 * means * sums + frames * means**2,
        )
