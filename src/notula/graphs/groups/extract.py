"""The note groups of annotated pages: their images and their graphs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from notula.errors import InputError
from notula.graphs.corpus import page_ink
from notula.graphs.groups.graph import GroupGraph, Order, spelling
from notula.notation.mung import Node, read_mung

SURROUND = 32  # pixels of the page that are kept around a group, for augmentation
FEWEST_NODES = 4
_LARGEST = 200  # nodes; no real group comes near, and training on one would exhaust the memory
_CLASS_OF = {
    "beam": "beam",
    "flag16thDown": "flag16th",
    "flag16thUp": "flag16th",
    "flag8thDown": "flag8th",
    "flag8thUp": "flag8th",
    "noteheadFull": "noteheadFull",
    "noteheadFullSmall": "noteheadFull",
    "noteheadHalf": "noteheadEmpty",
    "noteheadWhole": "noteheadEmpty",
    "stem": "stem",
}


@dataclass
class NoteGroup:
    page: Path
    number: int  # on its page, from 1
    graph: GroupGraph
    places: np.ndarray  # the nodes' centres, which only put them in order
    around: np.ndarray  # ink, with the surround
    unlined: np.ndarray  # the same without staff lines

    @property
    def name(self) -> str:
        return f"{self.page.stem}-{self.number:03}"

    @property
    def image(self) -> np.ndarray:
        """All the ink in the group's box, also that of other symbols."""
        return self.around[SURROUND:-SURROUND, SURROUND:-SURROUND]

    def truth(self, order: Order, signs: np.ndarray | int = 1) -> GroupGraph:
        """The graph in order, as seen in an image whose x and y are mirrored by `signs`."""
        return self.graph.reordered(spelling(self.graph, self.places * signs, order))


def read_groups(pages: Sequence[Path], singles: bool = False) -> list[NoteGroup]:
    """With `singles`, also the notes that have too few nodes to count as groups."""
    groups = [group for page in pages for group in _page_groups(page, 1 if singles else FEWEST_NODES)]
    if pages and not groups:
        raise InputError(pages[0] if len(pages) == 1 else pages[0].parent, "there are no note groups here")
    return groups


def _page_groups(path: Path, fewest: int) -> Iterator[NoteGroup]:
    nodes = read_mung(path).nodes
    components = [
        members
        for members in _components(nodes)
        if len(members) >= fewest and any(node.kind.startswith("notehead") for node in members)
    ]
    if not components:
        return
    layers = nodes, [node for node in nodes if node.kind != "staffLine"]
    lined, unlined = (np.pad(page_ink(path, layer), SURROUND) for layer in layers)
    for number, members in enumerate(components, 1):
        boxes, index = np.array([node.box for node in members]), {node.id: i for i, node in enumerate(members)}
        (left, top), (right, bottom) = boxes[:, :2].min(0), boxes[:, 2:].max(0) + 2 * SURROUND
        if any(node.runs is None for node in members) or min(right - left, bottom - top) <= 2 * SURROUND:
            raise InputError(path, f"node {members[0].id}: its note group lacks masks, so it has no image")
        if len(members) > _LARGEST:
            raise InputError(path, f"node {members[0].id}: its note group has more than {_LARGEST} nodes")
        edges = frozenset((index[node.id], index[to]) for node in members for to in node.targets if to in index)
        graph = GroupGraph(tuple(_CLASS_OF[node.kind] for node in members), edges)
        window = np.s_[top:bottom, left:right]
        places = np.array([node.centre for node in members])
        yield NoteGroup(path, number, graph, places, lined[window].copy(), unlined[window].copy())


def _components(nodes: list[Node]) -> Iterator[list[Node]]:
    """The sets of heads, stems, beams and flags that edges hold together."""
    left = {node.id: node for node in nodes if node.kind in _CLASS_OF}
    neighbours: dict[int, list[int]] = {key: list(node.targets) for key, node in left.items()}
    for node in left.values():
        for target in filter(left.__contains__, node.targets):
            neighbours[target].append(node.id)
    for first in sorted(left):
        members = [left.pop(first)] if first in left else []
        for member in members:
            members.extend(left.pop(other) for other in neighbours[member.id] if other in left)
        yield members
