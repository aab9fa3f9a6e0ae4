"""Generalised probabilistic descent: gradient steps on parameters transformed so that they stay valid.

Probabilities are softmaxes, means move in units of their standard deviations,
and standard deviations move in logarithms (equations 10 and 11).
"""

from collections.abc import Iterator, Sequence

import numpy as np

from notula.hmm.batch import Batch
from notula.hmm.criteria import Objective
from notula.hmm.model import HMM, Alignment, Counts, normalised


def gradient(model: HMM, counts: Counts) -> list[np.ndarray]:
    """Of the weighted log-likelihood that gave `counts`, in the order of the model's fields."""
    pairs = zip((counts.start, counts.transitions, counts.frames), model.distributions, strict=True)
    return [
        *(seen - expected * seen.sum(-1, keepdims=True) for seen, expected in pairs),
        counts.deviations / np.sqrt(model.variances),
        counts.squares / model.variances - counts.frames[..., None],
    ]


def moved(model: HMM, direction: Sequence[np.ndarray], rate: float, floor: np.ndarray) -> HMM:
    start, transitions, weights, means, deviations = (np.clip(rate * part, -1, 1) for part in direction)
    return HMM(
        normalised(model.start * np.exp(start)),
        normalised(model.transitions * np.exp(transitions)),
        normalised(model.weights * np.exp(weights)),
        model.means + means * np.sqrt(model.variances),
        np.maximum(model.variances * np.exp(2 * deviations), floor),
    )


def descend(
    models: Sequence[HMM],
    batch: Batch,
    truth: np.ndarray,
    weights: np.ndarray,
    *,
    objective: Objective,
    factors: np.ndarray,
    floor: np.ndarray,
    step: float,
    best_path: bool,
) -> Iterator[tuple[Sequence[HMM], np.ndarray]]:
    """Yield the models and their log-likelihoods on the batch: as they came, and then after each step.

    The objective sees each sequence's log-likelihoods times its factor. The objectives' gradients differ in size
    by orders of magnitude, so every step has the same length. It is halved whenever the objective falls.
    """
    previous = -np.inf
    while True:
        alignments = [Alignment(model, batch, best_path=best_path) for model in models]
        scores = np.column_stack([alignment.log_likelihoods for alignment in alignments])
        yield models, scores
        value, slopes = objective(scores * factors[:, None], truth, weights)
        directions = [
            gradient(a.model, a.counts(slope * factors)) for a, slope in zip(alignments, slopes.T, strict=True)
        ]
        del alignments
        size = np.sqrt(sum((part**2).sum() for direction in directions for part in direction) / len(models))
        if value < previous:
            step /= 2
        previous = value
        if size > 1e-12:
            models = [moved(*pair, step / size, floor) for pair in zip(models, directions, strict=True)]
