"""Precision, recall and F1 of edges and of detected nodes, pooled over pages."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from notula.graphs.shapes import boxes_of, overlaps
from notula.notation.mung import STAFF_OBJECTS, Node

Edges = set[tuple[int, int]]


@dataclass
class MatchCounts:
    """Right, false and missed items, by their class or pair of classes."""

    counts: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def add(self, name: str, outcome: str) -> None:
        self.counts[name][outcome] += 1

    def table(self) -> dict[str, dict[str, Any]]:
        """The total first, then the rows with the most errors."""
        rows = sorted(self.counts.items(), key=lambda row: (-row[1]["false"] - row[1]["missed"], row[0]))
        return {name: _figures(row) for name, row in [("total", sum(self.counts.values(), Counter[str]())), *rows]}


def _figures(counts: Counter[str]) -> dict[str, Any]:
    right, false, missed = (counts[name] for name in ("right", "false", "missed"))
    shares = {"precision": right + false, "recall": right + missed, "f1": right + (false + missed) / 2}
    figures = {name: round(100 * right / whole, 2) if whole else 0.0 for name, whole in shares.items()}
    return figures | {"right": right, "false": false, "missed": missed}


def symbol_edges(nodes: Sequence[Node]) -> Edges:
    """All edges but those of staff objects."""
    symbols = {node.id for node in nodes if node.kind not in STAFF_OBJECTS}
    return {(node.id, target) for node in nodes if node.id in symbols for target in node.targets if target in symbols}


def all_edges(nodes: Sequence[Node]) -> Edges:
    return {(node.id, target) for node in nodes for target in node.targets}


def count_edges(
    matches: MatchCounts,
    truth: Sequence[Node],
    found: Sequence[Node],
    same: dict[int, int],
    *,
    staff_objects: bool = False,
) -> dict[str, Edges]:
    """`same` gives the true id of each found node that has one. Missed edges have true ids, the others found ones."""
    wanted, given = map(all_edges if staff_objects else symbol_edges, (truth, found))
    right = {(a, b) for a, b in given if (same.get(a), same.get(b)) in wanted}
    outcomes = {"right": right, "false": given - right, "missed": wanted - {(same[a], same[b]) for a, b in right}}
    for outcome, edges in outcomes.items():
        kinds = {node.id: node.kind for node in (truth if outcome == "missed" else found)}
        for a, b in edges:
            matches.add(f"{kinds[a]} > {kinds[b]}", outcome)
    return outcomes


def match_nodes(matches: MatchCounts, truth: Sequence[Node], found: Sequence[Node], least: float) -> dict[int, int]:
    """Pair nodes of one class, one to one, whose boxes share at least this much of their union; the best first."""
    same: dict[int, int] = {}
    for kind in {node.kind for node in (*truth, *found)}.difference(STAFF_OBJECTS):
        wanted, given = ([node for node in nodes if node.kind == kind] for nodes in (truth, found))
        shares = overlaps(boxes_of(given), boxes_of(wanted))
        pairs: dict[int, int] = {}
        for i, j in sorted(np.argwhere(shares >= least).tolist(), key=lambda pair: -shares[pair[0], pair[1]]):
            if given[i].id not in pairs and wanted[j].id not in pairs.values():
                pairs[given[i].id] = wanted[j].id
        matches.counts[kind].update(right=len(pairs), false=len(given) - len(pairs), missed=len(wanted) - len(pairs))
        same |= pairs
    return same
