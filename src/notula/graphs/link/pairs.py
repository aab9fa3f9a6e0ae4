"""Which pairs of symbols might be linked, and what the scorer is told about them. All of it takes linear time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from notula.errors import UsageError
from notula.graphs.link.classes import Grammar
from notula.graphs.shapes import boxes_of, gaps, nearest_staves, spines_of, staff_space
from notula.notation.mung import Node

NODE_MEASURES, PAIR_MEASURES = 15, 39
_CELL = np.array([6, 9], np.float32)  # staff spaces
_MOST_RIVALS = {"notehead": 3, "stem": 4, "letter": 24, "accidental": 10, "beam": 7, "legerLine": 7}
_USUAL_RIVALS = 5
_MOST_LOOKS = 2000  # a symbol, on average; real pages need about 20


class SymbolLayout(NamedTuple):
    """The symbols of known classes, in staff spaces."""

    places: np.ndarray  # in the list of nodes
    kinds: np.ndarray
    boxes: np.ndarray
    spines: np.ndarray
    staves: np.ndarray  # the nearest to each, or -1
    heights: np.ndarray  # above that staff's middle line


def lay_out(nodes: Sequence[Node], grammar: Grammar, spines: np.ndarray | None = None) -> SymbolLayout:
    space, kinds = staff_space(nodes), np.array([grammar.number_of(node) for node in nodes], int)
    spines = (spines_of(nodes) if spines is None else spines) / np.float32(space)
    places, staves = np.flatnonzero(kinds >= 0), spines[[node.kind == "staff" for node in nodes]]
    unknown = np.full(len(places), -1), np.zeros(len(places), np.float32)
    standing = nearest_staves(spines[places, 2], staves) if len(staves) else unknown
    return SymbolLayout(places, kinds[places], boxes_of(nodes)[places] / np.float32(space), spines[places], *standing)


def _spread(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row as often as its count, and a number for each repeat."""
    if counts.sum() > _MOST_LOOKS * max(len(counts), 1000):
        raise UsageError("its symbols lie too densely on one another to be linked")
    rows = np.repeat(np.arange(len(counts)), counts)
    return rows, np.arange(len(rows)) - (counts.cumsum() - counts)[rows]


def _join(left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The places of all pairs of equal keys."""
    order = np.argsort(right)
    ordered = right[order]
    starts = np.searchsorted(ordered, left)
    rows, offsets = _spread(np.searchsorted(ordered, left, "right") - starts)
    return rows, order[starts[rows] + offsets]


def _cells(boxes: np.ndarray, families: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    first, last = ((corner.clip(0) // _CELL).astype(int) for corner in (boxes[:, :2], boxes[:, 2:]))
    sizes = last - first + 1
    rows, offsets = _spread(sizes.prod(1))
    down, across = np.divmod(offsets, sizes[rows, 0])
    return rows, (families[rows] << 44) + ((first[rows, 1] + down) << 22) + first[rows, 0] + across


def _ranks(groups: np.ndarray, distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's rank in its group, nearest first, and the first pair of that group."""
    order = np.argsort(groups + distances.astype(float) / (distances.max(initial=0) + 1))
    starts = np.maximum.accumulate(np.arange(len(order)) * (np.diff(groups[order], prepend=-1) > 0))
    ranks, firsts = np.empty_like(order), np.empty_like(order)
    ranks[order], firsts[order] = np.arange(len(order)) - starts, order[starts]
    return ranks, firsts


def _points(pairs: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(pairs, np.float32).view(np.complex64)[..., 0]


def _towards(points: np.ndarray, spines: np.ndarray) -> np.ndarray:
    """From each point to the nearest place on its spine, as complex numbers."""
    starts, steps = spines[:, :-1] - points[:, None], np.diff(spines)
    ways = starts + steps * (-(starts * steps.conj()).real / ((steps * steps.conj()).real + 1e-6)).clip(0, 1)
    return np.asarray(ways[np.arange(len(ways)), (ways * ways.conj()).real.argmin(1)])


def candidates(layout: SymbolLayout, grammar: Grammar) -> tuple[np.ndarray, np.ndarray]:
    """Sources and targets, in order."""
    boxes, families, count = layout.boxes, grammar.family_of[layout.kinds], len(layout.kinds)
    # A target is entered in the grid once for each family that may point at it, grown by that family's reach.
    owners, targets = np.nonzero(grammar.reach[:, families, 0] >= 0)
    reach = grammar.reach[owners, families[targets]]
    rows, keys = _cells(boxes[targets] + np.hstack([-reach, reach]), owners)
    sources, own_keys = _cells(boxes, families)
    i, j = _join(own_keys, keys)
    pairs = np.sort(sources[i] * count + targets[rows[j]])
    a, b = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], count)
    near = (gaps(boxes[a], boxes[b]) <= grammar.reach[families[a], families[b]]).all(1) & (a != b)
    a, b = a[near], b[near]
    # Stems and ledger lines stand in columns, so sideways counts for more.
    distances = gaps(boxes[a], boxes[b]) @ (2, 1) + 0.1 * abs(layout.spines[a, 2, 0] - layout.spines[b, 2, 0])
    most = np.array([_MOST_RIVALS.get(name, _USUAL_RIVALS) for name in grammar.families])
    kept = _ranks(a * len(most) + families[b], distances)[0] < most[families[b]]
    return a[kept], b[kept]


def describe(layout: SymbolLayout, grammar: Grammar) -> dict[str, np.ndarray]:
    """The context scorer's inputs."""
    a, b = candidates(layout, grammar)
    boxes, families, count = layout.boxes, grammar.family_of[layout.kinds], len(layout.kinds)
    spines, corners = _points(layout.spines), _points(boxes.reshape(-1, 2, 2))
    own, other, centres = spines[a], spines[b], spines[a, 2:3]
    ways = [_towards(own[:, i], other) for i in (2, 0, 4)]
    distances = abs(ways[0])
    (rank, rivals), (claim, claimants) = (
        _ranks(end * len(grammar.families) + families[far], distances) for end, far in ((a, b), (b, a))
    )
    offsets = [*ways, other - centres, corners[b] - centres, corners[b] - corners[a], corners[b] - corners[a, ::-1]]
    plain_numbers = [distances, rank, claim, distances - distances[rivals], distances - distances[claimants]]
    staff = (layout.staves[a] != layout.staves[b]), layout.heights[a] / 4, layout.heights[b] / 4
    sizes = np.diff(corners)
    shapes = np.column_stack([sizes, spines - corners.mean(1, keepdims=True)]).view(np.float32)
    first, second = _join(b, a)
    keys, wanted = a * count + b, a[first] * count + b[second]
    third = np.searchsorted(keys, wanted).clip(0, len(keys) - 1)
    return {
        "kinds": layout.kinds,
        "nodes": _squash(shapes, layout.heights / 4, abs(layout.heights) / 4, layout.staves < 0),
        "pairs": _squash(
            np.column_stack(offsets).view(np.float32),
            *plain_numbers,
            *staff,
            abs(ways[1]),
            abs(ways[2]),
            np.abs(other[:, 2] - own[:, 2]),
        ),
        "ends": np.stack([a, b, rivals, claimants]),
        "triangles": np.stack([first, second, third])[:, keys[third] == wanted],
    }


def _squash(*columns: np.ndarray) -> np.ndarray:
    """Fine near 0, where touching is decided, and coarse far away."""
    return np.asarray(np.arcsinh(2 * np.column_stack([column.astype(np.float32, copy=False) for column in columns])))
