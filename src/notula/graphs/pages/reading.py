"""Read a handwritten page: find its symbols, link them into a MuNG graph, and go on to bars as for print."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from notula.graphs.corpus import WEIGHTS
from notula.graphs.geometry import MungGeometry
from notula.graphs.link.linker import load_linker
from notula.graphs.pages.masks import place_nodes
from notula.graphs.pages.nodes import find_nodes
from notula.graphs.pages.opinions import add_opinions
from notula.graphs.pages.systems import find_hand_systems
from notula.notation.graph import Graph, Page
from notula.notation.mung import Document
from notula.reader.detect import Findings, load_detector
from notula.reader.ledger import Ledger
from notula.reader.locate import locate
from notula.reader.pipeline import Sighting, link_page
from notula.reader.records import SeenSystem
from notula.reader.staves import Staff

SHIPPED = WEIGHTS / "handwritten.onnx"  # in floating point, so that one file serves reading and training
TASK = "handwritten-symbols"
_FINE = 100  # units to a staff space, since a node's box is in whole numbers


def see_handwriting(pixels: np.ndarray, page: Page, model: Path | None) -> Sighting:
    graph = Graph([page])
    located = locate(pixels, load_detector(model or SHIPPED, TASK), page)
    if located is None or not located[2]:
        return Sighting(graph, [], [])
    canvas, findings, staves = located
    found = find_nodes(findings.nodes, staves)
    nodes = place_nodes(found, canvas, pixels)
    # The page may lie on its side, so the linker is shown the nodes as the detector saw them.
    upright = [replace(node, box=tuple((found[node.id].box * _FINE).astype(int).tolist())) for node in nodes]
    spines = np.array([found[node.id].spine for node in nodes], np.float32) * _FINE
    load_linker().link(upright, spines)
    add_opinions(findings.detections, MungGeometry(upright, spines), _FINE)
    for node, linked in zip(nodes, upright, strict=True):
        node.targets = linked.targets
    systems = link_handwriting(staves, findings, Ledger(graph, page, canvas.to_original))
    return Sighting(
        graph, systems, [], {page.number: canvas.thumbnail()}, {page.number: Document(Path(page.source).stem, nodes)}
    )


def link_handwriting(staves: list[Staff], findings: Findings, ledger: Ledger) -> list[SeenSystem]:
    systems = link_page(find_hand_systems(staves), findings, ledger, None)
    for bar in (bar for system in systems for bar in system.bars):
        bar.handwritten = True
    return systems
