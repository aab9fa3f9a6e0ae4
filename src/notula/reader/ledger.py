"""Enters a page's symbols and edges into the graph, in the original image's pixels."""

import math

import numpy as np

from notula.notation.graph import Box, Edge, Graph, Page, Symbol
from notula.notation.vocabulary import SPACE
from notula.reader.detect import Detection

_LABELS = {
    **dict.fromkeys(("time_digit", "tuplet_digit", "fingering", "ending_start"), "digit"),
    "dynamic": "dynamic",
    "rest": "value_up",
}


class Ledger:
    def __init__(self, graph: Graph, page: Page, to_original: np.ndarray) -> None:
        self.graph, self.page = graph, page
        self._matrix: list[list[float]] = (to_original * (SPACE, SPACE, 1)).tolist()
        self._ids: dict[Detection, int] = {}

    def box(self, left: float, top: float, right: float, bottom: float) -> Box:
        xs, ys = (
            [min(max(a * x + b * y + c, 0), limit) for x in (left, right) for y in (top, bottom)]
            for (a, b, c), limit in zip(self._matrix, (self.page.width, self.page.height), strict=True)
        )
        return int(min(xs)), int(min(ys)), math.ceil(max(xs)), math.ceil(max(ys))

    def id(self, found: Detection) -> int:
        if found not in self._ids:
            self._ids[found] = number = len(self.graph.symbols)
            name = _LABELS.get(found.kind)
            if found.kind == "head":
                name = "value_down" if found.best("stems") == "down" else "value_up"
            probability = round(min(1.0, found.probability * found.chance("kind", found.kind)), 3)
            label = str(found.best(name)) if name else None
            self.graph.symbols.append(
                Symbol(number, found.kind, self.page.number, self.box(*found.box), probability, label)
            )
        return self._ids[found]

    def link(self, source: Detection, target: Detection, relation: str) -> None:
        self.link_ids(self.id(source), self.id(target), relation)

    def link_ids(self, source: int, target: int, relation: str) -> None:
        self.graph.edges.append(Edge(source, target, relation))

    def text(
        self, kind: str, words: str, probability: float, left: float, right: float, y: float, height: float
    ) -> int:
        number, box = len(self.graph.symbols), self.box(left, y - height, right, y + height)
        self.graph.symbols.append(Symbol(number, kind, self.page.number, box, round(probability, 3), words))
        return number
