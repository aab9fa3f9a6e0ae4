"""How close predicted graphs are to the true ones."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from notula.graphs.groups.graph import GroupGraph


@dataclass(frozen=True)
class Scores:
    """Shares from 0 to 1."""

    iou: float
    accuracy: float  # of the nodes in alphabetical order
    accuracy_in_order: float  # of the nodes as they were spelled
    edge_f1: float
    exact: float  # graphs without any fault


def score(pairs: Iterable[tuple[GroupGraph, GroupGraph]]) -> Scores:
    """For pairs of (predicted, true) graphs whose nodes are in the same kind of order."""
    ious, exact = [], []
    nodes = sorted_edits = edits = right = edges = 0
    for found, truth in pairs:
        ious.append(overlap(Counter(found.nodes), Counter(truth.nodes)))
        nodes += len(truth.nodes)
        sorted_edits += edit_distance(sorted(found.nodes), sorted(truth.nodes))
        edits += edit_distance(found.nodes, truth.nodes)
        ours, theirs = numbered_edges(found), numbered_edges(truth)
        right += len(ours & theirs)
        edges += len(ours) + len(theirs)
        exact.append(ious[-1] == 1 and ours == theirs)
    return Scores(fmean(ious), 1 - sorted_edits / nodes, 1 - edits / nodes, 2 * right / max(edges, 1), fmean(exact))


def overlap(first: Counter[Hashable], second: Counter[Hashable]) -> float:
    """Intersection over union of two multisets."""
    union = (first | second).total()
    return (first & second).total() / union if union else 1.0


def edit_distance(first: Sequence[str], second: Sequence[str]) -> int:
    row = list(range(len(second) + 1))
    for i, a in enumerate(first, 1):
        above, row = row, [i]
        for j, b in enumerate(second):
            row.append(min(above[j] + (a != b), above[j + 1] + 1, row[j] + 1))
    return row[-1]


def numbered_edges(graph: GroupGraph) -> set[tuple[tuple[str, int], tuple[str, int]]]:
    """Edges between names such as (stem, 2), the third stem.

    Nodes have no positions, so this is what matches one graph's nodes with another's. It never looks at the edges,
    and the edges of a node that has no namesake are all wrong.
    """
    names = [(name, graph.nodes[:i].count(name)) for i, name in enumerate(graph.nodes)]
    return {(names[a], names[b]) for a, b in graph.edges}
