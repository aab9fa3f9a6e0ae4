"""Figures of merit. Scores are log probabilities of shape (recordings, classes)."""

from typing import NamedTuple

import numpy as np

from notula.hmm.criteria import OBJECTIVES


class Rates(NamedTuple):
    accuracy: float
    sensitivity: float
    specificity: float


def log_odds(scores: np.ndarray, label: int) -> np.ndarray:
    """Of one class against the rest. Unlike a probability it does not round to 1, so it keeps the order."""
    return scores[:, label] - np.logaddexp.reduce(np.delete(scores, label, axis=1), axis=1)


def auc(scores: np.ndarray, truth: np.ndarray, counts: np.ndarray | None = None) -> np.ndarray:
    """The area under the ROC curve, averaged over the classes, each against the rest.

    There is one for each row of `counts`, which says how often to count each recording.
    """
    counts = np.ones((1, len(truth))) if counts is None else counts
    areas = []
    for label in range(1 if scores.shape[1] == 2 else scores.shape[1]):
        odds = log_odds(scores, label)
        order = np.argsort(odds)
        firsts_of_ties = np.unique(odds[order], return_index=True)[1]
        hits, others = (
            np.add.reduceat((counts * side)[:, order], firsts_of_ties, axis=1)
            for side in (truth == label, truth != label)
        )
        areas.append((hits * (others.cumsum(1) - others / 2)).sum(1) / (hits.sum(1) * others.sum(1)))
    return np.mean(areas, axis=0)


def cheapest_threshold(odds: np.ndarray, positive: np.ndarray, miss_cost: float) -> float:
    """The threshold of least cost, where a false alarm costs 1. It lies halfway between two scores."""
    values, places = np.unique(odds, return_inverse=True)
    costs = np.concatenate([[0], np.bincount(places, np.where(positive, miss_cost, -1)).cumsum()])
    cheapest = np.flatnonzero(np.isclose(costs, costs.min()))
    thresholds = np.concatenate([[-np.inf], (values[1:] + values[:-1]) / 2, [np.inf]])
    return float(thresholds[cheapest[len(cheapest) // 2]])


def rates(predicted: np.ndarray, truth: np.ndarray, labels: list[int]) -> Rates:
    """Sensitivity and specificity are averaged over `labels`, each against the rest."""
    return Rates(
        float(np.mean(predicted == truth)),
        float(np.mean([np.mean(predicted[truth == label] == label) for label in labels])),
        float(np.mean([np.mean(predicted[truth != label] != label) for label in labels])),
    )


def separation(scores: np.ndarray, truth: np.ndarray) -> tuple[float, float, float]:
    """What the paper's figure 6 follows: the distance between means, the Mahalanobis distance, and the AUC."""
    gap, distance = (OBJECTIVES[name](scores, truth, np.ones(len(truth)))[0] for name in ("mdm", "mahalanobis"))
    return gap, distance, float(auc(scores, truth)[0])
