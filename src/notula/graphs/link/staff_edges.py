"""Edges to staves, their lines and their spaces. Geometry alone tells these."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

import numpy as np

from notula.graphs.shapes import height_at, nearest_staves, staff_space
from notula.notation.mung import Node

Edge = tuple[int, int]

STAFF_BOUND = ("custos", "unisonoContinuation", "systemSeparator")  # classes that have no other edges
_PITCHED = ("notehead", "custos")
_ON_A_STAFF = (*_PITCHED, "rest", "multiMeasureRest", "gClef", "fClef", "cClef", "keySignature", "timeSignature")
_ALSO_IN_OMNIOMR = ("repeat1Bar", "unisonoText", "unisonoContinuation", "systemSeparator")
_ACROSS_STAVES = ("measureSeparator", "staffGrouping")
_FARTHEST_BRACE = 6  # staff spaces beyond a staff's ends

# How far down its box a clef names its line, and the line that it usually names, from the top.
_CLEF_CENTRES = {"gClef": 0.62, "fClef": 0.3, "cClef": 0.5}
_USUAL_LINES = {"gClef": 3, "fClef": 1}
_USUAL_LINE_PULL = 0.9  # staff spaces; hands place these two clefs loosely


def staff_edges(
    nodes: Sequence[Node], spines: np.ndarray, edges: Iterable[Edge], *, omniomr: bool = False
) -> Iterator[Edge]:
    """`edges` are those among the other symbols. OmniOMR's grammar has a few more edges than that of MUSCIMA++."""
    staves = [i for i, node in enumerate(nodes) if node.kind == "staff"]
    if not staves:
        return
    space, ledgers = staff_space(nodes), _ledger_heights(nodes, edges)
    homes = _homes(nodes, spines, staves, ledgers, space)
    ruling, pitched = defaultdict(list), defaultdict(list)  # places in `nodes`, by their staff's
    for i, (node, home) in enumerate(zip(nodes, homes, strict=True)):
        if node.kind in ("staffLine", "staffSpace"):
            ruling[home].append(i)
            yield nodes[home].id, node.id
        elif node.kind in _ACROSS_STAVES:
            yield from ((node.id, staff.id) for staff in _crossed(node, nodes, spines, staves, space))
        elif omniomr and node.kind == "systemSeparator":  # it belongs to the staff above it
            above = [staff for staff in staves if spines[staff, 2, 1] < node.centre[1]]
            yield node.id, nodes[max(above, key=lambda staff: spines[staff, 2, 1], default=home)].id
        elif (node.kind.startswith(_ON_A_STAFF) and node.kind != "restText") or (
            omniomr and node.kind in _ALSO_IN_OMNIOMR
        ):
            yield node.id, nodes[home].id
        if node.kind.startswith(_PITCHED) and node.id not in ledgers:
            pitched[home].append(i)
    for home in pitched.keys() & ruling.keys():
        x, y = spines[pitched[home], 2].T
        nearest = np.argmin([abs(height_at(spines[place], x) - y) for place in ruling[home]], 0)
        yield from ((nodes[head].id, nodes[ruling[home][n]].id) for head, n in zip(pitched[home], nearest, strict=True))
    for clef, home in zip(nodes, homes, strict=True) if omniomr else ():
        if clef.kind in _CLEF_CENTRES and (lines := [i for i in ruling[home] if nodes[i].kind == "staffLine"]):
            yield clef.id, nodes[_line_of(clef, lines, spines, space)].id


def _ledger_heights(nodes: Sequence[Node], edges: Iterable[Edge]) -> dict[int, list[float]]:
    """By the id of each head that has ledger lines."""
    lines = {node.id: node.centre[1] for node in nodes if node.kind == "legerLine"}
    heights = defaultdict(list)
    for source, target in edges:
        if target in lines:
            heights[source].append(lines[target])
    return heights


def _homes(
    nodes: Sequence[Node], spines: np.ndarray, staves: list[int], ledgers: dict[int, list[float]], space: float
) -> list[int]:
    """Each node's staff. Ledger lines tell on which side and how far off a head's is, which need not be the nearest."""
    lifts, leans = np.zeros((len(nodes), 2)), np.zeros(len(nodes))
    for i, node in enumerate(nodes):
        if own_lines := ledgers.get(node.id):
            lifts[i, 1], leans[i] = (2.3 + 0.7 * len(own_lines)) * space, fmean(own_lines) - node.centre[1]
    (above, over), (below, under) = (nearest_staves(spines[:, 2] + side * lifts, spines[staves]) for side in (-1, 1))
    return list(np.array(staves)[np.where(abs(over) + 3 * leans < abs(under), above, below)].tolist())


def _crossed(tall: Node, nodes: Sequence[Node], spines: np.ndarray, staves: list[int], space: float) -> Iterator[Node]:
    left, top, _, bottom = tall.box
    levels = spines[staves, 2, 1]
    for number in np.flatnonzero((top - space < levels) & (levels < bottom + space)):
        staff = nodes[staves[number]]
        if staff.box[0] - _FARTHEST_BRACE * space < left < staff.box[2] + _FARTHEST_BRACE * space:
            yield staff


def _line_of(clef: Node, lines: list[int], spines: np.ndarray, space: float) -> int:
    heights = {line: float(height_at(spines[line], clef.centre[0])) for line in lines}
    centre = clef.box[1] + _CLEF_CENTRES[clef.kind] * (clef.box[3] - clef.box[1])
    costs = {
        line: abs(heights[line] - centre) / space - _USUAL_LINE_PULL * (number == _USUAL_LINES.get(clef.kind))
        for number, line in enumerate(sorted(lines, key=heights.__getitem__))
    }
    return min(costs, key=costs.__getitem__)
