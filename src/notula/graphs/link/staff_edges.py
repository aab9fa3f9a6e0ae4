"""Edges to staves, their lines and their spaces. Geometry alone tells these."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

import numpy as np

from notula.graphs.shapes import height_at, nearest_staves, staff_space
from notula.notation.mung import Node

_ON_A_STAFF = ("notehead", "rest", "multiMeasureRest", "gClef", "fClef", "cClef", "keySignature", "timeSignature")
_ACROSS_STAVES = ("measureSeparator", "staffGrouping")


def staff_edges(
    nodes: Sequence[Node], spines: np.ndarray, edges: Iterable[tuple[int, int]]
) -> Iterator[tuple[int, int]]:
    """`edges` are those among the other symbols."""
    staves = [i for i, node in enumerate(nodes) if node.kind == "staff"]
    if not staves:
        return
    space, ledger_lines = staff_space(nodes), {node.id: node.centre[1] for node in nodes if node.kind == "legerLine"}
    ledgers = defaultdict(list)
    for source, target in edges:
        if target in ledger_lines:
            ledgers[source].append(ledger_lines[target])
    # A head's ledger lines tell on which side and how far off its own staff is, which need not be the nearest.
    lifts, leans = np.zeros((len(nodes), 2)), np.zeros(len(nodes))
    for i, node in enumerate(nodes):
        if own_lines := ledgers.get(node.id):
            lifts[i, 1], leans[i] = (2.3 + 0.7 * len(own_lines)) * space, fmean(own_lines) - node.centre[1]
    (above, over), (below, under) = (nearest_staves(spines[:, 2] + side * lifts, spines[staves]) for side in (-1, 1))
    homes = np.where(abs(over) + 3 * leans < abs(under), above, below).tolist()
    ruling = defaultdict(list)
    for i, node in enumerate(nodes):
        if node.kind in ("staffLine", "staffSpace"):
            ruling[homes[i]].append(i)
            yield nodes[staves[homes[i]]].id, node.id
    levels = spines[staves, 2, 1]
    for i, node in enumerate(nodes):
        if node.kind.startswith(_ON_A_STAFF):
            yield node.id, nodes[staves[homes[i]]].id
        elif node.kind in _ACROSS_STAVES:
            for staff in np.flatnonzero((node.box[1] - space < levels) & (levels < node.box[3] + space)):
                if nodes[staves[staff]].box[0] - 6 * space < node.box[0] < nodes[staves[staff]].box[2] + 6 * space:
                    yield node.id, nodes[staves[staff]].id
    heads = defaultdict(list)
    for i, node in enumerate(nodes):
        if node.kind.startswith("notehead") and node.id not in ledgers and homes[i] in ruling:
            heads[homes[i]].append(i)
    for home, own in heads.items():
        x, y = spines[own, 2].T
        nearest = np.argmin([abs(height_at(spines[place], x) - y) for place in ruling[home]], 0)
        yield from ((nodes[head].id, nodes[ruling[home][n]].id) for head, n in zip(own, nearest, strict=True))
