"""The discriminative objectives, all to be maximised.

Each takes the scores (sequences, classes), the true classes and the sequences' weights,
and returns its value and its derivative by the scores.
"""

from collections.abc import Callable
from functools import partial
from itertools import combinations

import numpy as np
from scipy.special import expit, log_softmax, logsumexp, softmax

Objective = Callable[[np.ndarray, np.ndarray, np.ndarray], tuple[float, np.ndarray]]
_PairObjective = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray], tuple[float, np.ndarray, np.ndarray]]
_MOST_PARTNERS = 256


def mmi(scores: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray]:
    """The mean log posterior of the true class (equation 3)."""
    shares, right = weights / weights.sum(), np.eye(scores.shape[1])[truth]
    posteriors = log_softmax(scores + np.log(shares @ right), axis=1)
    return shares @ (posteriors * right).sum(1), shares[:, None] * (right - np.exp(posteriors))


def mce(scores: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray]:
    """Minus the mean smoothed error (equations 4 and 5, with eta 1 and no offset)."""
    shares, right = weights / weights.sum(), np.eye(scores.shape[1])[truth]
    rivals = np.where(right, -np.inf, scores)
    errors = expit(logsumexp(rivals, axis=1) - np.log(scores.shape[1] - 1) - (scores * right).sum(1))
    return -shares @ errors, (shares * errors * (1 - errors))[:, None] * (right - softmax(rivals, axis=1))


def _over_pairs(
    measure: _PairObjective, scores: np.ndarray, truth: np.ndarray, weights: np.ndarray
) -> tuple[float, np.ndarray]:
    """The mean, over all pairs of classes, of a measure of their log-likelihood ratios (equation 6)."""
    members = [np.flatnonzero(truth == label) for label in range(scores.shape[1])]
    pairs = list(combinations(range(len(members)), 2))
    total, slopes = 0.0, np.zeros_like(scores)
    for one, other in pairs:
        high, low = both = members[one], members[other]
        high_ratios, low_ratios = (scores[rows, one] - scores[rows, other] for rows in both)
        value, *sides = measure(high_ratios, weights[high], low_ratios, weights[low])
        total += value
        for rows, side in zip(both, sides, strict=True):
            slopes[rows, one] += side
            slopes[rows, other] -= side
    return total / len(pairs), slopes / len(pairs)


def mean_gap(
    high: np.ndarray, high_weights: np.ndarray, low: np.ndarray, low_weights: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """The distance between the classes' means (equation 9). It has no upper bound."""
    up, down = high_weights / high_weights.sum(), -low_weights / low_weights.sum()
    return up @ high + down @ low, up, down


def mahalanobis(
    high: np.ndarray, high_weights: np.ndarray, low: np.ndarray, low_weights: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """The gap in pooled standard deviations: the root of equation 7, signed so that the wrong order loses."""
    gap, up, down = mean_gap(high, high_weights, low, low_weights)
    high, low = high - up @ high, low + down @ low
    count = len(high) + len(low)
    freedom = (high_weights.sum() + low_weights.sum()) * max(count - 2, 1) / count
    variance = (high_weights @ high**2 + low_weights @ low**2) / freedom + 1e-6
    spread, pull = np.sqrt(variance), gap / variance / freedom
    return gap / spread, (up - pull * high_weights * high) / spread, (down - pull * low_weights * low) / spread


def _smooth_auc(
    high: np.ndarray, high_weights: np.ndarray, low: np.ndarray, low_weights: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """The share of pairs in the right order, with a sigmoid for the step. Large classes meet only some partners."""
    firsts = np.arange(len(high))[:, None] * len(low) // len(high)
    count = min(len(low), max(_MOST_PARTNERS, -(-len(low) // len(high))))
    partners = (firsts + np.arange(count)) % len(low)
    shares = high_weights[:, None] * low_weights[partners]
    shares /= shares.sum()
    right = expit(high[:, None] - low[partners])
    slopes = shares * right * (1 - right)
    return (shares * right).sum(), slopes.sum(1), -np.bincount(partners.ravel(), slopes.ravel(), len(low))


OBJECTIVES: dict[str, Objective] = {
    "mmi": mmi,
    "mce": mce,
    "mdm": partial(_over_pairs, mean_gap),
    "mahalanobis": partial(_over_pairs, mahalanobis),
    "auc": partial(_over_pairs, _smooth_auc),
}
CRITERIA = ("mle", *OBJECTIVES)
