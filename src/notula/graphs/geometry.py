"""A MuNG graph with its geometry in staff spaces, ready to be asked what is linked to what."""

from collections import defaultdict
from collections.abc import Container, Sequence

import numpy as np

from notula.graphs.shapes import boxes_of, height_at, spines_of, staff_space
from notula.notation.mung import Node
from notula.notation.vocabulary import REACHES


class MungGeometry:
    def __init__(self, nodes: Sequence[Node], spines: np.ndarray | None = None) -> None:
        self.nodes, self.space = nodes, staff_space(nodes)
        self.spine = dict(zip(nodes, (spines_of(nodes) if spines is None else spines) / self.space, strict=True))
        self.box = {node: tuple(box) for node, box in zip(nodes, (boxes_of(nodes) / self.space).tolist(), strict=True)}
        self._by_id = {node.id: node for node in nodes}
        self._sources = defaultdict(list)
        for node in nodes:
            for target in node.targets:
                self._sources[target].append(node)
        self.staves = sorted(self.of_kind(["staff"]), key=lambda staff: staff.box[1])
        for staff in self.staves:  # its lines are drawn more exactly than its own mask
            if lines := self.targets(staff, ["staffLine"]):
                self.spine[staff] = np.mean([self.spine[line] for line in lines], 0)

    def of_kind(self, kinds: Container[str]) -> list[Node]:
        return [node for node in self.nodes if node.kind in kinds]

    def targets(self, node: Node, kinds: Container[str] | None = None) -> list[Node]:
        """From left to right."""
        found = (self._by_id[target] for target in node.targets)
        return sorted((n for n in found if kinds is None or n.kind in kinds), key=lambda n: n.centre)

    def sources(self, node: Node, kinds: Container[str]) -> list[Node]:
        return sorted((n for n in self._sources[node.id] if n.kind in kinds), key=lambda n: n.centre)

    def centre(self, node: Node) -> tuple[float, float]:
        return node.centre[0] / self.space, node.centre[1] / self.space

    def y_at(self, node: Node, x: float) -> float:
        return float(height_at(self.spine[node], x))

    def x_at(self, node: Node, y: float) -> float:
        return float(np.interp(y, self.spine[node][:, 1], self.spine[node][:, 0]))

    def staff_of(self, node: Node) -> Node:
        x, y = self.centre(node)
        return min(self.targets(node, ["staff"]) or self.staves, key=lambda staff: abs(self.y_at(staff, x) - y))

    def height(self, node: Node, y: float | None = None) -> float:
        """Above its staff's middle line."""
        x, own = self.centre(node)
        return self.y_at(self.staff_of(node), x) - (own if y is None else y)

    def crossed(self, node: Node) -> list[Node]:
        """The staves that a tall node runs through."""
        left, top, _, bottom = self.box[node]
        return [staff for staff in self.staves if top - 0.5 < self.y_at(staff, left) < bottom + 0.5]

    def reach(self, staff: Node, lines: Sequence[Node]) -> str:
        """Whether any of these runs on from this staff to the one below, the one above, or both."""
        through = [staves for line in lines if staff in (staves := self.crossed(line))]
        return REACHES[any(s[-1] is not staff for s in through) + 2 * any(s[0] is not staff for s in through)]
