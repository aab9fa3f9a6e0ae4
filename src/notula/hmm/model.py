"""A hidden Markov model whose states emit mixtures of diagonal Gaussians."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from numbers import Integral
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from notula.errors import UsageError
from notula.hmm import recursions
from notula.hmm.batch import Batch
from notula.hmm.sequences import for_model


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

    @property
    def n_parameters(self) -> int:
        """How many numbers training is free to choose. A move that the topology forbids is not one."""
        probabilities = sum(np.count_nonzero(rows) - rows.size // rows.shape[-1] for rows in self.distributions)
        return int(probabilities) + self.means.size + self.variances.size

    def score(self, sequences: Iterable[ArrayLike], lengths: ArrayLike | None = None) -> np.ndarray:
        """The log-likelihood of each sequence."""
        return log_likelihoods([self], self._batch(sequences, lengths))[:, 0]

    def decode(self, sequences: Iterable[ArrayLike], lengths: ArrayLike | None = None) -> list[np.ndarray]:
        """The likeliest states of each sequence."""
        batch = self._batch(sequences, lengths)
        return np.split(recursions.viterbi(*self.trellis(batch)[0]).states, batch.starts[1:])

    def posteriors(self, sequences: Iterable[ArrayLike], lengths: ArrayLike | None = None) -> list[np.ndarray]:
        """For each sequence, the probability of each state in each frame."""
        batch = self._batch(sequences, lengths)
        return np.split(Alignment(self, batch).states, batch.starts[1:])

    def bic(self, sequences: Iterable[ArrayLike], lengths: ArrayLike | None = None) -> float:
        """The Bayesian information criterion. Of several models of the same data, the lowest suits it best."""
        batch = self._batch(sequences, lengths)
        return float(self.n_parameters * np.log(batch.lengths.sum()) - 2 * log_likelihoods([self], batch).sum())

    def aic(self, sequences: Iterable[ArrayLike], lengths: ArrayLike | None = None) -> float:
        """Akaike's information criterion, which charges less for a parameter than `bic` does."""
        return float(2 * self.n_parameters - 2 * self.score(sequences, lengths).sum())

    def sample(
        self, n_samples: int = 1, random_state: int | np.random.RandomState | np.random.Generator | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Draw one sequence: its frames, of shape (n_samples, features), and the state of each."""
        if not isinstance(n_samples, Integral) or n_samples < 1:
            raise UsageError("the number of frames to draw must be whole and at least 1")
        rng = random_state if isinstance(random_state, np.random.RandomState) else np.random.default_rng(random_state)
        states, moves = np.empty(n_samples, int), _thresholds(self.transitions).tolist()
        following = _thresholds(self.start).tolist()
        for frame, draw in enumerate(rng.random(n_samples).tolist()):
            states[frame] = state = bisect_right(following, draw)
            following = moves[state]
        gaussians = (rng.random((n_samples, 1)) >= _thresholds(self.weights)[states]).sum(1)
        return rng.normal(self.means[states, gaussians], np.sqrt(self.variances[states, gaussians])), states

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

    def _batch(self, sequences: Iterable[ArrayLike], lengths: ArrayLike | None) -> Batch:
        return Batch.of(for_model(sequences, lengths, self.means.shape[2]), self.centre)


def normalised(rows: np.ndarray) -> np.ndarray:
    return rows / rows.sum(-1, keepdims=True)


def _thresholds(rows: np.ndarray) -> np.ndarray:
    """Running sums of probabilities that end in exactly 1, so that every draw from [0, 1) falls under one."""
    sums = rows.cumsum(-1)
    return sums / sums[..., -1:]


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
