"""The order in which deeds are most worth a person's checking.

A check teaches most when the deed is doubtful and many other doubtful deeds are like it. Once such a deed is in the
list, those like it move down: the next model will learn them from that one.
"""

import numpy as np

from notula.deeds.classifier import Verdict

COMPARED = 500  # the least sure of the deeds marked for review; comparing takes time in the square of their number


class CheckingOrder:
    """Takes verdicts a batch at a time, and keeps the features only of the least sure."""

    def __init__(self) -> None:
        self._verdicts: list[Verdict] = []
        self._rows = np.empty(0, int)  # of the deeds to compare
        self._features: np.ndarray | None = None
        self._feature_sums: np.ndarray | float = 0.0

    def add(self, verdicts: list[Verdict], features: np.ndarray) -> None:
        marked = np.flatnonzero([verdict.reason not in ("", "empty") for verdict in verdicts])
        rows = np.append(self._rows, marked + len(self._verdicts))
        kept = features[marked] if self._features is None else np.vstack([self._features, features[marked]])
        self._verdicts += verdicts
        self._feature_sums = self._feature_sums + features.sum(axis=0)
        least_sure = np.argsort(-self._doubts(rows), kind="stable")[:COMPARED]
        self._rows, self._features = rows[least_sure], kept[least_sure]

    def _doubts(self, rows: np.ndarray) -> np.ndarray:
        return np.array([1 - self._verdicts[row].confidence for row in rows])

    def rows(self) -> list[int]:
        """The deeds by their numbers: those marked for review, then the others with the least sure first."""
        first: list[int] = []
        if self._features is not None and len(self._rows):
            # All deeds share their common formulas, so likeness is judged by how they differ from the average deed.
            centred = self._features - self._feature_sums / len(self._verdicts)
            first = self._rows[_by_worth(self._doubts(self._rows), centred)].tolist()
        others = set(range(len(self._verdicts))) - set(first)

        def urgency(row: int) -> tuple[bool, bool, float, int]:
            verdict = self._verdicts[row]
            return not verdict.reason, verdict.reason == "empty", verdict.confidence, row

        return first + sorted(others, key=urgency)

    def verdicts(self) -> list[Verdict]:
        """In the order they came in, each with its priority."""
        places = np.argsort(self.rows()) + 1
        return [verdict._replace(priority=int(place)) for verdict, place in zip(self._verdicts, places, strict=True)]


def _by_worth(doubts: np.ndarray, features: np.ndarray) -> list[int]:
    directions = features / np.maximum(np.linalg.norm(features, axis=1, keepdims=True), 1e-9)
    likeness = np.clip(directions @ directions.T, 0, 1)
    np.fill_diagonal(likeness, 1)
    worth = doubts * (likeness @ doubts)
    waiting = np.ones(len(doubts), bool)
    order = []
    while waiting.any():
        chosen = int(np.where(waiting, worth, -1).argmax())
        order.append(chosen)
        waiting[chosen] = False
        worth *= 1 - likeness[chosen]
    return order
