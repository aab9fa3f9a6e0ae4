"""The classes that a linker knows, and how far apart two of them may be and still be linked."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from notula.graphs.link.stand_ins import stand_in
from notula.graphs.shapes import boxes_of, gaps, staff_space
from notula.notation.mung import STAFF_OBJECTS, Document, Node

_FAMILIES = {
    **{prefix: prefix for prefix in ("notehead", "accidental", "rest", "flag", "articulation", "barline", "numeral")},
    **{"character": "letter", "dynamicLetter": "letter", "dynamicCresc": "hairpin", "dynamicDim": "hairpin"},
}
# Pairs that are no edges, but tell which edges there are: a head has the beams that its stem touches.
_CONTEXT = {
    ("stem", "beam"): (1.2, 1.2),
    ("stem", "flag"): (1.2, 1.2),
    ("notehead", "notehead"): (3.5, 3.0),
}
_SLACK = 1.25, 0.5  # a factor, then staff spaces


@lru_cache(1024)
def plain(kind: str) -> str:
    """A class less what its place shows anyway, and what version 1 of MuNG does not say."""
    return "noteheadHalf" if kind == "noteheadWhole" else re.sub("(Up|Down|Above|Below)$", "", kind)


@lru_cache(1024)
def family(kind: str) -> str:
    return next((name for prefix, name in _FAMILIES.items() if kind.startswith(prefix)), plain(kind))


@dataclass
class Grammar:
    kinds: list[str]
    reaches: list[tuple[str, str, float, float]]  # two families, and the widest gap across and down

    @classmethod
    def learn(cls, documents: Iterable[Document], *, staff_objects: bool = False) -> "Grammar":
        kinds, seen = set(), defaultdict(list)
        for document in documents:
            nodes = [node for node in document.nodes if staff_objects or node.kind not in STAFF_OBJECTS]
            kinds |= {plain(node.kind) for node in nodes}
            place, boxes = {node.id: i for i, node in enumerate(nodes)}, boxes_of(nodes) / staff_space(document.nodes)
            edges = np.array([(place[a], place[b]) for a, b in document.edges if a in place and b in place], int)
            for (a, b), gap in zip(edges.reshape(-1, 2), gaps(*boxes[edges.reshape(-1, 2).T]), strict=True):
                seen[family(nodes[a].kind), family(nodes[b].kind)].append(gap)
        # The very farthest are mostly slips of the annotation.
        reaches = {pair: np.quantile(own, 0.998, 0) * _SLACK[0] + _SLACK[1] for pair, own in seen.items()}
        families = set(map(family, kinds))
        reaches |= {p: np.maximum(reach, reaches.get(p, 0)) for p, reach in _CONTEXT.items() if families >= set(p)}
        return cls(
            sorted(kinds),
            [(a, b, round(float(x), 2), round(float(y), 2)) for (a, b), (x, y) in sorted(reaches.items())],
        )

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {kind: i for i, kind in enumerate(self.kinds)}

    def number_of(self, node: Node) -> int:
        """The place in `kinds` of its class, or of a stand-in for that; -1 if there is neither."""
        kind = plain(node.kind)
        if node.spelling and (spelled := plain(node.spelling)) in self.numbers:
            kind = spelled  # earlier releases trained on names as they were written
        elif kind not in self.numbers:
            kind = stand_in(kind) or kind
        return self.numbers.get(kind, -1)

    @cached_property
    def families(self) -> list[str]:
        return sorted(set(map(family, self.kinds)))

    @cached_property
    def family_of(self) -> np.ndarray:
        return np.array([self.families.index(family(kind)) for kind in self.kinds])

    @cached_property
    def reach(self) -> np.ndarray:
        """By the source's family and the target's; negative where there is never an edge."""
        table = np.full((len(self.families), len(self.families), 2), -1, np.float32)
        for a, b, *reach in self.reaches:
            table[self.families.index(a), self.families.index(b)] = reach
        return table
