"""A note group's graph, and the orders in which a decoder can spell it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

CLASSES = ("beam", "flag16th", "flag8th", "noteheadEmpty", "noteheadFull", "stem")
END = len(CLASSES)  # the token that closes a sequence, and that opens it
MOST_NODES = 48

Order = Literal["stems", "alphabetical", "topological"]


@dataclass(frozen=True)
class GroupGraph:
    nodes: tuple[str, ...]
    edges: frozenset[tuple[int, int]] = frozenset()  # from a notehead to what belongs to it

    def reordered(self, sequence: Sequence[int]) -> "GroupGraph":
        new = {old: i for i, old in enumerate(sequence)}
        return GroupGraph(tuple(self.nodes[i] for i in sequence), frozenset((new[a], new[b]) for a, b in self.edges))


def spelling(graph: GroupGraph, places: np.ndarray, order: Order) -> list[int]:
    """The nodes' indices in the given order. `places` holds each node's x and y, and decides nothing else."""
    across = sorted(range(len(graph.nodes)), key=lambda i: tuple(places[i]))
    if order == "topological":
        return across
    if order == "alphabetical":
        return sorted(across, key=lambda i: graph.nodes[i])
    return _by_stems(graph, across, places[:, 1])


def _by_stems(graph: GroupGraph, across: list[int], heights: np.ndarray) -> list[int]:
    """Each stem from left to right, then its heads from the top, then the beams and flags that it is first to bear.

    The eye then moves one way only, and no small shift of a symbol changes the sequence.
    """
    heads = {i: {a for a, b in graph.edges if b == i} for i in across}
    stems = [i for i in across if graph.nodes[i] == "stem"]
    strokes = [i for i in across if graph.nodes[i] != "stem" and not graph.nodes[i].startswith("notehead")]
    strokes.sort(key=lambda i: (graph.nodes[i], -len(heads[i])))
    stemless = set(across) - {*stems, *strokes}.union(*(heads[stem] for stem in stems))
    sequence = []
    for anchor in across:
        chord = heads[anchor] if anchor in stems else {anchor} & stemless
        if anchor in stems:
            sequence.append(anchor)
        sequence += sorted(chord, key=lambda i: (heights[i], i)) + [i for i in strokes if heads[i] & chord]
    return list(dict.fromkeys(sequence + across))
