"""Read one note group's image with an exported model."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from notula.graphs.corpus import WEIGHTS
from notula.graphs.groups.design import TASK, Design
from notula.graphs.groups.graph import CLASSES, END, GroupGraph, spelling
from notula.graphs.groups.ink import read_ink, resized
from notula.graphs.groups.metrics import numbered_edges, overlap
from notula.reader.recognise.files import Source
from notula.reader.recognise.networks import open_model

SHIPPED = WEIGHTS / "note_groups.onnx"
_MIRRORS = ((1, 1), (-1, -1), (-1, 1), (1, -1))
_STRETCHES = (1.0, 0.75)


@dataclass(frozen=True)
class Prediction:
    graph: GroupGraph
    node_chances: np.ndarray  # of each node's class, given the nodes before it
    edge_chances: np.ndarray  # from each node to each other
    chance: float  # of the whole reading, in the view that it comes from
    agreement: float = 1.0  # the share of the views that gave this same graph


class GroupReader:
    def __init__(self, path: Path = SHIPPED) -> None:
        self.session, self.card = open_model(path, TASK, threads=1)  # too small a network to share out
        self.design = Design(**self.card["design"])
        # Only the order by stems can be mirrored back without knowing where the nodes are.
        mirrored = self.design.order == "stems" and self.card["recipe"]["augmentation"] != "none"
        self.views = [(stretch, signs) for stretch in _STRETCHES for signs in _MIRRORS] if mirrored else [(1.0, (1, 1))]

    def __call__(self, ink: np.ndarray, one_view: bool = False) -> Prediction:
        """The reading that agrees best with those of all the views."""
        readings = [self._read(ink, *view) for view in self.views[: 1 if one_view else None]]
        parts = [_parts(reading.graph) for reading in readings]
        shared = np.array([[overlap(a, b) for b in parts] for a in parts])
        chances = np.array([reading.chance for reading in readings])
        best = int(np.argmax(shared @ chances + 1e-3 * chances))
        return replace(readings[best], agreement=float(np.mean(shared[best] == 1)))

    def _read(self, ink: np.ndarray, stretch: float, signs: tuple[int, int]) -> Prediction:
        image = resized(ink, *self.design.shape(stretch * ink.shape[1] / len(ink)))[:: signs[1], :: signs[0]]
        steps, *pairs = self.session.run(None, {"image": image[None, None] / np.float32(255)})
        count = len(steps) - 1  # the last step is the end, or one too many
        links = pairs[0][:count, :count] if pairs else np.zeros((count, count))
        np.fill_diagonal(links, 0)
        graph = GroupGraph(
            tuple(CLASSES[token] for token in steps[:count].argmax(1)),
            frozenset((a, b) for a, b in np.argwhere(links > 0.5).tolist()),
        )
        order = list(range(count)) if signs == (1, 1) else spelling(graph, np.outer(range(count), signs), "stems")
        chances = steps[:count].max(1)
        chance = chances.prod() * steps[count, END] * np.maximum(links, 1 - links).prod()
        return Prediction(graph.reordered(order), chances[order], links[np.ix_(order, order)], float(chance))


def _parts(graph: GroupGraph) -> Counter[Hashable]:
    return Counter([*graph.nodes, *numbered_edges(graph)])


@cache
def load_reader(path: Path = SHIPPED) -> GroupReader:
    return GroupReader(path)


def predict(image: Source | str, model: Path = SHIPPED) -> Prediction:
    """The graph of the note group in an image file or an array of pixels."""
    return load_reader(model)(read_ink(Path(image) if isinstance(image, str) else image))
