"""Turning the scores of one or more classifiers into probabilities."""

from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax


class Calibration(NamedTuple):
    """Logistic regression with one slope for each classifier and one offset for each class."""

    slopes: np.ndarray
    offsets: np.ndarray

    def log_probabilities(self, scores: np.ndarray) -> np.ndarray:
        """`scores` has the shape (classifiers, items, classes)."""
        return log_softmax(np.tensordot(self.slopes, scores, 1) + self.offsets, axis=1)


def calibrate(
    scores: np.ndarray, truth: np.ndarray, weights: np.ndarray, slopes: np.ndarray | None = None, trust: float = 0
) -> tuple[Calibration, float]:
    """Fit the offsets, and the slopes unless they are given. Also returns the cross-entropy that is left.

    For scores that are log probabilities already, `trust` holds the offsets near those that keep their balance.
    """
    from scipy.optimize import minimize  # slow to import, and scoring does without

    classifiers, count, classes = scores.shape
    shares = weights / weights.sum()
    # As in Platt's method the targets are short of certain, so that separable scores get a finite slope.
    doubt = 1 / (count + 2)
    targets = np.where(np.eye(classes)[truth], 1 - doubt, doubt / (classes - 1))
    # The fit is on centred scores of unit spread, where one weak penalty suits any scale.
    scores = scores - scores.mean(2, keepdims=True)
    centres = np.median(scores, axis=1)
    scores = scores - centres[:, None]
    units = np.abs(scores).mean((1, 2)) + 1e-9
    scores /= units[:, None, None]
    prior = np.log(np.bincount(truth, shares, classes))
    prior -= prior.mean()
    leanings = np.vstack([(prior - centres) / units[:, None], np.eye(classes)])

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        logs = Calibration(*np.split(parameters, [classifiers])).log_probabilities(scores)
        errors = shares[:, None] * (np.exp(logs) - targets)
        lean = parameters @ leanings - prior
        penalty = 1e-6 * parameters @ parameters + trust * lean @ lean
        derivative = np.concatenate([np.tensordot(scores, errors), errors.sum(0)])
        return penalty - shares @ (targets * logs).sum(1), derivative + 2e-6 * parameters + 2 * trust * leanings @ lean

    # A classifier that is no better than chance gets next to no say, and is never turned round.
    limits = [(1e-3, None)] * classifiers if slopes is None else [(slope, slope) for slope in slopes * units]
    start = np.concatenate([np.ones(classifiers), np.zeros(classes)])
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=limits + [(None, None)] * classes)
    found = best.x[:classifiers] / units
    return Calibration(found, best.x[classifiers:] - found @ centres), best.fun
